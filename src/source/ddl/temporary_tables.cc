#include "source/ddl/temporary_tables.h"

namespace binwake::ddl {

void TemporaryTables::follow(Statement& statement, const StatementContext& context) {
  const SessionId& session = context.session;
  for (const TableId& id : statement.temporary_tables_made) {
    add(session, id);
  }
  for (const TableId& id : statement.temporary_tables_dropped) {
    tables_.erase({session, id});
  }
  if (tables_.empty()) [[likely]] {
    return;
  }
  bool is_spent = context.is_thread_specific && strip(statement, session);
  // Only MariaDB's RENAME TABLE sees temporary tables, and it does not mark its event.
  if (auto* renames = std::get_if<RenameTables>(&statement.body);
      renames != nullptr && context.dialect.is_mariadb) {
    for (RenameTables::Pair& pair : std::exchange(renames->pairs, {})) {
      if (has(session, pair.from)) {
        rename(session, pair.from, pair.to);
      } else {
        renames->pairs.push_back(std::move(pair));
      }
    }
    is_spent = renames->pairs.empty();
  }
  if (is_spent) {
    statement.body = OtherStatement{.published = false};
  }
}

bool TemporaryTables::strip(Statement& statement, const SessionId& session) {
  const auto is_temporary = [&](const TableId& id) { return has(session, id); };
  if (auto* rows = std::get_if<RowStatement>(&statement.body)) {
    return std::erase_if(rows->tables, is_temporary) > 0 && rows->tables.empty();
  }
  const std::vector<TableId> ids = tables_that_may_be_temporary(statement);
  if (ids.empty() || !is_temporary(ids[0])) {
    return false;
  }
  if (const auto* create = std::get_if<CreateTable>(&statement.body)) {
    statement.body = UnparsedStatement{{create->id}, "it is a copy of a temporary table"};
    return false;
  }
  for (const auto& [from, to] : statement.renames()) {
    rename(session, from, to);
  }
  return true;
}

void TemporaryTables::add(const SessionId& session, const TableId& id) {
  // When another server crashes, its sessions' entries are never removed.
  constexpr size_t kTablesMax = 100'000;
  if (tables_.size() >= kTablesMax) {
    tables_.clear();
  }
  tables_.emplace(session, id);
}

void TemporaryTables::rename(const SessionId& session, const TableId& from, const TableId& to) {
  tables_.erase({session, from});
  add(session, to);
}

std::vector<TableId> tables_that_may_be_temporary(const Statement& statement) {
  if (const auto* rows = std::get_if<RowStatement>(&statement.body)) {
    return rows->tables;
  }
  if (const auto* alter = std::get_if<AlterTable>(&statement.body)) {
    return {alter->id};
  }
  if (const auto* truncate = std::get_if<TruncateTable>(&statement.body)) {
    return {truncate->id};
  }
  if (const auto* create = std::get_if<CreateTable>(&statement.body);
      create != nullptr && create->like) {
    return {*create->like};
  }
  const auto* unread = std::get_if<UnparsedStatement>(&statement.body);
  return unread != nullptr && !unread->adds_rows ? unread->tables : std::vector<TableId>();
}

}  // namespace binwake::ddl
