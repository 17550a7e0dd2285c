#include "destination/reconcile/removal_policy.h"

#include <algorithm>

#include "base/text.h"
#include "model/setting_ids.h"

namespace binwake::reconcile {
namespace {

std::string literal_pattern(const std::string& text) {
  std::string pattern;
  for (const char c : text) {
    const bool is_plain = is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80;
    pattern.append(is_plain ? "" : "\\").push_back(c);
  }
  return pattern;
}

}  // namespace

void RemovalPolicy::restore(const ColumnNote& note) {
  is_new_ |= std::holds_alternative<NewConnectorNote>(note);
  if (const auto* kept = std::get_if<KeptRowsNote>(&note)) {
    int64_t& until = kept_until_[kept->table];
    until = std::max(until, kept->epoch_millis);
  }
}

void RemovalPolicy::add(const ColumnNote& note) {
  restore(note);
  unsaved_.push_back(note);
}

void RemovalPolicy::start(bool is_new, int64_t epoch_millis, Log& log) {
  if (spec_.removed_rows == RemovedRows::kUnfollowed || spec_.source.snapshot.defer_follow_up) {
    return;
  }
  if (is_new) {
    add(NewConnectorNote());
  }
  if (spec_.removed_rows == RemovedRows::kKeep && !is_new_ && !kept_until_.contains(std::nullopt)) {
    keep(std::nullopt, epoch_millis);
  }
  if (verdict_on(Removal::kDropPartition) == Verdict::kAsk) {
    log.info("the {} will stop and ask at {}. To answer in advance, set {} to delete or keep",
             setting::kConnector, is_new_ ? "DROP PARTITION" : "DDL that removes rows",
             setting::kRemovedRows);
  }
}

RemovalPolicy::Verdict RemovalPolicy::verdict_on(Removal removal) const {
  const bool is_set_truncate = removal == Removal::kTruncate && spec_.has_truncate_setting;
  const char operation = removal == Removal::kTruncate ? 't' : 'd';
  if (spec_.removed_rows == RemovedRows::kKeep ||
      spec_.format.skipped_operations.find(operation) != std::string::npos) {
    return Verdict::kKeep;
  }
  return spec_.removed_rows == RemovedRows::kDelete || is_set_truncate ||
                 (is_new_ && removal != Removal::kDropPartition)
             ? Verdict::kDelete
             : Verdict::kAsk;
}

bool RemovalPolicy::is_undecided() const {
  return spec_.removed_rows == RemovedRows::kUnset && !is_new_;
}

void RemovalPolicy::keep(const std::optional<TableId>& table, int64_t epoch_millis) {
  add(KeptRowsNote{table, epoch_millis});
}

std::optional<int64_t> RemovalPolicy::kept_until(const TableId& table) const {
  std::optional<int64_t> latest;
  for (const auto& [id, until] : kept_until_) {
    if (!id || *id == table) {
      latest = std::max(latest.value_or(until), until);
    }
  }
  return latest;
}

bool publishes_existing_rows(const SourceOptions& source, const TableId& table) {
  const auto* start = std::get_if<FromSnapshot>(&source.start);
  return start != nullptr && start->with_rows && source.snapshot.backfills_new_tables &&
         is_in_snapshots(source.snapshot, table) && overrides_of(source.snapshot, table).empty();
}

bool is_in_snapshots(const SnapshotOptions& snapshot, const TableId& table) {
  return snapshot.tables.empty() || matches_any(snapshot.tables, table.to_string());
}

std::vector<RowCondition> overrides_of(const SnapshotOptions& snapshot,
                                       const std::optional<TableId>& table) {
  std::vector<RowCondition> conditions;
  for (const auto& [quoted, statement] : snapshot.overrides) {
    std::string name = quoted;
    std::erase_if(name, [](char c) { return c == '`' || c == '"'; });
    if (!table || name == table->to_string()) {
      conditions.push_back({literal_pattern(name), statement});
    }
  }
  return conditions;
}

}  // namespace binwake::reconcile
