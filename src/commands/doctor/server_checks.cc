#include "commands/doctor/server_checks.h"

#include <algorithm>

#include "base/text.h"
#include "model/calendar.h"
#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "net/mysql/server.h"
#include "source/stream/checks.h"
#include "source/stream/continuity.h"

namespace binwake::doctor {
namespace {

using enum Check::Verdict;

class ServerChecks {
 public:
  ServerChecks(const stream::Context& context, mysql::Connection& connection, Checks& checks)
      : context_(context),
        server_(context.server),
        connection_(connection),
        variables_(connection),
        checks_(checks) {}

  void check_grants() {
    const std::vector<std::string> missing = stream::find_missing_grants(context_, connection_);
    const std::string account = mysql::read_account(connection_);
    checks_.add("mysql.grants", missing.empty(), kFail,
                missing.empty() ? account + " may read tables and the binlog"
                                : account + " lacks " + join(missing, ", "),
                fmt::format("GRANT {} ON *.* TO {}", join(missing, ", "), account));
  }

  // Connect only. Under any other snapshot.locking.mode, a snapshot can do without the lock.
  void check_lock_grant() {
    if (context_.options.snapshot.locking != Locking::kExtended) {
      return;
    }
    static const Pattern allowing(R"(GRANT (?:.*\b(?:RELOAD|FLUSH_TABLES)\b|ALL ).* ON \*\.\* .*)");
    const bool may_lock =
        std::ranges::any_of(connection_.query("SHOW GRANTS"),
                            [](const auto& row) { return allowing.matches(row.at(0)); });
    checks_.add("mysql.grants", may_lock, kFail,
                "snapshot.locking.mode=extended needs the global read lock",
                "GRANT RELOAD ON *.* TO " + mysql::read_account(connection_));
  }

  void check_log() {
    const char* rds_fix =
        variables_.is_aurora()
            ? "set binlog_format to ROW in the DB cluster parameter group, and reboot the writer"
            : "turn automated backups on: a backup retention period above 0";
    checks_.add("mysql.log_bin", server_.has_binlog, kFail, "log_bin is " + variables_["log_bin"],
                variables_.is_rds() ? rds_fix : "restart mysqld with --log-bin");
    expect("binlog_format", "ROW", kFail, "");
    expect("binlog_row_image", "FULL", server_.row_image == "NOBLOB" ? kWarn : kFail,
           ", so rows lack columns");
    expect("binlog_row_metadata", "FULL", kWarn,
           ", so DDL that is not logged cannot be followed, and stops the stream");
    expect("sync_binlog", "1", kWarn, ", so a crash of the host can take back what was published");
  }

  void check_gtids() {
    if (server_.is_mariadb) {
      return;
    }
    std::vector<std::string> steps = {setting("enforce_gtid_consistency", "WARN"),
                                      "fix the statements that the error log then warns about",
                                      setting("enforce_gtid_consistency", "ON")};
    const std::vector<std::string> modes = {"OFF", "OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"};
    const std::string mode = variables_["gtid_mode"];
    for (size_t next = std::ranges::find(modes, mode) - modes.begin() + 1; next < modes.size();
         ++next) {
      if (modes[next] == "ON") {
        steps.emplace_back(
            "wait until Ongoing_anonymous_transaction_count is 0, and the replicas and binwake "
            "have caught up");
      }
      steps.push_back(setting(variables_.is_rds() ? "gtid-mode" : "gtid_mode", modes[next]));
    }
    checks_.add(
        "mysql.gtid_mode", server_.has_gtids, kWarn,
        "gtid_mode is " + mode + (server_.has_gtids ? "" : ", so a failover needs a new snapshot"),
        "each step on every server before the next: " + join(steps, "; "));
  }

  void check_replication() {
    const std::string name =
        variables_["log_replica_updates"].empty() ? "log_slave_updates" : "log_replica_updates";
    const bool logs = server_.logs_replica_updates;
    checks_.add(
        "mysql.log_replica_updates", logs,
        stream::is_replica_without_log(context_, connection_) ? kFail : kWarn,
        fmt::format("{} is {}{}", name, variables_[name],
                    logs ? "" : ", so as a replica it does not log what it receives"),
        variables_.is_rds() ? setting(name, "1") : fmt::format("restart mysqld with --{}", name));
  }

  void check_filters() {
    const NameFilter logged = mysql::read_logged_databases(connection_, server_);
    const std::vector<std::string> unlogged =
        stream::find_unlogged_databases(context_, connection_);
    if (!unlogged.empty()) {
      checks_.add("mysql.filters", false, kFail,
                  "binlog-do-db or binlog-ignore-db leaves out the database " + list_some(unlogged),
                  "restart mysqld without that option, or leave the database out");
      return;
    }
    const bool has_none = logged.include.empty() && logged.exclude.empty();
    checks_.add("mysql.filters", has_none, kWarn,
                has_none ? "the server logs every database"
                         : "binlog-do-db or binlog-ignore-db hides the DDL of a session whose "
                           "default database is not logged",
                "restart mysqld without that option, or USE a table's database before DDL on it");
  }

  void check_connections() {
    // The minimum for a snapshot.
    constexpr unsigned kMinimum = 4;
    const unsigned limit = server_.connections_max;
    checks_.add("mysql.connections", limit == 0 || limit >= mysql::kConnectionsNeeded,
                limit < kMinimum ? kFail : kWarn,
                limit == 0 ? "this user's connections have no limit"
                           : fmt::format("this user may have {}, and binwake needs up to {}",
                                         counted(limit, "connection"), mysql::kConnectionsNeeded),
                fmt::format("ALTER USER {} WITH MAX_USER_CONNECTIONS {}",
                            mysql::read_account(connection_), mysql::kConnectionsNeeded));
  }

  void check_replica_id() {
    const uint32_t id = context_.options.replica_id;
    if (id == 0) {
      return;
    }
    const auto others = mysql::read_replica_ids(connection_, server_);
    const bool is_servers = variables_["server_id"] == std::to_string(id);
    if (!others && !is_servers) {
      checks_.add_unknown("mysql.replica_id", "this user may not list the replicas");
      return;
    }
    const bool is_taken = is_servers || std::ranges::count(*others, id) > 0;
    checks_.add("mysql.replica_id", !is_taken, kFail,
                fmt::format("{} has the id {}",
                            is_taken ? (is_servers ? "the server itself" : "a replica")
                                     : "no registered replica",
                            id),
                checks_.text("set {} to a number that no server, replica or {} has",
                             setting::kReplicaId, setting::kConnector));
  }

  void check_retention(int64_t outage_seconds) {
    const std::optional<int64_t> kept = mysql::read_retention(connection_, variables_);
    if (!kept) {
      checks_.add_unknown("mysql.retention",
                          "this user may not read it; CALL mysql.rds_show_configuration shows it");
      return;
    }
    const auto whole = [&](int64_t unit) {
      return std::to_string((outage_seconds + unit - 1) / unit);
    };
    std::string fix = variables_["binlog_expire_logs_seconds"].empty()
                          ? setting("expire_logs_days", whole(kSecondsPerDay))
                          : setting("binlog_expire_logs_seconds", whole(1));
    if (variables_.is_rds()) {
      fix = fmt::format(
          "CALL mysql.rds_set_configuration('binlog retention hours', {}); the most is {}",
          whole(3600), variables_.is_aurora() ? 2160 : 168);
    }
    const std::string finding =
        *kept == mysql::kKeptForEver
            ? "binlogs never expire"
            : fmt::format("binlogs are kept for {}, and the longest outage is {}",
                          rough_duration(static_cast<double>(*kept)),
                          rough_duration(static_cast<double>(outage_seconds)));
    checks_.add("mysql.retention", *kept >= outage_seconds, kFail, finding, fix);
  }

 private:
  [[nodiscard]] std::string setting(const std::string& name, const std::string& value) const {
    if (variables_.is_rds()) {
      return fmt::format("set {} to {} in the DB {}parameter group", name, value,
                         variables_.is_aurora() ? "cluster " : "");
    }
    if (server_.is_mariadb || server_.version_number < 80000) {
      return fmt::format("SET GLOBAL {} = {} (and the same in my.cnf)", name, value);
    }
    return fmt::format("SET PERSIST {} = {}", name, value);
  }

  void expect(const std::string& name, const std::string& wanted, Check::Verdict otherwise,
              std::string_view effect) {
    if (const std::string value = variables_[name]; !value.empty()) {
      checks_.add("mysql." + name, value == wanted, otherwise,
                  fmt::format("{} is {}{}", name, value, value == wanted ? "" : effect),
                  setting(name, wanted));
    }
  }

  const stream::Context& context_;
  const mysql::Server& server_;
  mysql::Connection& connection_;
  mysql::Variables variables_;
  Checks& checks_;
};

}  // namespace

void check_server(const stream::Context& context, mysql::Connection& connection,
                  int64_t outage_seconds, Checks& checks) {
  ServerChecks server(context, connection, checks);
  server.check_grants();
  server.check_lock_grant();
  server.check_log();
  server.check_gtids();
  server.check_replication();
  server.check_connections();
  server.check_replica_id();
  server.check_retention(outage_seconds);
  if (context.server.has_binlog) {
    server.check_filters();
  }
  // These startup checks mostly repeat the checks above, so they run only if none has failed.
  if (std::ranges::count(checks.all(), kFail, &Check::verdict) == 0) {
    stream::check_server(context, connection);
  }
}

void check_offset(const stream::Context& context, mysql::Connection& connection,
                  const Offset& offset, Checks& checks) {
  const std::optional<stream::Gap> gap = stream::find_gap(context, connection, offset);
  const bool is_behind = gap && gap->kind == stream::Gap::Kind::kBehind;
  checks.add(
      "mysql.offset", !gap, is_behind ? kWarn : kFail,
      gap ? gap->reason : "the server's binlog still has the stored offset",
      is_behind
          ? "let it catch up"
          : checks.text("name a server that has the offset in {}, or take a new snapshot after {}",
                        setting::kServers, setting::kNewSnapshot));
}

}  // namespace binwake::doctor
