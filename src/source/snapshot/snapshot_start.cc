#include "source/snapshot/snapshot_start.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/error.h"
#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "source/snapshot/cascades.h"
#include "source/snapshot/schema_reader.h"
#include "source/stream/definition_finder.h"
#include "source/stream/log_reader.h"

namespace binwake::snapshot {
namespace {

using stream::Context;
using stream::ListedTable;

// On failure, returns the reason.
std::optional<UserMessage> open_views(const Context& context, SchemaReader& schema,
                                      SnapshotStart& start) {
  // Do the slow work before taking the lock.
  ReadViews views{.lock = std::make_unique<GlobalLock>(context)};
  while (views.readers.size() < context.options.snapshot.threads) {
    views.readers.push_back(std::make_unique<ChunkReader>(context));
  }
  schema.read_consistent();
  if (auto problem = views.lock->take()) {
    return problem;
  }
  for (const std::unique_ptr<ChunkReader>& reader : views.readers) {
    reader->open_view();
  }
  start.position = schema.read_under_lock();
  if (context.options.snapshot.locking == Locking::kMinimal &&
      !std::exchange(views.lock, nullptr)->release()) {
    return UserMessage("the global read lock was not done with within {}", setting::kLockTimeout)
        .or_else("the global read lock was not done with in time");
  }
  start.views = std::move(views);
  return std::nullopt;
}

void find_position(const Context& context, SchemaReader& schema, bool with_rows,
                   SnapshotStart& start) {
  const Locking locking = context.options.snapshot.locking;
  if (with_rows && locking != Locking::kNone) {
    const std::optional<UserMessage> problem = open_views(context, schema, start);
    if (!problem) {
      return;
    }
    // Connect only.
    if (locking == Locking::kExtended) {
      throw Error("{}. Fix that, or set {}=none", *problem, setting::kLockingMode);
    }
    context.log.warn(
        "{}. Falling back to {}, which is as consistent", *problem,
        UserMessage("{}=none", setting::kLockingMode).or_else("a snapshot with no lock"));
  }
  start.position = schema.read_consistent();
}

std::vector<TableId> choose_tables(const Context& context, const ddl::Catalog& catalog,
                                   const std::vector<ListedTable>& listed) {
  const SnapshotOptions& options = context.options.snapshot;
  // Old signals are of no use to anyone, unless the filters ask for them.
  Selection selection = context.options.selection;
  selection.signal_tables.clear();
  std::vector<TableId> ids;
  for (const auto& [id, table] : catalog.tables()) {
    if (selection.has_table(id) &&
        (options.tables.empty() || matches_any(options.tables, id.to_string()))) {
      ids.push_back(id);
    }
  }
  // In the order of the include list, as Debezium reads them.
  std::ranges::stable_sort(ids, {}, [&](const TableId& id) {
    const auto matches = [&](const Pattern& pattern) { return pattern.matches(id.to_string()); };
    return std::ranges::find_if(selection.tables.include, matches);
  });
  std::map<TableId, int64_t> ranks;
  for (const ListedTable& table : listed) {
    ranks[table.id] = options.order_by_rows * static_cast<int64_t>(table.estimated_rows);
    if (table.engine != "InnoDB" && options.locking != Locking::kExtended &&
        std::ranges::count(ids, table.id) > 0) {
      context.log.warn_once(
          "table {} is {}, which has no read views, so the snapshot may show changes that the "
          "stream then repeats{}",
          table.id.to_string(), table.engine,
          UserMessage("; {}=extended prevents this", setting::kLockingMode).or_else(""));
    }
  }
  std::ranges::stable_sort(ids, {}, [&](const TableId& id) { return ranks[id]; });
  // With read views too, since an interrupted snapshot goes on beside the stream.
  if (options.needs_exact_passes) {
    sort_parents_first(context, ids);
  }
  return ids;
}

// Connect only.
void warn_of_unmatched_settings(const Context& context, const SnapshotJob& job) {
  const SnapshotOptions& options = context.options.snapshot;
  for (const Pattern& pattern : options.tables) {
    if (std::ranges::none_of(job.tables,
                             [&](const TableId& id) { return pattern.matches(id.to_string()); })) {
      context.log.warn("{} has {}, which matches no captured table", setting::kSnapshotTables,
                       pattern.expression());
    }
  }
  for (const auto& override : options.overrides) {
    if (std::ranges::none_of(job.tables, [&](const TableId& id) {
          return restriction_of(context, job, id) == override.second;
        })) {
      context.log.warn("{} has {}, which is no table of this snapshot", setting::kSelectOverrides,
                       override.first);
    }
  }
}

size_t count_tables_with_rows(const Context& context, mysql::Connection& connection,
                              const SnapshotStart& start) {
  const Readers& readers = start.views.readers;
  size_t count = start.job.tables.size();
  for (; count > 0; --count) {
    const bool has_any = has_rows(context, readers.empty() ? connection : readers[0]->connection(),
                                  start.job, start.job.tables[count - 1]);
    if (!readers.empty()) {
      readers[0]->release_metadata_locks();
    }
    if (has_any) {
      break;
    }
  }
  return count;
}

}  // namespace

GlobalLock::GlobalLock(const stream::Context& context)
    : context_(context),
      connection_(context.options.endpoint, context.options.query_timeout, context.stop) {}

std::optional<UserMessage> GlobalLock::take() {
  const SnapshotOptions& options = context_.options.snapshot;
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(options.lock_timeout).count();
  UserMessage late(
      "the global read lock did not come within {} s{}, since a long statement or LOCK TABLES is "
      "in the way",
      seconds, UserMessage(" ({})", setting::kLockTimeout).or_else(""));
  const Instant deadline = context_.clock.now() + options.lock_timeout;
  if (!await_long_statements(deadline)) {
    return late;
  }
  const auto left =
      std::chrono::ceil<std::chrono::seconds>(deadline - context_.clock.now()).count();
  connection_.execute(fmt::format("SET lock_wait_timeout = {}", std::max<int64_t>(left, 1)));
  try {
    connection_.execute("FLUSH TABLES WITH READ LOCK");
  } catch (const mysql::Refusal& refusal) {
    if (refusal.code() == mysql::Refusal::kLockWaitTimeout) {
      return late;
    }
    if (refusal.is_denial()) {
      return UserMessage(
          "user {} may not take the global read lock (GRANT RELOAD ON *.* TO {} allows it, where "
          "the server has it)",
          context_.options.endpoint.user, mysql::read_account(connection_));
    }
    return UserMessage("the global read lock was refused ({})", refusal.message());
  }
  if (options.locking == Locking::kMinimal) {
    // The server then releases the lock in time, even if this process stalls.
    connection_.execute(fmt::format("SET wait_timeout = {}", seconds));
  }
  return std::nullopt;
}

// A FLUSH that waits for a long query blocks that table until the query ends, even after the FLUSH
// has timed out.
bool GlobalLock::await_long_statements(Instant deadline) {
  const std::string sql =
      context_.server.is_mariadb
          ? "SELECT 1 FROM information_schema.processlist WHERE command = 'Query' AND time >= 2"
          : "SELECT 1 FROM performance_schema.threads WHERE name = 'thread/sql/one_connection' "
            "AND processlist_command IN ('Query', 'Execute') AND processlist_time >= 2";
  try {
    while (!connection_.query(sql).empty()) {
      if (context_.clock.now() >= deadline) {
        return false;
      }
      context_.clock.sleep(Millis(100), context_.stop);
    }
  } catch (const mysql::Refusal&) {
    return true;  // this user may not look
  }
  return true;
}

bool GlobalLock::release() {
  try {
    connection_.execute("UNLOCK TABLES");
    return true;
  } catch (const TransientError&) {
    return false;
  }
}

SnapshotStart SnapshotStart::make(const Context& context, ddl::Catalog& catalog, bool with_rows) {
  mysql::Connection connection(context.options.endpoint, context.options.query_timeout,
                               context.stop);
  const bool is_ordered = context.options.snapshot.order_by_rows != 0;
  const auto listed =
      with_rows ? stream::list_tables(context, connection, is_ordered) : std::vector<ListedTable>();
  SchemaReader schema(context, connection);
  SnapshotStart start;
  find_position(context, schema, with_rows, start);
  start.schema = describe_schema(context, schema.databases(), schema.create_statements(), catalog);
  start.job.uid = new_uuid(context.clock.epoch_millis());
  if (with_rows) {
    start.job.tables = choose_tables(context, catalog, listed);
    warn_of_unmatched_settings(context, start.job);
  }
  start.views.tables_with_rows = count_tables_with_rows(context, connection, start);
  if (start.views.tables_with_rows == 0) {
    const auto is_event = [](const SchemaChange& change) { return !change.history_only; };
    std::find_if(start.schema.rbegin(), start.schema.rend(), is_event)->mark = SnapshotMark::kLast;
  }
  return start;
}

std::vector<SchemaChange> recover_schema(const Context& context, ddl::Catalog& catalog,
                                         const Position& offset) {
  mysql::Connection connection(context.options.endpoint, context.options.query_timeout,
                               context.stop);
  SchemaReader schema(context, connection);
  const Position now = schema.read_consistent();
  std::map<TableId, std::string> statements = schema.create_statements();
  stream::scan_statements(
      context, offset, now, [&](const auto& statement, const auto& session, const Position& after) {
        for (const TableId& id : stream::changed_by(context, statement, session)) {
          if (id.name.empty() ? context.options.selection.has_database(id.database)
                              : context.options.selection.has_table(id)) {
            throw Error(
                "the history cannot be rebuilt from today's tables, since the log has DDL on {} "
                "after the offset, before {}. {}{} --offset, given the stored offset, takes what "
                "the log proves; {} leads to a new snapshot",
                id.name.empty() ? id.database : id.to_string(), after.in_log.to_string(),
                setting::kSetOffset, UserMessage(" --for binwake").for_pipeline(""),
                setting::kNewSnapshot);
          }
          statements.erase(id);
        }
      });
  std::vector<SchemaChange> changes =
      describe_schema(context, schema.databases(), statements, catalog);
  for (SchemaChange& change : changes) {
    change.history_only = true;
  }
  return changes;
}

}  // namespace binwake::snapshot
