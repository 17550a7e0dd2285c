#include "source/snapshot/read_consistency.h"

#include <algorithm>

#include "source/stream/definitions.h"
#include "source/stream/log_reader.h"

namespace binwake::snapshot {
namespace {

using stream::Context;
using Attempt = std::function<std::optional<Position>()>;

std::optional<Position> repeat(const Context& context, std::optional<Millis> timeout,
                               const Attempt& attempt) {
  constexpr int kQuickAttempts = 50;
  const Instant started = context.clock.now();
  for (int attempts = 0;; ++attempts) {
    if (std::optional<Position> low = attempt()) {
      return low;
    }
    if (timeout && context.clock.now() - started >= *timeout) {
      return std::nullopt;
    }
    context.throw_if_stopped();
    context.clock.sleep(Millis(attempts < kQuickAttempts ? 0 : 1), context.stop);
  }
}

// A transaction joins the executed set only after its commit.
std::optional<Position> by_gtids(mysql::Connection& connection, const GtidSet& published) {
  const auto executed =
      GtidSet::parse(connection.query("SELECT @@global.gtid_executed").at(0).at(0));
  return executed && executed->contains(published) ? std::optional(Position{.gtids = executed})
                                                   : std::nullopt;
}

std::optional<Position> by_mariadb_view(mysql::Connection& connection, const FilePosition& logged) {
  const FilePosition seen = stream::read_committed_position(connection);
  return seen >= logged ? std::optional(Position{seen}) : std::nullopt;
}

// A transaction without a GTID is counted from before it is logged until after its commit.
std::optional<Position> by_idle_moment(mysql::Connection& connection, const FilePosition& logged) {
  const auto rows =
      connection.query("SHOW GLOBAL STATUS LIKE 'Ongoing_anonymous_transaction_count'");
  return !rows.empty() && rows[0].at(1) == "0" ? std::optional(Position{logged}) : std::nullopt;
}

}  // namespace

std::optional<Position> await_low_watermark(const Context& context, mysql::Connection& connection,
                                            const std::optional<GtidSet>& published,
                                            Millis timeout) {
  const mysql::Server& server = context.server;
  if (server.has_gtids && !server.is_mariadb) {
    return published ? repeat(context, std::nullopt,
                              [&] { return by_gtids(connection, context.relevant(*published)); })
                     : std::nullopt;
  }
  const FilePosition logged = read_high_watermark(context, connection);
  if (server.is_mariadb) {
    return repeat(context, std::nullopt, [&] { return by_mariadb_view(connection, logged); });
  }
  if (!server.logs_no_gtids) {
    return std::nullopt;
  }
  return repeat(context, timeout, [&] { return by_idle_moment(connection, logged); });
}

FilePosition read_high_watermark(const Context& context, mysql::Connection& connection) {
  return mysql::read_end_of_log(connection, context.server, false).in_log;
}

std::string_view share_mode_clause(const mysql::Server& server) {
  return server.is_mariadb || server.version_number < 80000 ? " LOCK IN SHARE MODE" : " FOR SHARE";
}

std::vector<TableId> tables_invalidated_by(const ddl::Statement& statement) {
  if (const auto* truncate = std::get_if<ddl::TruncateTable>(&statement.body)) {
    return {truncate->id};
  }
  if (const auto* database = std::get_if<ddl::DatabaseStatement>(&statement.body)) {
    return database->verb == ddl::DatabaseStatement::Verb::kDrop
               ? std::vector<TableId>{{database->name, ""}}
               : std::vector<TableId>();
  }
  std::vector<TableId> ids = statement.defined_tables();
  if (const auto* alter = std::get_if<ddl::AlterTable>(&statement.body)) {
    ids.insert(ids.end(), alter->loses_rows.begin(), alter->loses_rows.end());
    if (alter->drops_primary_key || !alter->index_drops.empty()) {
      ids.push_back(alter->id);
    }
  }
  return ids;
}

bool is_among(const std::vector<TableId>& invalidated, const TableId& id) {
  return std::ranges::any_of(invalidated, [&](const TableId& each) {
    return each == id || (each.name.empty() && each.database == id.database);
  });
}

bool DdlLookahead::has_invalidated(const TableId& id, const FilePosition& until) {
  if (!reader_ && until == from_.in_log) {
    return false;
  }
  if (!reader_) {
    reader_.emplace(context_, from_, context_.options.replica_id, stream::EventFilter());
  }
  while (!reader_->has_reached({until})) {
    context_.throw_if_stopped();
    if (reader_->next(Millis(100)) == stream::LogReader::Step::kTransaction) {
      stream::visit_statements(
          context_, reader_->transaction(), temporaries_,
          [&](const auto& statement, const auto& /*session*/) { record(statement); });
    }
  }
  return invalidated_.contains(id) || invalidated_.contains({id.database, ""});
}

void DdlLookahead::record(const ddl::Statement& statement) {
  const auto* create = std::get_if<ddl::CreateTable>(&statement.body);
  // IF NOT EXISTS creates a table only after another statement has removed the old one.
  if (create != nullptr && create->if_not_exists) {
    return;
  }
  for (const TableId& id : tables_invalidated_by(statement)) {
    if (id.name.empty() || context_.options.selection.has_table(id)) {
      invalidated_.insert(id);
    }
  }
}

}  // namespace binwake::snapshot
