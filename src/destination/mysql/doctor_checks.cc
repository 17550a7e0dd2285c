#include <algorithm>
#include <map>
#include <set>

#include "base/pattern.h"
#include "base/text.h"
#include "destination/mysql/mysql_destination.h"
#include "destination/mysql/mysql_target.h"
#include "source/stream/context.h"

namespace binwake::replica {
namespace {

using doctor::Check;
using Privileges = std::set<std::string>;

// A name with no wildcard ranks first. A pattern ranks by the place of its first wildcard.
size_t specificity_of(std::string_view pattern) {
  for (size_t i = 0; i < pattern.size(); i += pattern[i] == '\\' ? 2 : 1) {
    if (pattern[i] == '%' || pattern[i] == '_') {
      return i;
    }
  }
  return std::string_view::npos;
}

// The privileges of a session, with those of its active roles.
class Grants {
 public:
  explicit Grants(Session& session) : session_(session) {
    static const Pattern line(
        R"((?s)(GRANT|REVOKE) (.*?) ON (?|\*()|`((?:[^`]|``)+)`)\.(?|\*()|`((?:[^`]|``)+)`) (?:TO|FROM) (\S+).*)");
    for (const auto& row : session.query("SHOW GRANTS")) {
      if (const auto parts = line.groups(row.at(0))) {
        entries_.push_back({parts->at(0) == "REVOKE", split(parts->at(1), ','), parts->at(2),
                            parts->at(3), parts->at(4)});
      }
    }
  }

  // With an empty id, only global privileges count.
  [[nodiscard]] bool allows(const std::string& privilege, const TableId& id) {
    bool is_allowed = false;
    // The server lists a partial revoke after the global grant that it narrows.
    for (const Entry& entry : entries_) {
      const bool names_it = std::ranges::count(entry.privileges, privilege) > 0 ||
                            entry.privileges.at(0) == "ALL PRIVILEGES";
      if (names_it && covers(entry, id) && !is_overridden(entry, id)) {
        is_allowed = !entry.is_revoke;
      }
    }
    return is_allowed;
  }

 private:
  struct Entry {
    bool is_revoke;
    std::vector<std::string> privileges;
    // Empty for all. A backtick is doubled.
    std::string database;
    std::string table;
    // MariaDB lists the grants of a role under the role's name.
    std::string grantee;

    [[nodiscard]] bool is_database_grant() const {
      return !is_revoke && !database.empty() && table.empty();
    }
  };

  // Of the grants whose patterns match a database, the server uses only the most specific.
  bool is_overridden(const Entry& entry, const TableId& id) {
    return entry.is_database_grant() && std::ranges::any_of(entries_, [&](const Entry& other) {
             return other.is_database_grant() && other.grantee == entry.grantee &&
                    specificity_of(other.database) > specificity_of(entry.database) &&
                    covers(other, id);
           });
  }

  [[nodiscard]] std::string as_listed(const std::string& name) const {
    const std::string quoted =
        quote_name(session_.server().folds_table_names ? fold_name(name) : name);
    return quoted.substr(1, quoted.size() - 2);
  }

  bool covers(const Entry& entry, const TableId& id) {
    if (entry.database.empty() || id.database.empty()) {
      return entry.database.empty();
    }
    if (!entry.table.empty()) {
      return entry.database == as_listed(id.database) && entry.table == as_listed(id.name);
    }
    // A grant on whole databases names them by a pattern.
    const auto [match, is_new] = matches_.try_emplace({entry.database, id.database});
    if (is_new) {
      match->second = session_
                          .query(fmt::format("SELECT {} LIKE {} COLLATE utf8mb4_bin",
                                             quote_string(as_listed(id.database)),
                                             quote_string(entry.database)))
                          .at(0)
                          .at(0) == "1";
    }
    return match->second;
  }

  Session& session_;
  std::vector<Entry> entries_;
  // By the pattern and the database.
  std::map<std::pair<std::string, std::string>, bool> matches_;
};

void check_writable(Session& session, Grants& grants, doctor::Checks& checks) {
  std::vector<std::string> causes;
  for (const auto& row : session.query(
           "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('read_only', 'super_read_only', "
           "'innodb_read_only') AND Value <> 'OFF'")) {
    causes.push_back(row.at(0));
  }
  const mysql::Server& server = session.server();
  constexpr uint32_t kMariaDbSplitsSuperIn = 101100;
  if (grants.allows(server.is_mariadb ? "READ_ONLY ADMIN" : "CONNECTION_ADMIN", {}) ||
      (server.version_number < kMariaDbSplitsSuperIn && grants.allows("SUPER", {}))) {
    std::erase(causes, "read_only");
  }
  checks.add(
      "target.writable", causes.empty(), Check::Verdict::kFail,
      causes.empty() ? "this user may write" : "it is read-only, by " + join(causes, " and "),
      "check that --to names the right server, and turn that off");
}

// `missing` is by database.
void report_grants(const std::string& name, const std::map<std::string, Privileges>& missing,
                   Check::Verdict verdict, std::string_view purpose, const std::string& account,
                   doctor::Checks& checks) {
  std::vector<std::string> lacks;
  std::vector<std::string> fixes;
  for (const auto& [database, privileges] : missing) {
    const std::string list = join(std::vector(privileges.begin(), privileges.end()), ", ");
    lacks.push_back(fmt::format("{} in {}", list, database));
    fixes.push_back(fmt::format("GRANT {} ON {}.* TO {}", list, quote_name(database), account));
  }
  checks.add(name, missing.empty(), verdict,
             missing.empty()
                 ? fmt::format("{} may {}", account, purpose)
                 : fmt::format("to {}, {} lacks {}", purpose, account, join(lacks, "; ")),
             join(fixes, "; "));
}

// Each table of the source with a foreign key, and the table that the key refers to.
std::multimap<TableId, TableId> read_parents(const Endpoint& source, const std::stop_token& stop) {
  std::multimap<TableId, TableId> parents;
  for (const auto& row : mysql::Connection(source, stream::Context::kQuerySilenceMax, stop)
                             .query("SELECT DISTINCT table_schema, table_name, "
                                    "referenced_table_schema, referenced_table_name "
                                    "FROM information_schema.key_column_usage WHERE "
                                    "referenced_table_name IS NOT NULL")) {
    parents.insert({{row.at(0), row.at(1)}, {row.at(2), row.at(3)}});
  }
  return parents;
}

void check_privileges(const Options& options, std::span<const TablePtr> tables,
                      const std::multimap<TableId, TableId>& parents, Session& session,
                      Grants& grants, const std::string& account, doctor::Checks& checks) {
  std::vector<TableId> ids = {{options.state_database, "apply_positions"},
                              {options.state_database, "apply_history"}};
  for (const TablePtr& table : tables) {
    ids.push_back(options.naming.table(table->id));
  }
  std::map<std::string, Privileges> for_rows;
  std::map<std::string, Privileges> for_ddl;
  for (const TableId& id : ids) {
    for (const char* privilege : {"SELECT", "INSERT", "UPDATE", "DELETE"}) {
      if (!grants.allows(privilege, id)) {
        for_rows[id.database].insert(privilege);
      }
    }
    // The server does not tell a user without SELECT whether the table exists.
    if (!grants.allows("CREATE", id) && !(grants.allows("SELECT", id) && session.show_create(id))) {
      for_rows[id.database].insert("CREATE");
    }
    // Without TRIGGER, apply cannot see a table's triggers.
    for (const char* privilege : {"ALTER", "CREATE", "DROP", "INDEX", "REFERENCES", "TRIGGER"}) {
      if (id.database != options.state_database && !grants.allows(privilege, id)) {
        for_ddl[id.database].insert(privilege);
      }
    }
  }
  // To create a table with a foreign key, MySQL needs REFERENCES on its parent.
  for (const auto& [child, parent] : parents) {
    const TableId from = options.naming.table(child);
    const TableId to = options.naming.table(parent);
    if (!session.server().is_mariadb && options.has_table(child) &&
        !grants.allows("REFERENCES", to) &&
        !(grants.allows("SELECT", from) && session.show_create(from))) {
      for_rows[to.database].insert("REFERENCES");
    }
  }
  report_grants("target.grants", for_rows, Check::Verdict::kFail, "write the rows and the position",
                account, checks);
  report_grants("target.ddl_grants", for_ddl, Check::Verdict::kWarn, "follow DDL and see triggers",
                account, checks);
}

}  // namespace

void MysqlTarget::check(const SourceOptions& source, std::span<const TablePtr> tables,
                        doctor::Checks& checks, Log& log, const std::stop_token& stop) {
  Session session(options_.target, stop);
  checks.add(
      "target.login", true, Check::Verdict::kFail,
      fmt::format("logged in to {} at {}", session.server().version, options_.target.address()),
      "");
  checks.attempt("target.grants", [&] {
    Grants grants(session);
    check_writable(session, grants, checks);
    mysql::Connection connection(options_.target, options_.target.connect_timeout, stop);
    check_privileges(options_, tables, read_parents(source.endpoint, stop), session, grants,
                     mysql::read_account(connection), checks);
  });
  checks.attempt("target.start", [&] {
    if (CheckpointTable(options_).is_locked(session)) {
      checks.add("target.start", false, Check::Verdict::kWarn,
                 "an apply is running under the name " + options_.name,
                 "stop it before starting another, or give another source its own --name");
      return;
    }
    const Clock clock;
    MysqlDestination(options_, source, clock, log, stop).check_start(tables);
    checks.add("target.start", true, Check::Verdict::kFail,
               fmt::format("apply can start, with {}", counted(tables.size(), "table")), "");
  });
}

}  // namespace binwake::replica
