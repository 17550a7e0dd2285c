#pragma once

#include <set>

#include "commands/apply/event.h"
#include "commands/apply/history_catalog.h"
#include "commands/apply/history_lookahead.h"
#include "commands/apply/topic_source.h"
#include "destination/replica/replica_destination.h"
#include "model/history_record.h"
#include "net/kafka/partition_reader.h"

namespace binwake::apply {

// Applies the history topic to the target's schema, each statement exactly once.
class HistoryApplier {
 public:
  HistoryApplier(const TopicSource& topic_source, const replica::Spec& spec,
                 replica::ReplicaDestination& destination, Log& log, const std::stop_token& stop);

  // Fetches and returns the topic's current end offset.
  int64_t find_end();
  // Whether no record has been applied yet, by this run or an earlier one.
  [[nodiscard]] bool is_first_apply() const { return stored_.count == 0; }
  // Checks the masks against the history up to that end, and for a first apply the target too.
  void start();
  // Applies records up to that end, or returns the barrier of one that must wait for rows.
  const Barrier* advance();
  // Applies the waiting record.
  void apply_waiting();
  [[nodiscard]] int64_t next_offset() const { return next_; }
  // Increases with each record that may have changed a table.
  [[nodiscard]] uint64_t version() const { return version_; }

  [[nodiscard]] const HistoryCatalog& catalog() const { return catalog_; }
  [[nodiscard]] bool follows(const TableId& id) const { return spec_.has_table(id); }
  // The table's last DDL that the target has had, or null.
  [[nodiscard]] const Barrier* last_change_of(const TableId& id) const;
  // Records from before this barrier belong to a different binlog.
  [[nodiscard]] const std::optional<Barrier>& log_start() const { return log_start_; }
  [[nodiscard]] const HistoryLookahead& lookahead() const { return lookahead_; }

 private:
  struct Item {
    std::vector<replica::SchemaStep> steps;
    Barrier barrier;
    std::vector<TableId> tables;
    replica::RecordedStatement statement;
  };

  // Counts records, because `recover` may rewrite the same records at different offsets.
  struct Progress {
    uint64_t count = 0;
    uint32_t checksum = 0;

    bool operator==(const Progress&) const = default;
  };

  void count(std::string_view text);
  [[noreturn]] void refuse_history(std::string_view fault) const;
  Item read_item(std::string_view text, int64_t offset);
  void report_gap(const HistoryRecord& record) const;
  bool is_repeat(const HistoryRecord& record, bool is_description);
  void record_repeat(const Item& item);
  void follow(const Item& item, bool is_done);
  void store_position();

  const TopicSource& topic_source_;
  const replica::Spec& spec_;
  replica::ReplicaDestination& destination_;
  Log& log_;
  HistoryCatalog catalog_;
  HistoryLookahead lookahead_;
  kafka::Fetcher fetcher_;
  std::optional<kafka::PartitionReader> reader_;
  int64_t start_ = 0;
  int64_t end_ = 0;
  int64_t next_ = 0;
  // read_ includes the waiting record, and applied_ does not.
  Progress read_;
  Progress applied_;
  Progress stored_;
  std::optional<Item> waiting_;
  uint64_t version_ = 0;

  // These detect the records that the connector writes again after a crash or a rewind.
  std::optional<Position> furthest_;
  std::set<std::string> seen_at_furthest_;
  bool is_move_forward_ = false;
  std::map<TableId, Barrier> last_changes_;
  std::optional<Barrier> log_start_;
};

}  // namespace binwake::apply
