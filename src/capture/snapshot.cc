#include "capture/snapshot.h"

#include <algorithm>

#include "base/text.h"
#include "capture/snapshot_schema.h"
#include "capture/statement_scan.h"
#include "capture/text_rows.h"

namespace binwake::capture {
namespace {

SnapshotMark mark_of(bool is_first_row, bool is_last_row, bool is_first_table, bool is_last_table) {
  if (is_last_row && is_last_table) {
    return SnapshotMark::kLast;
  }
  if (is_first_row && is_first_table) {
    return SnapshotMark::kFirst;
  }
  if (is_last_row) {
    return SnapshotMark::kLastInTable;
  }
  return is_first_row ? SnapshotMark::kFirstInTable : SnapshotMark::kMiddle;
}

}  // namespace

Snapshot::Snapshot(const Context& context, bool with_rows)
    : context_(context),
      connection_(context.options.endpoint, context.options.query_timeout, context.stop) {
  // Estimates can be slow to come, so they are read before the lock.
  for (const ListedTable& table : list_tables(context, connection_, with_rows)) {
    estimated_rows_ += context.options.selection.has_table(table.id) ? table.estimated_rows : 0;
  }
  connection_.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
  connection_.execute(context.server.is_mariadb ? "SET max_statement_time = 0"
                                                : "SET max_execution_time = 0");
  lock();
  connection_.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  position_ = mysql::read_end_of_log(connection_, context.server);
  position_.epoch_seconds = context.clock.epoch_nanos() / 1'000'000'000;
  databases_ = list_databases(context, connection_);
  const std::vector<ListedTable> tables = list_tables(context, connection_, false);
  for (const ListedTable& table : tables) {
    const bool is_wanted =
        !context.options.only_captured_table_ddl || context.options.selection.has_table(table.id);
    if (auto text = is_wanted ? read_create_table(context, connection_, table.id) : std::nullopt) {
      create_statements_[table.id] = std::move(*text);
    }
  }
  if (!context.options.holds_lock) {
    connection_.execute("UNLOCK TABLES");
  }
  connection_.execute("SET lock_wait_timeout = DEFAULT");
  connection_.execute("SAVEPOINT between_tables");
  choose_tables(tables, with_rows);
}

void Snapshot::lock() {
  const auto timeout = std::chrono::ceil<std::chrono::seconds>(context_.options.lock_timeout);
  connection_.execute(fmt::format("SET lock_wait_timeout = {}", timeout.count()));
  try {
    connection_.execute("FLUSH TABLES WITH READ LOCK");
  } catch (const mysql::Refusal& refusal) {
    if (refusal.is_denial()) {
      throw Error(
          "user {} may not take the read lock that a consistent snapshot needs: run GRANT RELOAD "
          "ON *.* TO {}",
          context_.options.endpoint.user, mysql::read_account(connection_));
    }
    if (refusal.code() == mysql::Refusal::kLockWaitTimeout) {
      throw Error(
          "the snapshot did not get its read lock within {} s, since a long statement or LOCK "
          "TABLES is in the way. Try again when it has ended, or raise snapshot.lock.timeout.ms",
          timeout.count());
    }
    throw;
  }
}

void Snapshot::choose_tables(const std::vector<ListedTable>& listed, bool with_rows) {
  const Selection& selection = context_.options.selection;
  for (const ListedTable& table : listed) {
    if (!selection.has_table(table.id) || !create_statements_.contains(table.id)) {
      continue;
    }
    to_read_.push_back(table.id);
    if (with_rows && table.engine != "InnoDB" && !context_.options.holds_lock) {
      context_.log.warn_once(
          "table {} is {}, which has no read views, so the snapshot may show changes that the "
          "stream then repeats; snapshot.locking.mode=extended prevents this",
          table.id.to_string(), table.engine);
    }
  }
  // In the order of the include list, as Debezium reads them.
  std::ranges::stable_sort(to_read_, {}, [&](const TableId& id) {
    const auto matches = [&](const Pattern& pattern) { return pattern.matches(id.to_string()); };
    return std::ranges::find_if(selection.tables.include, matches);
  });
  while (!to_read_.empty() && !(with_rows && has_rows(to_read_.back()))) {
    to_read_.pop_back();
  }
}

bool Snapshot::has_rows(const TableId& id) {
  try {
    const bool found = !connection_.query("SELECT 1 FROM " + id.to_sql() + " LIMIT 1").empty();
    require_unchanged(id);
    release_table();
    return found;
  } catch (const mysql::Refusal& refusal) {
    explain(refusal, id);
  }
}

Origin Snapshot::origin() const {
  return {.epoch_micros = position_.epoch_seconds * kMicrosPerSecond,
          .file = position_.in_log.file,
          .offset = position_.in_log.offset};
}

void Snapshot::publish_schema(schema::Catalog& catalog, ChangeListener& listener) {
  std::vector<SchemaChange> changes =
      describe_schema(context_, databases_, create_statements_, catalog);
  if (to_read_.empty()) {
    const auto is_event = [](const SchemaChange& change) { return !change.history_only; };
    std::find_if(changes.rbegin(), changes.rend(), is_event)->mark = SnapshotMark::kLast;
  }
  listener.change_schema(changes, origin(), position_);
}

void Snapshot::publish_rows(const schema::Catalog& catalog, ChangeListener& listener) {
  if (to_read_.empty()) {
    require_no_swaps();
    return;
  }
  Progress progress(context_.clock, context_.log, estimated_rows_, to_read_.size());
  for (const TableId& id : to_read_) {
    progress.enter_table(id.to_string());
    try {
      // The first read takes the metadata lock that keeps DDL away from here on.
      connection_.execute("SELECT 1 FROM " + id.to_sql() + " LIMIT 0");
      require_unchanged(id);
      publish_table(catalog.find(id), listener, progress);
      release_table();
    } catch (const mysql::Refusal& refusal) {
      explain(refusal, id);
    }
    listener.idle();
  }
  require_no_swaps();
  progress.finish();
}

// A table that was renamed into place has the same definition, but the view shows the rows that it
// had under its old name. Online schema changes end so, and only the log tells.
void Snapshot::require_no_swaps() {
  Position until{position_.in_log};
  for (const auto& [id, position] : read_at_) {
    until.in_log = std::max(until.in_log, position);
  }
  scan_statements(
      context_, {position_.in_log}, until,
      [&](const schema::Statement& statement, const auto& /*session*/, const Position& after) {
        const auto* alter = std::get_if<schema::AlterTable>(&statement.body);
        if (!std::holds_alternative<schema::RenameTables>(statement.body) &&
            (alter == nullptr || !alter->new_id)) {
          return;
        }
        for (const TableId& id : statement.defined_tables()) {
          if (const auto read = read_at_.find(id);
              read != read_at_.end() && after.in_log <= read->second) {
            throw TransientError("table {} was replaced during the snapshot", id.to_string());
          }
        }
      });
}

void Snapshot::require_unchanged(const TableId& id) {
  read_at_[id] = mysql::read_end_of_log(connection_, context_.server, false).in_log;
  const std::string& then = create_statements_.at(id);
  const std::optional<std::string> now = read_create_table(context_, connection_, id);
  // The text also changes with the AUTO_INCREMENT counter.
  if (!now || (*now != then &&
               parse_create_table(context_, id, *now) != parse_create_table(context_, id, then))) {
    throw TransientError("table {} was altered during the snapshot", id.to_string());
  }
}

// Lets DDL on a table that has been read go ahead, and keeps the view.
void Snapshot::release_table() {
  connection_.execute("ROLLBACK TO SAVEPOINT between_tables");
}

void Snapshot::publish_table(const TablePtr& table, ChangeListener& listener, Progress& progress) {
  TextRows reader(*table, context_.options.selection);
  listener.begin_rows(table, origin());
  // Each row waits for the next, which tells whether it was the last.
  Row waiting;
  bool is_first = true;
  const auto publish_waiting = [&](bool is_last) {
    if (!waiting.empty()) {
      listener.row({.after = waiting,
                    .mark = mark_of(std::exchange(is_first, false), is_last,
                                    table->id == to_read_.front(), table->id == to_read_.back())});
      progress.count_row();
    }
  };
  connection_.stream(reader.select_statement(), [&](mysql::TextRow cells) {
    context_.throw_if_stopped();
    publish_waiting(false);
    waiting = reader.read(cells);
  });
  publish_waiting(true);
}

void Snapshot::explain(const mysql::Refusal& refusal, const TableId& id) {
  if (refusal.is_missing_table() || refusal.code() == mysql::Refusal::kDefinitionChanged) {
    throw TransientError("table {} was altered during the snapshot", id.to_string());
  }
  if (refusal.is_denial()) {
    throw_may_not_read(context_, connection_, id);
  }
  throw Error("cannot read table {}: {}", id.to_string(), refusal.what());
}

}  // namespace binwake::capture
