#pragma once

#include <optional>

#include "destination/checkpointer.h"
#include "destination/reconcile/ddl_follower.h"
#include "destination/reconcile/topic_reconciler.h"
#include "destination/republisher.h"
#include "destination/sink.h"
#include "encode/debezium/encoder.h"
#include "encode/plan/transform_chain.h"
#include "engine/destination.h"

namespace binwake::destination {

// The destination for Kafka and stdout: it encodes changes as Debezium's records, sends them to a
// sink in batches, and keeps the checkpoint behind the sink's acknowledgements.
class RecordDestination final : public engine::Destination, private reconcile::Publisher {
 public:
  // `chain` is compiled from the spec's encoding, and null if that is plain.
  RecordDestination(const PipelineSpec& options, std::shared_ptr<const plan::TransformChain> chain,
                    std::function<Outputs()> open_outputs, const Clock& clock, Log& log,
                    const std::stop_token& stop = {});

  Connections open(engine::DestinationContext& context) override;
  void restore(const HistoryRecord& record) override;
  void restore_note(const ColumnNote& note) override;
  void start(const std::optional<engine::Checkpoint>& checkpoint) override;
  void check_tables(const engine::Tables& tables) override;
  // Those that key.republish.tables asks for.
  std::vector<SnapshotJob> plan_snapshots(const engine::Tables& tables) override;

  void begin_transaction(const Origin& origin) override;
  void end_transaction(const Origin& origin) override;
  void begin_rows(const TablePtr& table, const Origin& origin) override;
  size_t write(const RowChange& change) override;
  [[nodiscard]] bool applies_column_policy() const override { return true; }
  [[nodiscard]] bool prepares_rows() const override {
    return !options_.format.transaction_metadata;
  }
  std::unique_ptr<engine::RowPreparer> new_preparer(size_t number) override;
  void truncate(const TablePtr& table, const Origin& origin) override;
  void change_rows(const UnloggedChange& change, const Origin& origin) override;
  // The encoder makes a new plan when it meets the new definition.
  void change_schema(std::span<const SchemaChange> /*changes*/, const Origin& /*origin*/,
                     const Position& /*position*/) override {}
  void publish_schema(std::span<const SchemaChange> changes, const Origin& origin) override;
  void notify(const Notification& notification) override;
  std::vector<ColumnNote> take_column_notes() override;

  void advance(const Offset& offset, bool is_urgent) override;
  [[nodiscard]] const Offset& latest_offset() const override { return latest_offset_; }
  void idle() override;
  [[nodiscard]] Millis idle_time_max() const override;
  bool commit() override;
  void commit_acknowledged() override;

  [[nodiscard]] uint64_t records_made() const override {
    return records_sent_ + batch_.records.size();
  }
  [[nodiscard]] bool is_transactional() const override { return committer_.has_value(); }
  void expect_repeated_rows() override;
  void expect_single_pass() override;
  uint64_t mark() override;
  bool has_arrived(uint64_t mark) override;
  void end_snapshot(const JobEnd& end) override { republisher_.on_job_end(end); }
  void on_gap(const engine::Tables& tables) override { ddl_follower_.on_gap(tables); }
  engine::Reconciler* reconciler() override { return &reconciler_; }

 private:
  void flush() override;
  bool settle() override;
  void publish(const std::function<void(RecordBatch&)>& append) override;
  void publish_truncate(const TablePtr& table, const Origin& origin) override;
  const debezium::TablePlan& plan_of(const TablePtr& table) override {
    return *encoder_.plan_for(table);
  }
  void request_follow_up(SnapshotJob job) override { context_->request_follow_up(std::move(job)); }

  void truncate_before_rows();
  // False if the row is skipped whole.
  bool encode(const RowChange& change);
  bool append_row(const RecordBatch& prepared, std::span<const Record> records, Slice bytes,
                  Operation operation, kafka::TopicKeys keys);
  void finish_row(Operation operation);
  bool are_within_limits(const RecordBatch& batch, std::span<const Record> records,
                         kafka::TopicKeys keys);
  // These three return false if the row is skipped.
  bool check_producer_limit(const RowChange& change, size_t first_record);
  bool send_each_alone(const RowChange& change, const RecordBatch& row);
  bool send_alone(const RowChange& change, const RecordBatch& row, const Record& record);
  void require_key(const RowChange& change, const Record& record);
  LargeRecord describe_large(const RowChange& change, const Topic& topic, size_t bytes);
  void skip_large_or_stop(const RowChange& change, const Topic& topic, size_t bytes);
  std::string place_of(const RowChange& change);
  void send_heartbeat_if_due(Instant now);
  void add_side_record(const std::function<void()>& encode);
  void commit_if_due(bool is_pause);
  void commit_transaction();
  void flush_if_full();

  const PipelineSpec& options_;
  std::shared_ptr<const plan::TransformChain> chain_;
  std::function<Outputs()> open_outputs_;
  const Clock& clock_;
  Log& log_;
  std::unique_ptr<debezium::RecordTransformer> transformer_;
  debezium::PublishedForms published_;
  Republisher republisher_;
  debezium::Encoder encoder_;
  reconcile::RemovalPolicy removal_policy_;
  reconcile::TableTopics topics_;
  reconcile::DdlFollower ddl_follower_;
  reconcile::TopicReconciler reconciler_;
  bool has_history_ = false;
  // Absent until the history has a note on forms.
  std::optional<bool> was_readable_;
  engine::DestinationContext* context_ = nullptr;
  // A transactional store writes through the sink, so it has to be destroyed first.
  std::unique_ptr<Sink> sink_;
  // The sink's, or null.
  SinkTopics* sink_topics_ = nullptr;
  std::shared_ptr<engine::StateStore> state_;
  // At most one of the two.
  std::optional<Checkpointer> checkpointer_;
  std::optional<Committer> committer_;
  bool is_inside_transaction_ = false;
  // Kafka has refused a record of its open transaction, which nothing can commit any more.
  bool is_transaction_lost_ = false;

  // Of the rows that are passing.
  TablePtr table_;
  kafka::TopicKeys table_keys_ = kafka::TopicKeys::kShared;
  FilePosition rows_place_;
  int64_t rows_epoch_micros_ = 0;
  uint32_t rows_server_id_ = 0;
  RecordBatch batch_;
  uint64_t batches_sent_ = 0;
  uint64_t records_sent_ = 0;
  Instant last_flush_;
  Instant last_heartbeat_;
  // The latest offset, while the checkpointer has not been told of it.
  Offset latest_offset_;
  bool has_new_offset_ = false;
  bool is_urgent_ = false;
  // How many batches hold the records before it.
  uint64_t batches_before_offset_ = 0;
};

}  // namespace binwake::destination
