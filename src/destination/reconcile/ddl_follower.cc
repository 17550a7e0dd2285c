#include "destination/reconcile/ddl_follower.h"

#include <algorithm>

#include "model/setting_ids.h"

namespace binwake::reconcile {
namespace {

using Removal = RemovalPolicy::Removal;

std::string place_of(const Origin& origin) {
  return FilePosition{std::string(origin.file), origin.offset}.to_string();
}

std::string_view name_of(UnloggedChange::Kind kind) {
  using enum UnloggedChange::Kind;
  switch (kind) {
    case kRecreate:
      return "DROP and CREATE";
    case kDropPartition:
      return "DROP PARTITION";
    case kTruncatePartition:
      return "TRUNCATE PARTITION";
    default:
      return "RENAME, EXCHANGE PARTITION or IMPORT TABLESPACE";
  }
}

constexpr std::string_view kKeyless =
    "its records have no key, and a truncate event needs a topic of its own with one partition and "
    "no compaction, and transforms that pass the event on";

constexpr std::string_view kRoutedByRow = "the names of its topics depend on its rows";
constexpr std::string_view kOwnerless =
    "the records in its topic do not tell which table they are of";

// Empty if each of the table's rows can get a delete.
std::string_view obstacle_to_deletes(const PublishedTable& table, const StaleKeys::Counts& counts) {
  if (counts.of_unknown_owner > 0) {
    return kOwnerless;
  }
  if (counts.keyless > 0) {
    return kKeyless;
  }
  return counts.stale > 0 && !table.takes_deletes()
             ? "its topic or its settings allow no truncate event, and its deletes are left out"
             : "";
}

}  // namespace

void DdlFollower::truncate(const TablePtr& table, const Origin& origin) {
  if (spec_.removed_rows == RemovedRows::kUnfollowed) {
    publisher_.publish_truncate(table, origin);
    return;
  }
  const Statement statement = statement_of("TRUNCATE", Removal::kTruncate, table, origin, false);
  if (decides_to_delete(statement)) {
    remove_all(statement);
  }
}

void DdlFollower::change_rows(const UnloggedChange& change, const Origin& origin) {
  using enum UnloggedChange::Kind;
  if (spec_.removed_rows == RemovedRows::kUnfollowed) {
    if (spec_.source.cascades.mode == CascadeOptions::Mode::kWarn && change.kind != kArrive &&
        change.kind != kRecreate) {
      log_.warn("the {} of table {} at {} changes its rows, but the binlog has none of them",
                name_of(change.kind), change.table->id.to_string(), place_of(origin));
    }
    return;
  }
  if (change.kind == kArrive) {
    publish_gained_rows(change.table->id, false);
    return;
  }
  const Statement statement =
      statement_of(name_of(change.kind),
                   change.kind == kDropPartition ? Removal::kDropPartition : Removal::kOther,
                   change.table, origin, change.is_working_copy);
  if (!decides_to_delete(statement)) {
    if (change.kind == kSwap) {
      publish_gained_rows(change.table->id, false);
    }
  } else if (change.kind == kRecreate) {
    remove_all(statement);
  } else {
    remove_some(statement, change.kind == kSwap);
  }
}

void DdlFollower::on_gap(const engine::Tables& tables) {
  if (spec_.removed_rows == RemovedRows::kUnfollowed || !topics_.are_readable()) {
    return;
  }
  if (spec_.removed_rows == RemovedRows::kKeep) {
    keep(std::nullopt);
    return;
  }
  SnapshotJob job{
      .published_rows = JobRows::kNone, .deletes_stale_keys = true, .is_follow_up = true};
  for (const auto& [id, table] : tables) {
    if (spec_.source.selection.has_table(id)) {
      job.tables.push_back(id);
    }
  }
  if (!job.tables.empty()) {
    publisher_.request_follow_up(std::move(job));
  }
}

DdlFollower::Statement DdlFollower::statement_of(std::string_view name, Removal removal,
                                                 const TablePtr& table, const Origin& origin,
                                                 bool is_working_copy) {
  // A run that defers its jobs repeats statements that the connector has gone past.
  return {name, removal, topics_.describe(table), origin,
          !is_working_copy && !spec_.source.selection.is_signal_table(table->id) &&
              !spec_.source.snapshot.defer_follow_up};
}

bool DdlFollower::decides_to_delete(const Statement& statement) {
  const TableRoute& route = statement.table.route;
  if (route.kind == TableRoute::Kind::kOutbox || topics_.is_left_out(statement.table)) {
    return false;
  }
  const RemovalPolicy::Verdict verdict = policy_.verdict_on(statement.removal);
  if (verdict == RemovalPolicy::Verdict::kAsk && statement.may_stop) {
    throw Blocked(
        "cannot go past the {0} of table {1} at {2}: it removes rows that have been published, and "
        "a delete downstream cannot be undone. Set {3} to delete them there too, or {4} to leave "
        "them, and start again. Nothing is lost meanwhile",
        statement.name, route.table.to_string(), place_of(statement.origin),
        setting::kDeleteRemovedRows, setting::kKeepRemovedRows);
  }
  if (verdict != RemovalPolicy::Verdict::kDelete) {
    keep(route.table);
  }
  return verdict == RemovalPolicy::Verdict::kDelete;
}

void DdlFollower::remove_all(const Statement& statement) {
  const PublishedTable& table = statement.table;
  if (table.route.kind == TableRoute::Kind::kByRow) {
    refuse(statement, kRoutedByRow);
  } else if (topics_.are_readable()) {
    try {
      remove_all_from_topics(statement);
    } catch (const kafka::ReadRefused& refusal) {
      refuse(statement, refusal.what());
    }
  } else if (table.forms.has_truncate) {
    publisher_.publish_truncate(table.table, statement.origin);
  } else {
    refuse(statement, "its settings leave out truncate events, and stdout cannot be read back");
  }
}

void DdlFollower::remove_all_from_topics(const Statement& statement) {
  const PublishedTable& table = statement.table;
  const bool is_settled = publisher_.settle();
  std::vector<kafka::TopicExtent> extents = topics_.extents_of(table);
  const bool is_empty = std::ranges::all_of(extents, &kafka::TopicExtent::is_empty);
  const bool takes_truncate = topics_.takes_truncate(table, extents);
  if (takes_truncate && (is_empty || !table.route.is_rerouted)) {
    publisher_.publish_truncate(table.table, statement.origin);
    return;
  }
  if (!takes_truncate && std::ranges::any_of(extents, &kafka::TopicExtent::is_trimmed)) {
    log_.warn(
        "retention has removed records of table {}, and their keys get no delete for its {} at {}. "
        "Remove those rows downstream by hand, and make the topic compacted",
        table.route.table.to_string(), statement.name, place_of(statement.origin));
  }
  if (is_empty) {
    return;
  }
  if (!is_settled) {
    remove_some(statement, false);
    return;
  }
  const std::unique_ptr<Sweep> sweep =
      topics_.start_sweep(table, std::move(extents), {}, kDerivedByDdl);
  repeat([&] { return sweep->keys->load(); });
  const StaleKeys::Counts counts = sweep->keys->count();
  if (takes_truncate && counts.of_others + counts.of_unknown_owner == 0) {
    publisher_.publish_truncate(table.table, statement.origin);
  } else if (const std::string_view reason = obstacle_to_deletes(table, counts); !reason.empty()) {
    refuse(statement, reason);
  } else if (counts.stale > 0) {
    log_.info("deleting {} keys for the {} of table {}", counts.stale, statement.name,
              table.route.table.to_string());
    repeat([&] { return topics_.delete_some(*sweep, statement.origin); });
  }
}

void DdlFollower::remove_some(const Statement& statement, bool gains_rows) {
  const PublishedTable& table = statement.table;
  const TableId& id = table.route.table;
  const bool deletes = topics_.are_readable() && table.takes_deletes();
  if (!topics_.are_readable()) {
    log_.warn(
        "the rows that the {} of table {} at {} has removed get no deletes, since stdout cannot be "
        "read back",
        statement.name, id.to_string(), place_of(statement.origin));
  } else if (table.route.kind == TableRoute::Kind::kByRow) {
    refuse(statement, kRoutedByRow);
  } else {
    try {
      require_deletes(statement);
    } catch (const kafka::ReadRefused& refusal) {
      refuse(statement, refusal.what());
    }
  }
  if (gains_rows) {
    publish_gained_rows(id, deletes);
  } else if (deletes && table.forms.has_key) {
    request(id, JobRows::kNone, true);
  }
}

// The deletes come later, beside the stream, when it is too late to stop at the statement.
void DdlFollower::require_deletes(const Statement& statement) {
  const PublishedTable& table = statement.table;
  const TableRoute& route = table.route;
  const bool is_settled = publisher_.settle();
  std::vector<kafka::TopicExtent> extents = topics_.extents_of(table);
  if (std::ranges::all_of(extents, &kafka::TopicExtent::is_empty)) {
    return;
  }
  if (!table.takes_deletes()) {
    refuse(statement, "its deletes are left out");
  } else if (!table.forms.has_key) {
    replace_keyless_rows(statement, extents);
  } else if (route.is_unwrapped && route.is_shared &&
             (route.key_tag.name.empty() || route.is_tag_shared)) {
    refuse(statement, kOwnerless);
  } else if (is_settled) {
    // Only a fetch shows whether the ACLs allow one.
    for (kafka::TopicExtent& topic : extents) {
      for (size_t i = 0; i < topic.partitions(); ++i) {
        topic.ends[i] = std::min(topic.ends[i], topic.starts[i] + 1);
      }
    }
    const std::unique_ptr<Sweep> probe =
        topics_.start_sweep(table, std::move(extents), {}, kDerivedByDdl);
    repeat([&] { return probe->keys->load(); });
  }
}

void DdlFollower::replace_keyless_rows(const Statement& statement,
                                       const std::vector<kafka::TopicExtent>& extents) {
  const TableId& id = statement.table.route.table;
  if (!topics_.takes_truncate(statement.table, extents)) {
    refuse(statement, kKeyless);
  } else if (!publishes_existing_rows(spec_.source, id) || policy_.kept_until(id)) {
    refuse(statement,
           "its records have no key, and the rows that stay cannot all be published again");
  } else {
    request(id, JobRows::kAll, true);
  }
}

void DdlFollower::publish_gained_rows(const TableId& id, bool deletes) {
  const SnapshotOptions& options = spec_.source.snapshot;
  const bool backfills = options.backfills_new_tables && is_in_snapshots(options, id);
  const std::vector<RowCondition> conditions = overrides_of(options, id);
  if (backfills) {
    request(id, JobRows::kAll, deletes && conditions.empty(), conditions);
  }
  // Only a read of all rows shows which are gone.
  if (deletes && (!backfills || !conditions.empty())) {
    request(id, JobRows::kNone, true);
  }
}

void DdlFollower::request(const TableId& id, JobRows rows, bool deletes,
                          std::vector<RowCondition> conditions) {
  publisher_.request_follow_up({.tables = {id},
                                .conditions = std::move(conditions),
                                .published_rows = rows,
                                .deletes_stale_keys = deletes,
                                .is_follow_up = true});
}

void DdlFollower::repeat(const std::function<bool()>& step) {
  while (!step()) {
    if (stop_.stop_requested()) {
      throw Stopped();
    }
    // It commits when that is due, which also renews the lease.
    publisher_.publish([](RecordBatch&) {});
  }
}

void DdlFollower::keep(const std::optional<TableId>& table) {
  if (topics_.are_readable()) {
    publisher_.settle();
    policy_.keep(table, clock_.epoch_millis());
  }
}

void DdlFollower::refuse(const Statement& statement, std::string_view reason) {
  const TableId& id = statement.table.route.table;
  if (statement.may_stop) {
    const bool is_truncate = statement.removal == Removal::kTruncate;
    throw Blocked(
        "cannot go past the {} of table {} at {}, whose rows cannot be removed downstream: {}. To "
        "continue and leave them there, set {}{}",
        statement.name, id.to_string(), place_of(statement.origin), reason,
        setting::kKeepRemovedRows,
        is_truncate ? UserMessage(", or add t to {}", setting::kSkippedOperations).or_else("")
                    : UserMessage(""));
  }
  log_.warn("the rows that the {} of table {} has removed stay downstream: {}", statement.name,
            id.to_string(), reason);
}

}  // namespace binwake::reconcile
