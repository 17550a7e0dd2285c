#include "source/stream/checks.h"

#include <algorithm>

#include "base/text.h"
#include "model/setting_ids.h"
#include "net/mysql/binlog_stream.h"
#include "net/mysql/connection.h"
#include "net/mysql/server.h"
#include "source/stream/definitions.h"

namespace binwake::stream {
namespace {

// The name that a pattern spells, if its only special characters are dots.
std::optional<std::string> literal_name(const Pattern& pattern) {
  static const Pattern plain(R"((\^|\\Q)?([^\\\[\](){}|*+?^$]|\\[._\-])+(\$|\\E)?)");
  if (!plain.matches(pattern.expression())) {
    return std::nullopt;
  }
  std::string name = pattern.expression();
  if (name.starts_with("\\Q")) {
    return name.substr(2, name.size() - 4);
  }
  std::erase_if(name, [](char c) { return c == '\\' || c == '^' || c == '$'; });
  return name;
}

bool is_allowed(const std::function<void()>& attempt) {
  try {
    attempt();
    return true;
  } catch (const mysql::Refusal& refusal) {
    return !refusal.is_denial();
  }
}

// The server does not list a table that the user has no grant on, but denies a query that names it.
void require_grant(const Context& context, mysql::Connection& connection, const std::string& probe,
                   const std::string& object) {
  if (!is_allowed([&] { connection.execute(probe); })) {
    throw Error("user {} may not read {}, which the filters name: run GRANT SELECT ON {} TO {}",
                context.options.endpoint.user, object, object, mysql::read_account(connection));
  }
}

std::vector<const Pattern*> unmatched_table_patterns(const Selection& selection,
                                                     const std::vector<TableId>& captured) {
  std::vector<const Pattern*> idle;
  for (const Pattern& pattern : selection.tables.include) {
    if (std::ranges::none_of(captured,
                             [&](const TableId& id) { return pattern.matches(id.to_string()); })) {
      idle.push_back(&pattern);
    }
  }
  return idle;
}

void require_grants(const Context& context, mysql::Connection& connection,
                    const std::vector<TableId>& captured) {
  const Selection& selection = context.options.selection;
  for (const Pattern* pattern : unmatched_table_patterns(selection, captured)) {
    if (const auto parts = split(literal_name(*pattern).value_or(""), '.'); parts.size() == 2) {
      const std::string table = TableId{parts[0], parts[1]}.to_sql();
      require_grant(context, connection, "SELECT 1 FROM " + table + " LIMIT 0", table);
    }
  }
  for (const Pattern& pattern : selection.databases.include) {
    const auto name = literal_name(pattern);
    if (name && std::ranges::none_of(
                    captured, [&](const TableId& id) { return pattern.matches(id.database); })) {
      require_grant(context, connection, "SHOW TABLES FROM " + quote_name(*name),
                    quote_name(*name) + ".*");
    }
  }
}

void warn_of_unmatched_patterns(const Context& context, const std::vector<TableId>& captured) {
  const Selection& selection = context.options.selection;
  for (const Pattern* pattern : unmatched_table_patterns(selection, captured)) {
    context.log.warn_once("no captured table matches {} at present. Check the name and the grants",
                          literal_name(*pattern).value_or(pattern->written()));
  }
  if (captured.empty() && selection.tables.include.empty()) {
    context.log.warn_once(
        "no table that user {} can see is captured at present. Check the database's name, the "
        "table filters and the grants",
        context.options.endpoint.user);
  }
}

void check_signal_tables(const Context& context, const std::vector<TableId>& captured) {
  for (const std::string& name : context.options.selection.signal_tables) {
    if (std::ranges::none_of(captured, [&](const TableId& id) {
          return equal_ignoring_case(name, id.to_string());
        })) {
      context.log.warn_once(
          "the signal table {} does not exist at present. Create it with the columns id, type and "
          "data",
          name);
    }
  }
}

// Whether SHOW GRANTS has a SELECT in a line with this text.
bool has_select_grant(mysql::Connection& connection, std::string_view text) {
  return std::ranges::any_of(connection.query("SHOW GRANTS"), [&](const auto& row) {
    return mysql::grants_select(row.at(0)) && row[0].find(text) != std::string::npos;
  });
}

using Problems = std::vector<std::string>;

void check_settings(const mysql::Server& server, Problems& problems) {
  // Before 8.0, and on MariaDB, the setting also has to go into the server's option file.
  const char* scope = server.is_mariadb || server.version_number < 80000 ? "GLOBAL" : "PERSIST";
  if (!server.has_binlog) {
    problems.emplace_back("log_bin is OFF: restart it with --log-bin");
  }
  if (server.binlog_format != "ROW") {
    problems.push_back(
        fmt::format("binlog_format is {}, not ROW: run SET {} binlog_format = 'ROW', then "
                    "reconnect the writers",
                    server.binlog_format, scope));
  }
  if (server.row_image == "MINIMAL") {
    problems.push_back(fmt::format(
        "binlog_row_image is MINIMAL, not FULL: run SET {} binlog_row_image = 'FULL', then "
        "reconnect the writers",
        scope));
  }
}

void ask_for_dump(const Context& context, const mysql::DumpRequest& request) {
  mysql::BinlogStream stream(context.options.endpoint, request, context.stop);
  while (stream.next(Millis(1000)).empty() && !stream.has_ended()) {
  }
}

void check_completeness(const Context& context, mysql::Connection& connection, Problems& problems) {
  const SourceOptions& options = context.options;
  const auto* plan = std::get_if<FromSnapshot>(&options.start);
  if (plan != nullptr && !plan->then_stream) {
    return;
  }
  if (is_replica_without_log(context, connection)) {
    problems.push_back(fmt::format(
        "it is a replica with {0} off, so what it receives is not in its binlog: restart it with "
        "--{0}, or read from its source. If it is no replica any more, run RESET {1} ALL",
        context.server.version_number >= 80026 && !context.server.is_mariadb ? "log_replica_updates"
                                                                             : "log_slave_updates",
        context.server.version_number >= 80022 ? "REPLICA" : "SLAVE"));
  }
  const std::vector<std::string> unlogged = find_unlogged_databases(context, connection);
  if (unlogged.empty()) {
    return;
  }
  const std::string problem = fmt::format(
      "the server logs no changes of database {}, because of its binlog-do-db or binlog-ignore-db. "
      "Change those, or leave the database out",
      join(unlogged, ", "));
  // A tail of a whole server makes no copy, so a missing database is only a warning.
  const bool only_watches = options.selection.databases.include.empty() &&
                            options.selection.tables.include.empty() &&
                            (std::holds_alternative<FromNow>(options.start) ||
                             std::holds_alternative<Position>(options.start));
  if (only_watches) {
    context.log.warn_once("{}", problem);
  } else {
    problems.push_back(problem);
  }
}

}  // namespace

void check_coverage(const Context& context, mysql::Connection& connection) {
  const std::vector<TableId> captured = list_captured_tables(context, connection);
  require_grants(context, connection, captured);
  warn_of_unmatched_patterns(context, captured);
  check_signal_tables(context, captured);
  if (!has_select_grant(connection, " ON *.* ")) {
    context.log.warn_once(
        "user {} has no global SELECT, so a snapshot leaves out what it cannot see",
        context.options.endpoint.user);
  }
}

void require_named_tables(const Context& context, mysql::Connection& connection) {
  require_grants(context, connection, list_captured_tables(context, connection));
}

bool is_replica_without_log(const Context& context, mysql::Connection& connection) {
  return !context.server.logs_replica_updates && mysql::is_replica(connection, context.server);
}

std::vector<std::string> find_unlogged_databases(const Context& context,
                                                 mysql::Connection& connection) {
  const NameFilter logged = mysql::read_logged_databases(connection, context.server);
  if (logged.include.empty() && logged.exclude.empty()) {
    return {};
  }
  std::set<std::string> names;
  for (const TableId& id : list_captured_tables(context, connection)) {
    names.insert(id.database);
  }
  for (const Pattern& pattern : context.options.selection.databases.include) {
    if (const std::optional<std::string> name = literal_name(pattern);
        name && name->find('.') == std::string::npos) {
      names.insert(*name);
    }
  }
  std::erase_if(names, [&](const std::string& name) { return logged.admits(name); });
  return {names.begin(), names.end()};
}

std::optional<UserMessage> find_start_problem(const StartPoint& start, bool has_offset,
                                              bool has_unfinished_snapshot) {
  const auto* plan = std::get_if<FromSnapshot>(&start);
  if (plan != nullptr && plan->needs_offset && !has_offset) {
    return UserMessage(
        "{} rebuilds the history at a stored offset, and there is none. Check {}, or set {}",
        setting::kRebuildHistory, setting::kOffsetKey, setting::kSnapshotInitial);
  }
  if (has_unfinished_snapshot && (plan == nullptr || plan->needs_offset)) {
    return UserMessage(
        "the snapshot is unfinished, and this {} takes none. Set {} to finish it, or {} to do "
        "without its rows",
        setting::kSnapshotMode, setting::kSnapshotInitial, setting::kSnapshotNever);
  }
  return std::nullopt;
}

// Tries each privilege, because roles and proxies make SHOW GRANTS unreliable.
std::vector<std::string> find_missing_grants(const Context& context,
                                             mysql::Connection& connection) {
  std::vector<std::string> missing;
  if (!has_select_grant(connection, "")) {
    missing.emplace_back("SELECT");
  }
  // A file that no server has: the privilege is checked first, and nothing is sent.
  if (!is_allowed([&] { ask_for_dump(context, {.start = {"no-such-file", kFirstEventOffset}}); })) {
    missing.emplace_back("REPLICATION SLAVE");
  }
  if (!is_allowed([&] { mysql::read_log_files(connection); })) {
    missing.emplace_back("REPLICATION CLIENT");
  }
  return missing;
}

void check_server(const Context& context, mysql::Connection& connection) {
  Problems problems;
  check_settings(context.server, problems);
  if (const auto missing = find_missing_grants(context, connection); !missing.empty()) {
    problems.push_back(fmt::format("user {0} lacks privileges: run GRANT {1} ON *.* TO {2}",
                                   context.options.endpoint.user, join(missing, ", "),
                                   mysql::read_account(connection)));
  }
  if (problems.empty()) {
    check_completeness(context, connection, problems);
  }
  if (!problems.empty()) {
    throw Error("cannot follow MySQL at {}:\n{}", context.options.endpoint.address(),
                join(problems, "\n"));
  }
}

}  // namespace binwake::stream
