#pragma once

#include <set>

#include "destination/mysql/checkpoint_table.h"
#include "destination/replica/target.h"
#include "engine/state_store.h"
#include "state/stored_state.h"

namespace binwake::replica {

// The state of an apply, in tables of the target. The checkpoint and the history join
// the transaction of `writer`. docs/apply.md has the format.
class TargetState : public engine::StateStore {
 public:
  // Says why a table cannot be read again on request. Empty if it can.
  using RequestCheck = std::function<std::string(const TableId&)>;

  TargetState(const Options& options, CheckpointTable& table, Session& control, Session& writer,
              RequestCheck check_request, const Clock& clock, Log& log)
      : options_(options),
        table_(table),
        control_(control),
        writer_(writer),
        check_request_(std::move(check_request)),
        clock_(clock),
        log_(log) {}

  [[nodiscard]] bool has_uncommitted_records() const { return has_uncommitted_records_; }
  // The checkpoint's text, as last read or written.
  [[nodiscard]] std::optional<std::string> stored_offset() const;

  std::optional<engine::Checkpoint> load_checkpoint() override;
  void store_checkpoint(const Offset& offset) override;

  void read_history(const std::function<void(HistoryRecord)>& visit,
                    const std::function<void(const ColumnNote&)>& visit_note) override;
  // A start without a checkpoint starts anew, so no earlier job counts.
  std::vector<SnapshotNote> read_jobs() override { return {}; }
  std::vector<SnapshotNote> read_requests() override;

  void append_schema(std::span<const SchemaChange> changes, const Position& position) override;
  void append_jobs(const std::vector<SnapshotNote>& notes, const Position& position) override;
  void append_column_notes(std::span<const ColumnNote> notes) override;
  void append_skip(const SkipNote& note, const Position& position) override;

  [[nodiscard]] std::string how_to_skip(BadEvent::Kind kind) const override;
  [[nodiscard]] Error missing_history() const override { return unusable("it has no history"); }

 private:
  void refuse_unfit_jobs(std::vector<SnapshotNote>& notes, const Position& position);
  void append(std::string_view record);
  [[nodiscard]] Error unusable(std::string_view cause) const;
  [[nodiscard]] state::HistoryStamp stamp() const;

  const Options& options_;
  CheckpointTable& table_;
  Session& control_;
  Session& writer_;
  RequestCheck check_request_;
  const Clock& clock_;
  Log& log_;
  bool has_uncommitted_records_ = false;
  std::optional<Instant> last_poll_;
  // The parts of the requests that have been read, whose deletion may not be committed yet.
  std::set<std::string> taken_requests_;
};

// The same state as another process sees it, for `binwake snapshot` and `binwake offsets skip`. It
// takes no lock. What it appends waits in the table of positions until the apply takes it.
class TargetStateClient : public StateClient {
 public:
  TargetStateClient(Options options, const std::stop_token& stop)
      : options_(std::move(options)), session_(options_.target, stop), table_(options_) {}

  bool is_apply_running() override { return table_.is_locked(session_); }

  std::optional<std::string> load_offset(const std::string& key) override;
  void store_offset(const std::string& key, const std::string& value) override;
  void erase_offset(const std::string& key) override { store_offset(key, ""); }
  void read_history(const std::function<void(std::string_view)>& consume) override;
  void read_new_history(const std::function<void(std::string_view)>& consume) override;
  void append_history(std::span<const std::string> records) override;
  [[nodiscard]] std::string place() const override { return table_.place(); }

 private:
  Options options_;
  Session session_;
  CheckpointTable table_;
};

}  // namespace binwake::replica
