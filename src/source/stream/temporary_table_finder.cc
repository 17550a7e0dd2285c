#include "source/stream/temporary_table_finder.h"

#include <algorithm>

#include "source/stream/definitions.h"
#include "source/stream/log_reader.h"

namespace binwake::stream {
namespace {

// From this version on, only a statement that uses a temporary table has the thread-specific flag.
constexpr uint32_t kMariaDbExactFlagSince = 110800;

}  // namespace

std::optional<TableId> TemporaryTableFinder::follow(LoggedStatement& logged,
                                                    const FilePosition& start,
                                                    const FilePosition& end) {
  const ddl::SessionId& session = logged.session.session;
  const auto& body = logged.statement.body;
  const auto may_be_hidden = [&](const TableId& id) { return is_unresolved(logged, id); };
  if (logged.session.is_thread_specific) {
    for (const TableId& id : ddl::tables_that_may_be_temporary(logged.statement)) {
      if (!may_be_hidden(id)) {
        continue;
      }
      if (!catalog_.find(id) && !is_on_server(id)) {
        tables_.add(session, id);
        continue;
      }
      search_earlier_log(start, UINT64_MAX);
      if (search_saw_start_ || !may_be_hidden(id)) {
        continue;
      }
      const Verdict verdict = judge({logged, id, end, tables_});
      if (verdict == Verdict::kTemporary) {
        tables_.add(session, id);
      } else if (verdict == Verdict::kNoEffect) {
        logged.statement.body = ddl::OtherStatement{.published = false};
      } else if (verdict == Verdict::kProbablyTemporary ||
                 (verdict == Verdict::kUnknown && has_temporary_form(logged, id))) {
        return id;
      }
    }
  }
  // MariaDB's RENAME TABLE also renames temporary tables, and its event does not show that. Nearly
  // all renames are of real tables, and must not wait for a search of the whole log.
  constexpr uint64_t kRenameSearchBytes = uint64_t{1} << 30;
  if (const auto* renames = std::get_if<ddl::RenameTables>(&body);
      renames != nullptr && context_.server.is_mariadb &&
      std::ranges::any_of(renames->pairs, may_be_hidden, &ddl::RenameTables::Pair::from)) {
    search_earlier_log(start, kRenameSearchBytes);
    for (const ddl::RenameTables::Pair& pair : renames->pairs) {
      if (!search_saw_start_ && may_be_hidden(pair.from) &&
          judge({logged, pair.from, end, tables_}) == Verdict::kTemporary) {
        tables_.add(session, pair.from);
      }
    }
  }
  tables_.follow(logged.statement, logged.session);
  return std::nullopt;
}

Verdict TemporaryTableFinder::judge(const AmbiguousStatement& ambiguous) {
  const auto& body = ambiguous.logged.statement.body;
  const bool is_alter = std::holds_alternative<ddl::AlterTable>(body);
  if (is_alter && ambiguous.logged.query.changed_dictionary) {
    return Verdict::kReal;  // the dictionary has no temporary tables
  }
  if (is_alter || std::holds_alternative<ddl::RenameTables>(body) ||
      std::holds_alternative<ddl::CreateTable>(body)) {
    return judge_by_definitions(context_, connection_, catalog_, ambiguous);
  }
  const mysql::Server& server = context_.server;
  if (!std::holds_alternative<ddl::TruncateTable>(body) || !server.is_mariadb ||
      server.version_number >= kMariaDbExactFlagSince) {
    return Verdict::kUnknown;
  }
  if (std::exchange(server_uuid_, server.uuid) != server.uuid) {
    real_until_.clear();
  }
  std::erase_if(real_until_, [&](const auto& each) { return each.second < ambiguous.end; });
  const std::pair key(ambiguous.logged.session.session, ambiguous.id);
  if (!real_until_.contains(key)) {
    const auto [verdict, until] = judge_truncate(context_, connection_, catalog_, ambiguous);
    if (verdict != Verdict::kReal) {
      return verdict;
    }
    real_until_[key] = until;
  }
  return Verdict::kReal;
}

void TemporaryTableFinder::on_server_start() {
  tables_.clear();
  stream_saw_start_ = true;
}

bool TemporaryTableFinder::is_on_server(const TableId& id) {
  bool is_there = false;
  connection_.use(
      [&](mysql::Connection& connection) { is_there = read_engine(connection, id).has_value(); });
  return is_there;
}

// Whether a temporary table that is not tracked may hide this table from the session, and that
// matters to a captured table.
bool TemporaryTableFinder::is_unresolved(const LoggedStatement& logged, const TableId& id) const {
  const Selection& selection = context_.options.selection;
  const auto* copy = std::get_if<ddl::CreateTable>(&logged.statement.body);
  return !stream_saw_start_ && !tables_.has(logged.session.session, id) &&
         (selection.has_table(id) ||
          (copy != nullptr && selection.has_table(copy->id) && catalog_.find(id)));
}

void TemporaryTableFinder::search_earlier_log(const FilePosition& until, uint64_t bytes_max) {
  if (searched_bytes_ >= bytes_max) {
    return;
  }
  std::vector<mysql::LogFile> files;
  connection_.use(
      [&](mysql::Connection& connection) { files = mysql::read_log_files(connection); });
  auto first = std::ranges::find(files, until.file, &mysql::LogFile::name);
  if (first != files.end()) {
    for (uint64_t bytes = 0; first != files.begin() && bytes < bytes_max;) {
      bytes += (--first)->size;
    }
    context_.log.info("searching the earlier binlog for temporary tables");
    ddl::TemporaryTables found;
    scan_log(context_, {{first->name, kFirstEventOffset}}, {until}, {},
             [&](Transaction& each, const Position& /*after*/) {
               search_saw_start_ = search_saw_start_ || each.follows_server_start;
               visit_statements(context_, each, found, [](const auto&, const auto&) {});
             });
    tables_.add(found);
  }
  searched_bytes_ = bytes_max;
}

// The thread-specific flag is not enough: once a stored procedure has used any temporary table,
// its later statements have the flag too, also in a ROW session. Those must not stop the stream.
bool TemporaryTableFinder::has_temporary_form(const LoggedStatement& logged, const TableId& id) {
  constexpr uint32_t kAtomicDdlSince = 80000;
  const mysql::Server& server = context_.server;
  const auto* alter = std::get_if<ddl::AlterTable>(&logged.statement.body);
  if (alter == nullptr && !std::holds_alternative<ddl::TruncateTable>(logged.statement.body)) {
    return false;
  }
  if (server.is_mariadb) {
    return server.version_number >= kMariaDbExactFlagSince;
  }
  if (alter == nullptr) {
    // In a ROW session, the TRUNCATE of a real table lists no database.
    return logged.query.lists_databases;
  }
  // This ALTER did not change the dictionary, as any effective ALTER of a real InnoDB table does.
  // With ENGINE, the real table may have been of another engine before.
  const ddl::TableElements& elements = alter->elements;
  const bool has_effect = !alter->keeps_definition() || alter->is_index_statement ||
                          (!elements.options.empty() && !elements.options.contains("ENGINE"));
  if (server.version_number < kAtomicDdlSince || !has_effect) {
    return false;
  }
  std::optional<StorageEngine> engine;
  connection_.use([&](mysql::Connection& connection) { engine = read_engine(connection, id); });
  return engine && engine->name == "InnoDB";
}

}  // namespace binwake::stream
