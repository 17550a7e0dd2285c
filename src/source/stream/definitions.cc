#include "source/stream/definitions.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "model/sql_string.h"
#include "net/mysql/connection.h"
#include "source/ddl/catalog.h"
#include "source/ddl/parser.h"

namespace binwake::stream {
namespace {

bool is_listed(const Context& context, const std::string& database) {
  const bool has_rows_in_log = database == "mysql" || database == "sys";
  return !is_system_database(database) ||
         (has_rows_in_log && context.options.selection.has_database(database));
}

}  // namespace

std::vector<ListedDatabase> list_databases(const Context& context, mysql::Connection& connection) {
  std::vector<ListedDatabase> databases;
  for (const auto& row :
       connection.query("SELECT schema_name, default_character_set_name, default_collation_name "
                        "FROM information_schema.schemata")) {
    if (is_listed(context, row.at(0))) {
      databases.push_back({row[0], row.at(1), row.at(2)});
    }
  }
  std::ranges::sort(databases, {}, &ListedDatabase::name);
  return databases;
}

std::vector<ListedTable> list_tables(const Context& context, mysql::Connection& connection,
                                     bool with_estimates) {
  std::vector<ListedTable> tables;
  for (const auto& row : connection.query(
           fmt::format("SELECT table_schema, table_name, engine, {} FROM information_schema.tables "
                       "WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') "
                       "AND table_schema NOT IN ('information_schema', 'performance_schema')",
                       with_estimates ? "table_rows" : "0"))) {
    if (is_listed(context, row.at(0))) {
      tables.push_back(
          {{row[0], row.at(1)}, row.at(2), parse_number<uint64_t>(row.at(3)).value_or(0)});
    }
  }
  std::ranges::sort(tables, {}, &ListedTable::id);
  return tables;
}

std::vector<TableId> list_captured_tables(const Context& context, mysql::Connection& connection) {
  std::vector<TableId> captured;
  for (const ListedTable& table : list_tables(context, connection, false)) {
    if (context.options.selection.has_table(table.id)) {
      captured.push_back(table.id);
    }
  }
  return captured;
}

std::optional<StorageEngine> read_engine(mysql::Connection& connection, const TableId& id) {
  const auto rows = connection.query(fmt::format(
      "SELECT t.engine, e.transactions FROM information_schema.tables t LEFT JOIN "
      "information_schema.engines e ON e.engine = t.engine WHERE t.table_schema = {} AND "
      "t.table_name = {}",
      quote_string(id.database), quote_string(id.name)));
  return rows.empty() ? std::nullopt
                      : std::optional(StorageEngine{rows[0].at(0), rows[0].at(1) == "YES"});
}

std::optional<std::string> read_create_table(const Context& context, mysql::Connection& connection,
                                             const TableId& id) {
  try {
    return valid_utf8(connection.query("SHOW CREATE TABLE " + id.to_sql()).at(0).at(1));
  } catch (const mysql::Refusal& refusal) {
    if (refusal.is_missing_table() || !context.options.selection.has_table(id)) {
      return std::nullopt;
    }
    if (!refusal.is_denial()) {
      throw mysql::Refusal(refusal.code(),
                           fmt::format("cannot read the definition of table {}: {}. Repair the "
                                       "table, or leave it out of the capture",
                                       id.to_string(), refusal.what()));
    }
  }
  throw Error("user {} may not read table {}: run GRANT SELECT ON {} TO {}",
              context.options.endpoint.user, id.to_string(), id.to_sql(),
              mysql::read_account(connection));
}

Table parse_create_table(const Context& context, const TableId& id, const std::string& statement) {
  const ddl::StatementContext session = context.statement_context(id.database);
  ddl::Catalog scratch;
  // Only a sequence, which has no text, names no character set of its own.
  scratch.adopt_database(session.database, "ascii");
  const auto outcome = scratch.apply(ddl::parse_statement(statement, session), session);
  if (scratch.tables().empty()) {
    throw Error("cannot read the definition of table {}: {}. Leave the table out of the capture",
                id.to_string(), outcome.reason);
  }
  return *scratch.tables().begin()->second;
}

FilePosition read_committed_position(mysql::Connection& connection) {
  connection.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
  const auto rows = connection.query("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'");
  connection.execute("COMMIT");
  return {rows.at(0).at(1), parse_number<uint64_t>(rows.at(1).at(1)).value_or(0)};
}

void warn_of_cascades(const Context& context, const ddl::Statement& statement) {
  const auto* create = std::get_if<ddl::CreateTable>(&statement.body);
  const auto* alter = std::get_if<ddl::AlterTable>(&statement.body);
  if (context.options.cascades.mode != CascadeOptions::Mode::kWarn ||
      (create == nullptr && alter == nullptr)) {
    return;
  }
  const TableId& id = create != nullptr ? create->id : alter->id;
  if (!context.options.selection.has_table(id)) {
    return;
  }
  if (!(create != nullptr ? create->elements : alter->elements).cascades.empty()) {
    context.log.warn_once(
        "some foreign keys cascade. Before MySQL 9.6 the binlog has no rows for such changes, so "
        "they are not shown here; binwake run publishes them");
  }
}

}  // namespace binwake::stream
