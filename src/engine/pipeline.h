#pragma once

#include <stop_token>
#include <unordered_map>

#include "engine/column_policy.h"
#include "engine/destination.h"
#include "engine/row_counter.h"
#include "engine/skips.h"
#include "engine/source_listener.h"
#include "engine/worker_pool.h"
#include "model/pipeline_spec.h"

namespace binwake::engine {

// Connects a source to a destination, and does what is the same for every destination: the history,
// the column policy, skips, snapshot requests, signals and the row metrics. It runs on the source's
// thread, and so does every call of the destination.
class Pipeline final : public SourceListener, public DestinationContext {
 public:
  Pipeline(const PipelineSpec& spec, Destination& destination, Log& log, std::stop_token stop = {});

  // Opens the destination, and returns its store, which may be null.
  StateStore* open();
  Skips& skips() { return skips_; }
  // It goes into the history before the next record or checkpoint.
  void add_note(ColumnNote note) { notes_.push_back(std::move(note)); }
  void set_heartbeat_query(std::function<void()> query) { heartbeat_query_ = std::move(query); }
  // From here on, that many threads decode and prepare the rows, if the destination can prepare.
  void start_workers(size_t count, const Clock& clock);
  // Runs the source until it returns, is stopped or fails, and then stores the last checkpoint that
  // is safe. Returns whether the source has got to its end, and all is durable.
  bool run(const std::function<void()>& source);

  void begin_transaction(const Origin& origin) override;
  void end_transaction(const Origin& origin) override;
  void begin_rows(const TablePtr& table, const Origin& origin) override;
  void row(const RowChange& change) override;
  void rows(const EncodedRows& rows, const Origin& origin) override;
  void drain() override;
  void truncate(const TablePtr& table, const Origin& origin) override;
  void change_rows(const UnloggedChange& change, const Origin& origin) override;
  void change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                     const Position& position) override;
  void skip_or_stop(const BadEvent& bad_event) override;
  [[nodiscard]] bool is_skipped(const std::string& place, const Fault& fault) const override {
    return skips_.is_skipped(place, fault);
  }

  void advance_offset(const Offset& offset) override { advance(offset, false); }
  void checkpoint_soon(const Offset& offset) override { advance(offset, true); }
  void checkpoint_now(const Offset& offset) override;
  void idle() override;
  [[nodiscard]] Millis idle_time_max() const override { return destination_.idle_time_max(); }

  void expect_repeated_rows() override { drained().expect_repeated_rows(); }
  [[nodiscard]] bool is_transactional() const override { return destination_.is_transactional(); }
  void expect_single_pass() override { drained().expect_single_pass(); }
  void report_empty_table(const TablePtr& table) override { drained().report_empty_table(table); }
  [[nodiscard]] uint64_t records_made() const override { return destination_.records_made(); }
  uint64_t mark() override { return drained().mark(); }
  bool has_arrived(uint64_t mark) override { return destination_.has_arrived(mark); }
  Reconciler* reconciler() override { return drained().reconciler(); }
  std::vector<SnapshotJob> take_follow_ups() override { return std::exchange(follow_ups_, {}); }
  void set_checkpoint_hook(std::function<void(const Offset&)> hook) override {
    checkpoint_hook_ = std::move(hook);
  }
  void notify(const Notification& notification) override { drained().notify(notification); }
  void store_notes(const std::vector<SnapshotNote>& notes, const Position& position) override;
  std::vector<SnapshotNote> read_requests() override;
  std::vector<SignalText> read_signals() override;
  void acknowledge_signals() override;

  void store_column_notes() override;
  void run_heartbeat_query() override { heartbeat_query_(); }
  void before_checkpoint(const Offset& offset) override { checkpoint_hook_(offset); }
  void request_follow_up(SnapshotJob job) override { follow_ups_.push_back(std::move(job)); }

 private:
  struct TableState {
    ConnectorMetrics::Counter* counter = nullptr;
    // Absent if the pipeline has no policy to apply.
    std::optional<ColumnPolicy> policy;
    // As of the last check of the table. Absent before the first.
    std::optional<uint64_t> lineage_revision;
  };

  bool run_and_drain(const std::function<void()>& source);
  // The destination, once it has had all that the source has handed over.
  Destination& drained();
  void advance(const Offset& offset, bool is_urgent);
  void enter_table(const TablePtr& table, const Origin& origin);
  size_t write_changed(RowChange change);
  void write_batch(const ChangeBatch& batch, RowPreparer* preparer);
  void write_rows(const ChangeBatch& batch, size_t index, RowPreparer* preparer);

  const PipelineSpec& spec_;
  Destination& destination_;
  Log& log_;
  std::stop_token stop_;
  Destination::Connections connections_;
  Skips skips_;
  std::vector<ColumnNote> notes_;
  std::function<void()> heartbeat_query_ = [] {};
  std::function<void(const Offset&)> checkpoint_hook_ = [](const Offset& /*offset*/) {};
  std::vector<SnapshotJob> follow_ups_;

  bool applies_policy_;
  std::unordered_map<TablePtr, TableState> tables_;
  // Of the rows that are passing.
  TablePtr table_;
  TableState* table_state_ = nullptr;
  RowCounter row_counter_;
  RowScratch scratch_;
  ColumnPolicy::RowStorage rewritten_before_;
  ColumnPolicy::RowStorage rewritten_after_;
  std::optional<WorkerPool> workers_;
};

}  // namespace binwake::engine
