#pragma once

#include <map>
#include <set>
#include <span>

#include "commands/apply/event.h"
#include "commands/apply/topic_source.h"
#include "model/column_notes.h"
#include "model/history_record.h"
#include "net/kafka/partition_reader.h"
#include "state/stored_history.h"

namespace binwake::apply {

// Overview of the source from the whole history, for the checks of a first apply.
struct HistoryOverview {
  struct Definitions {
    TablePtr first;
    // A later record changes, renames or drops the table.
    bool is_superseded = false;
  };

  std::map<TableId, Definitions> tables;
  // Every column that a table has had.
  std::set<ColumnId> columns;
  // From the last record that has GTIDs.
  std::optional<GtidSet> gtids;

  void add(const HistoryRecord& record);
};

// Second reader of the history topic. It runs ahead of any waiting DDL, and collects what is needed
// to interpret rows: replays, snapshots, lossy forms and column lineage.
class HistoryLookahead {
 public:
  // Adds the lineage links in the history to `lineage`, unless that is null.
  HistoryLookahead(const TopicSource& topic_source, Lineage* lineage, Log& log,
                   const std::stop_token& stop)
      : topic_source_(topic_source),
        lineage_(lineage),
        fetcher_(topic_source.history.reader, log, stop) {}

  // The overview covers the records that are read between these two calls.
  void begin_overview() { overview_.emplace(); }
  HistoryOverview end_overview() { return *std::exchange(overview_, std::nullopt); }

  // Lets a rule for a column's later name cover the rows from before the rename.
  void expect_renames() { expects_renames_ = true; }

  // `offset` is that of the topic's first record.
  void begin_at(int64_t offset);
  void read_to(int64_t end);

  // The offset at which the history begins. `recover` may have rewritten it after its remains.
  [[nodiscard]] int64_t start() const { return start_; }
  // Whether a rewind or `recover` has had changes published again.
  [[nodiscard]] bool has_replay() const { return !replay_epoch_millis_.empty(); }
  [[nodiscard]] bool has_replay_between(int64_t first_epoch_nanos, int64_t last_epoch_nanos) const;
  // The same, but only for `recover`, which republishes what Kafka has lost.
  [[nodiscard]] bool has_recovery_between(int64_t first_epoch_nanos,
                                          int64_t last_epoch_nanos) const;
  // Whether the connector began a snapshot of all tables in this range, excluding its start.
  [[nodiscard]] bool has_snapshot_between(int64_t first_epoch_nanos,
                                          int64_t last_epoch_nanos) const;
  // Where and when the last snapshot of all tables began. Empty if that was the connector's first.
  [[nodiscard]] const std::optional<Barrier>& new_snapshot() const { return new_snapshot_; }
  // The forms that binwake's config asked for at that time. Null if none are recorded.
  [[nodiscard]] const FormsNote* forms_at(int64_t epoch_nanos) const;
  // The columns that any run of a pipeline has hashed. The list only grows.
  [[nodiscard]] const std::vector<Pattern>& hashed_columns() const { return hashed_columns_; }
  [[nodiscard]] bool has_conditional_snapshot(const TableId& id) const {
    return partly_read_.contains(id);
  }
  // Whether the table's last job by that time is one that nobody has asked for.
  [[nodiscard]] bool is_in_follow_up(const TableId& id, int64_t epoch_nanos) const;
  // Whether a stale delete is from `recover`, and not from one of the connector's jobs.
  [[nodiscard]] bool is_by_recover(const Event& event) const;

 private:
  struct Job {
    std::string uid;
    int64_t epoch_millis = 0;
    bool is_follow_up = false;
    bool deletes_stale_keys = false;
  };

  [[nodiscard]] std::span<const Job> jobs_of(const TableId& id) const;
  void read(std::string_view text, int64_t offset);
  void read_column_note(const ColumnNote& note, std::string_view text);

  const TopicSource& topic_source_;
  Lineage* lineage_;
  bool expects_renames_ = false;
  kafka::Fetcher fetcher_;
  std::optional<kafka::PartitionReader> reader_;
  int64_t start_ = 0;
  std::set<int64_t> replay_epoch_millis_;
  std::set<int64_t> recovery_epoch_millis_;
  std::set<int64_t> snapshot_epoch_millis_;
  std::optional<Barrier> new_snapshot_;
  std::map<int64_t, FormsNote> forms_by_epoch_millis_;
  std::vector<Pattern> hashed_columns_;
  std::set<TableId> partly_read_;
  // In the history's order.
  std::map<TableId, std::vector<Job>> jobs_;
  std::map<std::string, int64_t> end_epoch_millis_by_job_;
  std::optional<HistoryOverview> overview_;
};

}  // namespace binwake::apply
