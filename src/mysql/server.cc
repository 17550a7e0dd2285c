#include "mysql/server.h"

#include <map>

#include "base/error.h"
#include "base/text.h"

namespace binwake::mysql {
namespace {

uint32_t version_number(std::string_view version) {
  uint32_t number = 0;
  std::vector<std::string> parts =
      split(version.substr(0, version.find_first_not_of("0123456789.")), '.');
  parts.resize(3);
  for (const std::string& part : parts) {
    number = (number * 100) + parse_number<uint32_t>(part).value_or(0);
  }
  return number;
}

GtidSet parse_gtids(const std::string& text) {
  const std::optional<GtidSet> set = GtidSet::parse(text);
  if (!set) {
    throw Error("the server gave a GTID set that cannot be read: {}", text);
  }
  return *set;
}

}  // namespace

Server Server::read(Connection& connection) {
  std::map<std::string, std::string> settings;
  for (const auto& row : connection.query(
           "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'server_uuid', 'server_id', "
           "'log_bin', 'gtid_mode', 'lower_case_table_names', 'binlog_format', "
           "'binlog_row_image', 'character_set_server', 'collation_server')")) {
    settings[row.at(0)] = row.at(1);
  }
  return {
      .version = settings["version"],
      .version_number = mysql::version_number(settings["version"]),
      .uuid = settings["server_uuid"],
      .id = parse_number<uint32_t>(settings["server_id"]).value_or(0),
      .has_binlog = settings["log_bin"] == "ON",
      .has_gtids = settings["gtid_mode"] == "ON",
      .folds_table_names = settings["lower_case_table_names"] != "0",
      .binlog_format = settings["binlog_format"],
      .row_image = settings["binlog_row_image"],
      .charset = settings["character_set_server"],
      .collation = settings["collation_server"],
  };
}

Position read_end_of_log(Connection& connection, const Server& server) {
  constexpr uint32_t kStatusRenamedIn = 80200;
  const bool is_renamed = server.version_number >= kStatusRenamedIn;
  const auto rows = connection.query(is_renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS");
  if (rows.empty()) {
    throw Error("MySQL at {} keeps no binary log. Start it with --log-bin",
                connection.endpoint().address());
  }
  const std::vector<std::string>& status = rows[0];
  Position end{.in_log = {status.at(0), parse_number<uint64_t>(status.at(1)).value_or(0)}};
  if (server.has_gtids) {
    end.gtids = parse_gtids(status.at(4));
  }
  return end;
}

std::vector<LogFile> read_log_files(Connection& connection) {
  std::vector<LogFile> files;
  for (const auto& row : connection.query("SHOW BINARY LOGS")) {
    files.push_back({row.at(0), parse_number<uint64_t>(row.at(1)).value_or(0)});
  }
  return files;
}

std::string read_account(Connection& connection) {
  const std::string account = connection.query("SELECT CURRENT_USER()").at(0).at(0);
  const size_t at = account.rfind('@');
  return quote(account.substr(0, at), '\'') + '@' + quote(account.substr(at + 1), '\'');
}

GtidSet read_purged_gtids(Connection& connection) {
  return parse_gtids(connection.query("SELECT @@global.gtid_purged").at(0).at(0));
}

}  // namespace binwake::mysql
