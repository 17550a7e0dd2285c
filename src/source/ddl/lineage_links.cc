#include "source/ddl/lineage_links.h"

#include "base/error.h"

namespace binwake::ddl {
namespace {

void add_operands(const TableId& table, const ColumnDefinition& definition, LineageLinks& links) {
  for (const std::string& operand : definition.operands) {
    links.copies.push_back({{table, operand}, {table, definition.column.name}});
  }
}

void add_links(const AlterTable& alter, LineageLinks& links) {
  // DDL on an online schema change's shadow table also counts for the table that it will replace.
  std::vector<TableId> tables = tables_shadowed_by(alter.id);
  tables.push_back(alter.id);
  for (const TableId& table : tables) {
    for (const ColumnEdit& edit : alter.edits) {
      const std::string& name = edit.definition.column.name;
      if (edit.old_name && !same_column_name(*edit.old_name, name)) {
        links.renames.push_back({{table, *edit.old_name}, {table, name}, true});
      }
      add_operands(table, edit.definition, links);
    }
  }
  if (alter.exchanges_with) {
    links.copies.push_back({{alter.id}, {*alter.exchanges_with}});
    links.copies.push_back({{*alter.exchanges_with}, {alter.id}});
  }
}

// For a statement that the grammar does not cover: every clause in it that looks like a rename or a
// copy.
void guess_links(TokenStream& in, const TableId& table, LineageLinks& links) {
  while (in.peek().kind != Token::Kind::kEnd) {
    try {
      if (in.accept_any({"CHANGE COLUMN", "CHANGE", "RENAME COLUMN"})) {
        in.accept("IF EXISTS");
        const std::string old_name = in.name();
        in.accept("TO");
        links.renames.push_back({{table, old_name}, {table, in.name()}, true});
      } else if (in.accept_any({"RENAME TO", "RENAME AS", "RENAME"})) {
        links.renames.push_back({{table}, {in.table_name()}, true});
      } else if (in.accept_any({"LIKE", "FROM", "JOIN", "WITH TABLE"})) {
        links.copies.push_back({{in.table_name()}, {table}});
      } else {
        in.take();
      }
    } catch (const Error&) {
      in.peek();  // it only looked like such a clause; this throws if nothing more can be read
    }
  }
}

}  // namespace

LineageLinks links_of(const Statement& statement, const StatementContext& context) {
  LineageLinks links;
  if (const auto* create = std::get_if<CreateTable>(&statement.body)) {
    if (create->like) {
      links.copies.push_back({{*create->like}, {create->id}});
    }
    for (const ColumnDefinition& definition : create->columns) {
      add_operands(create->id, definition, links);
    }
  } else if (const auto* alter = std::get_if<AlterTable>(&statement.body)) {
    add_links(*alter, links);
  } else if (const auto* unread = std::get_if<UnparsedStatement>(&statement.body);
             unread != nullptr && !unread->tables.empty()) {
    TokenStream in(statement.text, context);
    try {
      guess_links(in, unread->tables[0], links);
    } catch (const Error&) {
      return links;
    }
  }
  for (const auto& [from, to] : statement.renames()) {
    links.renames.push_back({{from}, {to}, true});
  }
  return links;
}

void follow_links(const LineageLinks& links, Lineage& lineage) {
  for (const Lineage::Link& link : links.renames) {
    lineage.add(link);
    lineage.complete_rename(link);
  }
  for (const Lineage::Link& link : links.copies) {
    lineage.add(link);
  }
}

void restore_links(const LineageLinks& links, Lineage& lineage) {
  for (const auto* some : {&links.renames, &links.copies}) {
    for (const Lineage::Link& link : *some) {
      lineage.restore(link);
    }
  }
}

}  // namespace binwake::ddl
