#pragma once

#include <map>
#include <vector>

#include "base/log.h"
#include "model/change.h"
#include "model/column_notes.h"
#include "model/pipeline_spec.h"

namespace binwake::reconcile {

// Policy for published rows that DDL removes: delete them, keep them, or stop and ask. It is built
// from the settings and from the history's notes.
class RemovalPolicy {
 public:
  enum class Verdict : uint8_t { kDelete, kKeep, kAsk };
  enum class Removal : uint8_t { kTruncate, kDropPartition, kOther };

  explicit RemovalPolicy(const PipelineSpec& spec) : spec_(spec) {}

  void restore(const ColumnNote& note);
  // `is_new`: the connector has neither an offset nor a history.
  void start(bool is_new, int64_t epoch_millis, Log& log);
  std::vector<ColumnNote> take_unsaved() { return std::exchange(unsaved_, {}); }

  [[nodiscard]] Verdict verdict_on(Removal removal) const;
  // The connector is not new, and nobody has said what to do.
  [[nodiscard]] bool is_undecided() const;
  [[nodiscard]] bool is_new() const { return is_new_; }

  // No comparison will delete the rows published by now. Without a table, it holds for all.
  void keep(const std::optional<TableId>& table, int64_t epoch_millis);
  [[nodiscard]] std::optional<int64_t> kept_until(const TableId& table) const;

 private:
  void add(const ColumnNote& note);

  const PipelineSpec& spec_;
  bool is_new_ = false;
  std::map<std::optional<TableId>, int64_t> kept_until_;
  std::vector<ColumnNote> unsaved_;
};

// Whether the connector publishes all of the rows that the table had before it streamed them.
bool publishes_existing_rows(const SourceOptions& source, const TableId& table);
// Whether snapshot.include.collection.list, if it is set, has the table.
bool is_in_snapshots(const SnapshotOptions& snapshot, const TableId& table);
// The snapshot overrides as row conditions, so that rows left out of the first snapshot stay out.
// Given a table, only its own.
std::vector<RowCondition> overrides_of(const SnapshotOptions& snapshot,
                                       const std::optional<TableId>& table = {});

}  // namespace binwake::reconcile
