#include "source/ddl/statement.h"

namespace binwake::ddl {

std::optional<std::string> AlterTable::new_name_of(const std::string& column) const {
  for (const DropColumn& drop : drops) {
    if (same_column_name(drop.name, column)) {
      return std::nullopt;
    }
  }
  for (const ColumnEdit& edit : edits) {
    if (edit.old_name && same_column_name(*edit.old_name, column)) {
      return edit.definition.column.name;
    }
  }
  return column;
}

std::vector<std::pair<TableId, TableId>> Statement::renames() const {
  std::vector<std::pair<TableId, TableId>> pairs;
  if (const auto* alter = std::get_if<AlterTable>(&body); alter != nullptr && alter->new_id) {
    pairs.emplace_back(alter->id, *alter->new_id);
  } else if (const auto* rename = std::get_if<RenameTables>(&body)) {
    for (const RenameTables::Pair& pair : rename->pairs) {
      pairs.emplace_back(pair.from, pair.to);
    }
  }
  return pairs;
}

std::vector<TableId> Statement::defined_tables() const {
  std::vector<TableId> ids;
  for (const auto& [from, to] : renames()) {
    ids.insert(ids.end(), {from, to});
  }
  if (const auto* create = std::get_if<CreateTable>(&body)) {
    ids = {create->id};
  } else if (const auto* alter = std::get_if<AlterTable>(&body); alter != nullptr && ids.empty()) {
    if (!alter->edits.empty() || !alter->drops.empty() || alter->convert_to ||
        !alter->defaults.empty() || alter->drops_primary_key || !alter->elements.keys.empty() ||
        alter->elements.charset) {
      ids = {alter->id};
    }
  } else if (const auto* drop = std::get_if<DropTables>(&body)) {
    ids = drop->ids;
  } else if (const auto* unread = std::get_if<UnparsedStatement>(&body)) {
    ids = unread->tables;
  }
  return ids;
}

}  // namespace binwake::ddl
