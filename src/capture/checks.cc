#include "capture/checks.h"

#include <algorithm>

#include "base/text.h"
#include "mysql/binlog_stream.h"
#include "mysql/failure.h"

namespace binwake::capture {
namespace {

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

bool is_allowed(const std::function<void()>& attempt) {
  try {
    attempt();
    return true;
  } catch (const mysql::Refusal& refusal) {
    return !refusal.is_denial();
  }
}

bool may_select_anything(mysql::Connection& connection) {
  return std::ranges::any_of(connection.query("SHOW GRANTS"),
                             [](const auto& row) { return mysql::grants_select(row.at(0)); });
}

void ask_for_dump(const Context& context, const mysql::DumpRequest& request) {
  mysql::BinlogStream stream(context.options.endpoint, request, context.stop);
  while (stream.next(Millis(1000)).empty() && !stream.has_ended()) {
  }
}

std::optional<std::string> find_dump_refusal(const Context& context,
                                             const mysql::DumpRequest& request) {
  try {
    ask_for_dump(context, request);
    return std::nullopt;
  } catch (const mysql::Refusal& refusal) {
    return fmt::format("the server has purged the transactions after it, or never had them ({})",
                       refusal.what());
  }
}

// Trying is surer than reading grants, which roles and proxies complicate.
void check_grants(const Context& context, mysql::Connection& connection, Problems& problems) {
  std::vector<std::string> missing;
  if (!may_select_anything(connection)) {
    missing.emplace_back("SELECT");
  }
  // A file that no server has: the privilege is checked first, and nothing is sent.
  if (!is_allowed([&] { ask_for_dump(context, {.start = {"no-such-file", kFirstEventOffset}}); })) {
    missing.emplace_back("REPLICATION SLAVE");
  }
  if (!is_allowed([&] { mysql::read_log_files(connection); })) {
    missing.emplace_back("REPLICATION CLIENT");
  }
  if (!missing.empty()) {
    problems.push_back(fmt::format("user {0} lacks privileges: run GRANT {1} ON *.* TO {2}",
                                   context.options.endpoint.user, join(missing, ", "),
                                   mysql::read_account(connection)));
  }
}

std::optional<std::string> find_gtid_gap(const Context& context, mysql::Connection& connection,
                                         const GtidSet& passed, const GtidSet& executed) {
  if (const GtidSet unknown = passed.without(executed); !unknown.empty()) {
    return fmt::format(
        "the server does not have the transactions {}, so it is another server, a replica that is "
        "behind, or one whose log was reset",
        unknown.to_string());
  }
  if (context.server.is_mariadb) {
    // It lists no purged GTIDs, but refuses the dump.
    return find_dump_refusal(context, {.gtids = passed, .is_mariadb = true});
  }
  if (const GtidSet lost = mysql::read_purged_gtids(connection).without(passed); !lost.empty()) {
    return fmt::format("the server has purged the transactions {}, which come after it",
                       lost.to_string());
  }
  return std::nullopt;
}

}  // namespace

void check_server(const Context& context, mysql::Connection& connection) {
  Problems problems;
  check_settings(context.server, problems);
  check_grants(context, connection, problems);
  if (!problems.empty()) {
    throw Error("cannot follow MySQL at {}:\n{}", context.options.endpoint.address(),
                join(problems, "\n"));
  }
}

std::optional<std::string> find_gap(const Context& context, mysql::Connection& connection,
                                    const Position& from) {
  const Position end = mysql::read_end_of_log(connection, context.server);
  if (from.gtids && end.gtids) {
    return find_gtid_gap(context, connection, *from.gtids, *end.gtids);
  }
  if (from.in_log.file.empty()) {
    return "the server has GTIDs off, so it needs a file and a position";
  }
  const std::vector<mysql::LogFile> files = mysql::read_log_files(connection);
  const auto file = std::ranges::find(files, from.in_log.file, &mysql::LogFile::name);
  if (file == files.end()) {
    return fmt::format("the server does not have that file, or has purged it; it has {} to {}",
                       files.at(0).name, files.back().name);
  }
  if (from.in_log.offset > file->size) {
    return fmt::format("that file has only {} bytes", file->size);
  }
  return std::nullopt;
}

}  // namespace binwake::capture
