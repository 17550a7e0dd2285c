#include "commands/apply/partition_merger.h"

#include <algorithm>

#include "commands/apply/loss_checks.h"
#include "model/setting_ids.h"

namespace binwake::apply {
namespace {

constexpr const char* kNewKey = "__debezium.newkey";
constexpr const char* kOldKey = "__debezium.oldkey";

bool is_same_row(const Event& a, const Event& b) {
  return a.table == b.table && a.position.in_log == b.position.in_log &&
         a.position.row == b.position.row;
}

}  // namespace

PartitionMerger::PartitionMerger(ApplyWorker& worker, RecordSkips& skips,
                                 std::vector<PartitionCursor*> partitions, const Barrier* barrier)
    : context_(worker.context()),
      worker_(worker),
      skips_(skips),
      partitions_(std::move(partitions)),
      barrier_(barrier) {
  for (const PartitionCursor* partition : partitions_) {
    worker_.adopt(partition->topic());
    const PartitionProgress& progress = partition->progress();
    latest_ = std::max(latest_, progress.last_stamp);
    if (in_this_log(progress.furthest).seems_after(furthest_)) {
      furthest_ = in_this_log(progress.furthest);
    }
  }
}

const ChangePosition& PartitionMerger::in_this_log(const ChangePosition& position) const {
  static const ChangePosition none;
  const std::optional<Barrier>& start = context_.history.log_start();
  if (start && position.made_epoch_nanos / 1'000'000 < start->made_epoch_millis) {
    return none;
  }
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): callers pass stored positions
  return position;
}

void PartitionMerger::run(const std::stop_token& stop) {
  while (PartitionCursor* partition = next_partition()) {
    if (stop.stop_requested()) {
      throw Stopped();
    }
    const RecordPlace place = partition->head_place();
    try {
      if (apply_event(*partition, *partition->head())) {
        partition->pop();
      }
      if (worker_.is_commit_due()) {
        worker_.commit();
      }
    } catch (const replica::RowRejected& rejected) {
      if (context_.rejections.rows_per_commit(rejected.table()) > 1) {
        throw;
      }
      skips_.stop_at(place, BadEvent::Kind::kUnwritable, rejected);
    } catch (const DeliveryError&) {
      throw;
    } catch (const Blocked&) {
      throw;
    } catch (const Error& error) {
      if (error.recovery() != Recovery::kFatal) {
        throw;
      }
      skips_.stop_at(place, BadEvent::Kind::kUnwritable, error);
    }
  }
}

// A head past its goal is applied only if a head that is due comes after it.
PartitionCursor* PartitionMerger::next_partition() {
  PartitionCursor* chosen = nullptr;
  const Event* first = nullptr;
  bool is_any_due = false;
  held_back_.reset();
  for (PartitionCursor* partition : partitions_) {
    const Event* event = partition->head();
    if (event == nullptr) {
      continue;
    }
    if (barrier_ != nullptr && !event->is_before(*barrier_)) {
      held_back_ = std::min(held_back_.value_or(event->stamp), event->stamp);
      continue;
    }
    is_any_due =
        is_any_due || partition->head_offset() < partition->goal || partition->is_head_replayed();
    if (first == nullptr || event->stamp < first->stamp) {
      chosen = partition;
      first = event;
    }
  }
  return is_any_due ? chosen : nullptr;
}

bool PartitionMerger::apply_event(PartitionCursor& partition, const Event& event) {
  if (!context_.history.follows(event.table) || is_outdated(partition, event)) {
    return true;
  }
  // Only the later records of its own key depend on a derived delete, and they follow it.
  if (event.stamp < latest_ && !event.is_derived_delete() &&
      rewind_for_late_event(partition, event)) {
    return false;
  }
  if (!(event.operation == Operation::kTruncate ? truncate(partition, event)
                                                : write(partition, event))) {
    return false;
  }
  latest_ = std::max(latest_, event.stamp);
  if (shows_progress(event)) {
    if (ChangePosition& furthest = partition.progress().furthest;
        event.position.seems_after(in_this_log(furthest))) {
      furthest = event.position;
    }
    if (event.position.seems_after(furthest_)) {
      furthest_ = event.position;
    }
  }
  return true;
}

// A cascade's deletes have their parent's position, and another run may derive other ones. The
// truncate that starts a pass over a table with no key is in no transaction.
bool PartitionMerger::shows_progress(const Event& event) const {
  const bool lacks_gtid = event.position.gtid.empty() && !furthest_.gtid.empty();
  return event.is_logged() && !event.is_derived_delete() &&
         !(event.operation == Operation::kTruncate && lacks_gtid);
}

// Whether the event is a replay from before a DDL or a TRUNCATE that the target has had since.
bool PartitionMerger::is_outdated(PartitionCursor& partition, const Event& event) const {
  const HistoryApplier& history = context_.history;
  const Barrier* change = history.last_change_of(event.table);
  if ((change != nullptr && event.is_before(*change)) ||
      (history.log_start() && event.is_before(*history.log_start()))) {
    check_outdated(partition, event);
    return true;
  }
  const bool is_read = !event.is_logged();
  // Another partition's part of this replay is behind the barrier, so it cannot be put in order.
  if (!is_read && held_back_ && *held_back_ < event.stamp && !partition.is_head_replayed() &&
      std::is_lteq(event.position.compare(in_this_log(partition.progress().furthest)))) {
    return true;
  }

  auto& tables = partition.topic().progress.tables;
  const auto table = tables.find(event.table);
  if (table == tables.end() || in_this_log(table->second.truncated).made_epoch_nanos == 0) {
    return false;
  }
  const ChangePosition& truncated = table->second.truncated;
  if (is_read) {
    return event.stamp.epoch_nanos < truncated.made_epoch_nanos;
  }
  // A TRUNCATE is its own transaction, and has a different file position on each server.
  const bool is_same = !truncated.gtid.empty() && truncated.gtid == event.position.gtid;
  const std::partial_ordering order = event.position.compare_events(truncated);
  // The rows of CREATE TABLE ... SELECT follow the truncate of an earlier table in one transaction.
  if (event.operation == Operation::kTruncate && (is_same || std::is_eq(order))) {
    // Another pass may follow at the same position.
    table->second.pass = {};
    return !table->second.has_unordered_rows;
  }
  table->second.has_unordered_rows |= order == std::partial_ordering::unordered;
  return std::is_lt(order);
}

// Skipping a change is harmless only if the target has had it before.
void PartitionMerger::check_outdated(const PartitionCursor& partition, const Event& event) const {
  const bool is_unseen = event.operation == Operation::kRead
                             ? latest_.epoch_nanos == 0
                             : std::is_gt(event.position.compare(furthest_));
  if ((is_unseen && event.derivation == Derivation::kNone) ||
      context_.history.lookahead().has_recovery_between(partition.progress().last_stamp.epoch_nanos,
                                                        event.stamp.epoch_nanos)) {
    replica::report_risk(
        context_.spec, context_.log, replica::Risk::kMissedChanges,
        fmt::format("table {} may lack changes from before its last DDL, which have come too late "
                    "to be applied. Check it with binwake verify, whose --repair-sql fixes it",
                    event.table.to_string()));
  }
  context_.log.warn_once(
      "changes to table {} from before its last DDL have come again, and are skipped. If they make "
      "up for lost records, the table needs a new snapshot",
      event.table.to_string());
}

bool PartitionMerger::rewind_for_late_event(PartitionCursor& partition, const Event& event) {
  // Otherwise a clock that was set back would have two partitions rewind each other for ever.
  if (partition.is_head_replayed()) {
    return false;
  }
  bool has_rewound = false;
  latest_ = {};
  for (PartitionCursor* other : partitions_) {
    const PartitionProgress& progress = other->progress();
    // The rows of a snapshot have no order among themselves.
    const bool has_only_read = event.operation == Operation::kRead &&
                               progress.furthest.made_epoch_nanos < event.stamp.epoch_nanos;
    if (other != &partition && event.stamp < progress.last_stamp && !has_only_read) {
      other->rewind([&](const Event& each) { return each.stamp <= event.stamp; });
      has_rewound = true;
    }
    latest_ = std::max(latest_, progress.last_stamp);
  }
  return has_rewound;
}

bool PartitionMerger::truncate(PartitionCursor& partition, const Event& event) {
  // After a connector crash, rows that follow the TRUNCATE may have been published before it.
  const auto follows = [&](const ChangePosition& position) {
    return std::is_gt(position.compare_events(event.position));
  };
  for (PartitionCursor* other : partitions_) {
    if (other != &partition && &other->topic() == &partition.topic() &&
        follows(in_this_log(other->progress().furthest))) {
      other->rewind([&](const Event& each) {
        return each.stamp < event.stamp && (!each.is_logged() || !follows(each.position));
      });
    }
  }
  worker_.truncate(definition_of(event), event);
  TableProgress& table = partition.topic().progress.tables[event.table];
  table.truncated = event.position;
  table.has_unordered_rows = false;
  table.pass = {};
  return true;
}

const TablePtr& PartitionMerger::definition_of(const Event& event) const {
  const auto& tables = context_.history.catalog().tables();
  const auto found = tables.find(event.table);
  if (found == tables.end()) {
    throw Error(
        "the history has no definition of its table {}. Check that the config is the one that the "
        "connector runs with",
        event.table.to_string());
  }
  return found->second;
}

bool PartitionMerger::write(PartitionCursor& partition, const Event& event) {
  ApplyWorker::TablePlan& plan = worker_.plan_of(definition_of(event));
  if (event.is_derived_delete()) {
    write_derived_delete(plan, event);
    return true;
  }
  // The source's key finds the row even in a table of the target that has none.
  if (!plan.traits.has_key && !plan.table->key.empty() && is_follow_up(event)) {
    worker_.erase(plan, event);
    worker_.write(plan, event, event, {});
    return true;
  }
  const bool is_read = event.operation == Operation::kRead;
  replica::WriteMode mode{.is_replayed = is_read ? is_repeated_snapshot(partition, event)
                                                 : !event.position.seems_after(furthest_)};

  if (!plan.traits.has_key) {
    if (is_keyless_repeat(event)) {
      return true;
    }
    replica::KeylessPass& pass = partition.topic().progress.tables[event.table].pass;
    mode = {.may_lack_rows = pass.open_at.has_value()};
    if (is_read && pass.starts_with(event.mark, event.position.in_log, *plan.table,
                                    context_.spec.naming.table(event.table))) {
      begin_keyless_pass(plan.table, event);
    }
  } else {
    check_new_snapshot(event);
  }
  if (mode.is_replayed && !is_read) {
    check_replay(plan);
  }
  if (!is_read && event.operation != Operation::kUpdate && plan.cascades.is_parent &&
      partition.head_has(event.operation == Operation::kDelete ? kNewKey : kOldKey)) {
    return write_key_change(partition, event, plan, mode);
  }
  worker_.write(plan, event, event, mode);
  return true;
}

void PartitionMerger::write_derived_delete(ApplyWorker::TablePlan& plan, const Event& event) {
  // The connector deletes only the keys that the topic still has.
  check_new_snapshot(event);
  if (!event.is_stale_delete()) {
    if (!plan.is_left_to_cascades) {
      worker_.erase(plan, event);
    }
  } else if (!event.before.empty() && context_.history.lookahead().is_by_recover(event)) {
    // It stands for a lost delete. A snapshot follows, so a row that lives on comes back.
    worker_.write(plan, event, event, {.is_replayed = true, .may_lack_rows = true});
  } else {
    worker_.erase(plan, event);
  }
}

// Whether the connector has read the row of its own accord, after a cascade or DDL.
bool PartitionMerger::is_follow_up(const Event& event) const {
  return event.mark == SnapshotMark::kIncremental &&
         (event.derivation == Derivation::kCascade ||
          context_.history.lookahead().is_in_follow_up(event.table, event.stamp.epoch_nanos));
}

// A snapshot has only the rows that are left, and the stream goes on from the snapshot's position.
void PartitionMerger::check_new_snapshot(const Event& event) const {
  if (latest_.epoch_nanos != 0 && context_.history.lookahead().has_snapshot_between(
                                      latest_.epoch_nanos, event.stamp.epoch_nanos)) {
    report_new_snapshot(event.table, context_.spec, context_.log);
  }
}

void PartitionMerger::check_replay(const ApplyWorker::TablePlan& plan) const {
  if (plan.cascades.is_parent || plan.cascades.is_child) {
    replica::report_risk(
        context_.spec, context_.log, replica::Risk::kCascades,
        fmt::format("changes to table {} have come again, and it has foreign keys that cascade. "
                    "Check it and the tables tied to it with binwake verify",
                    context_.spec.naming.table(plan.table->id).to_string()));
  }
}

void PartitionMerger::begin_keyless_pass(const TablePtr& table, const Event& event) const {
  const TableId& id = table->id;
  if (context_.history.lookahead().has_conditional_snapshot(id)) {
    replica::report_risk(
        context_.spec, context_.log, replica::Risk::kPartialSnapshot,
        fmt::format("table {} has no key, so a snapshot replaces all of its rows, and one has had "
                    "a condition. Have the connector take a blocking snapshot with none",
                    id.to_string()));
  }
  worker_.delete_all(table, event);
}

// Only a repeated snapshot can collide with stale rows that apply itself has written.
bool PartitionMerger::is_repeated_snapshot(PartitionCursor& partition, const Event& event) const {
  int& snapshots = partition.topic().progress.tables[event.table].snapshots;
  if (event.mark == SnapshotMark::kFirstInTable && !partition.is_head_replayed()) {
    ++snapshots;
  }
  return snapshots > 1 || event.mark == SnapshotMark::kIncremental ||
         partition.is_head_replayed() || context_.topic_source.accepts_gap;
}

bool PartitionMerger::is_keyless_repeat(const Event& event) const {
  if (!context_.topic_source.is_exactly_once) {
    throw Error(
        "table {} has no key, so a record that came twice would double its row. Give it a primary "
        "key, leave it out with --table, run the {} with {}, or apply straight from the source",
        event.table.to_string(), setting::kConnector, setting::kExactlyOnce);
  }
  // The connector reads a table with no key in one pass, if it does so of its own accord.
  if (event.mark == SnapshotMark::kIncremental && !is_follow_up(event)) {
    throw Error(
        "table {} has no key, and nothing shows where an incremental snapshot of it begins and "
        "ends. Leave it out with --table, and apply it straight from the source",
        event.table.to_string());
  }
  if (event.operation == Operation::kRead) {
    return false;
  }
  const HistoryLookahead& lookahead = context_.history.lookahead();
  const std::partial_ordering order = event.position.compare_events(furthest_);
  if (!std::is_lt(order)) {
    // A compressed transaction's statements share one position, and each numbers its rows from 0.
    return std::is_eq(order) && std::is_lteq(event.position.compare(furthest_)) &&
           lookahead.has_replay_between(furthest_.made_epoch_nanos, event.stamp.epoch_nanos);
  }
  if (!lookahead.has_replay()) {
    throw Error(
        "table {} has no key, and this change is older than one that was applied, with no rewind "
        "in the history. Apply the table straight from the source",
        event.table.to_string());
  }
  return true;
}

// Joins the delete and the insert into one update, because the delete alone would cascade.
bool PartitionMerger::write_key_change(PartitionCursor& partition, const Event& event,
                                       ApplyWorker::TablePlan& plan, replica::WriteMode mode) {
  if (event.operation == Operation::kDelete) {
    old_key_.read(event.json(), event.dates());
    has_old_key_ = true;
    return true;
  }
  if (has_old_key_ && is_same_row(old_key_, event)) {
    worker_.write(plan, old_key_, event, mode);
    has_old_key_ = false;
    return true;
  }
  if (unpaired_ == event.stamp) {
    throw Error("it is the second half of a changed key, and the topic has lost the first");
  }
  // The delete was consumed in an earlier round or run, so rewind to it.
  unpaired_ = event.stamp;
  const ChangePosition position = event.position;
  for (PartitionCursor* each : partitions_) {
    if (&each->topic() == &partition.topic()) {
      each->rewind([&](const Event& other) {
        return other.stamp < unpaired_ &&
               (other.position.in_log != position.in_log || other.position.row != position.row);
      });
    }
  }
  return false;
}

}  // namespace binwake::apply
