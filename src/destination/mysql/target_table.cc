#include "destination/mysql/target_table.h"

#include "base/unicode.h"
#include "net/mysql/indexes.h"
#include "source/ddl/catalog.h"
#include "source/ddl/parser.h"

namespace binwake::replica {
namespace {

Table parse_definition(const mysql::Server& server, const TableId& id, const std::string& sql) {
  const ddl::StatementContext context{
      .database = id.database,
      .dialect = {.server_version = server.version_number, .is_mariadb = server.is_mariadb}};
  ddl::Catalog scratch;
  scratch.adopt_database(id.database, "ascii");
  const auto outcome = scratch.apply(ddl::parse_statement(valid_utf8(sql), context), context);
  if (scratch.tables().empty()) {
    throw DeliveryError("cannot read the definition of {} on the target: {}. It has to be a table",
                        id.to_string(), outcome.reason.empty() ? "it is a view" : outcome.reason);
  }
  Table table = *scratch.tables().begin()->second;
  table.id = id;
  return table;
}

std::vector<TargetTable::UniqueKey> read_unique_keys(Session& session, const Table& table) {
  const Rows rows = session.query("SHOW INDEX FROM " + table.id.to_sql());
  std::vector<TargetTable::UniqueKey> keys;
  for (const auto& index : mysql::parse_unique_indexes(rows, session.server().is_mariadb)) {
    TargetTable::UniqueKey& key = keys.emplace_back();
    for (const mysql::UniqueIndex::Part& part : index.parts) {
      const std::optional<size_t> column = table.find_column(part.column);
      key.identifies = key.identifies && column && !part.is_nullable;
      key.has_prefix = key.has_prefix || !part.prefix.empty();
      if (column) {
        key.columns.push_back(*column);
      }
    }
  }
  return keys;
}

}  // namespace

std::optional<TargetTable> TargetTable::read(Session& session, const TableId& id) {
  constexpr size_t kExtra = 5;
  const std::optional<std::string> sql = session.show_create(id);
  if (!sql) {
    return std::nullopt;
  }
  TargetTable target{parse_definition(session.server(), id, *sql)};
  target.is_generated.resize(target.table.columns.size());
  for (const auto& row : session.query("SHOW COLUMNS FROM " + id.to_sql())) {
    if (const auto column = target.table.find_column(row.at(0))) {
      // DEFAULT_GENERATED is an ordinary column.
      target.is_generated[*column] = row.at(kExtra).find(" GENERATED") != std::string::npos;
    }
  }
  target.unique_keys = read_unique_keys(session, target.table);

  const std::string database = quote_string(id.database);
  const std::string name = quote_string(id.name);
  target.is_transactional =
      !session
           .query(fmt::format(
               "SELECT 1 FROM information_schema.tables JOIN information_schema.engines "
               "USING (engine) WHERE table_schema = {} AND table_name = {} AND transactions = "
               "'YES'",
               database, name))
           .empty();
  target.has_triggers =
      !session
           .query(fmt::format("SELECT 1 FROM information_schema.triggers "
                              "WHERE event_object_schema = {} AND event_object_table = {}",
                              database, name))
           .empty();
  return target;
}

ForeignKeys ForeignKeys::read(Session& session) {
  const auto acts = [](const std::string& rule) { return rule == "CASCADE" || rule == "SET NULL"; };
  ForeignKeys keys;
  for (const auto& row : session.query(
           "SELECT constraint_schema, table_name, constraint_name, unique_constraint_schema, "
           "referenced_table_name, delete_rule, update_rule "
           "FROM information_schema.referential_constraints")) {
    const TableId child{row.at(0), row.at(1)};
    const TableId parent{row.at(3), row.at(4)};
    keys.linked.insert({child, parent});
    if (acts(row.at(5)) || acts(row.at(6))) {
      keys.parents_by_child[child].insert(parent);
      keys.children_by_parent[parent].insert(child);
    }
    if (acts(row.at(5))) {
      keys.parents[parent].cascades_deletes = true;
    }
    if (!acts(row.at(6))) {
      continue;
    }
    for (const auto& column : session.query(fmt::format(
             "SELECT referenced_column_name FROM information_schema.key_column_usage "
             "WHERE table_schema = {} AND table_name = {} AND constraint_name = {} "
             "AND referenced_column_name IS NOT NULL",
             quote_string(child.database), quote_string(child.name), quote_string(row[2])))) {
      keys.parents[parent].columns.insert(fold_name(column.at(0)));
    }
  }
  return keys;
}

std::set<TableId> ForeignKeys::reached_from(const TableId& start, const Edges& edges) {
  std::set<TableId> reached;
  for (std::vector<TableId> unvisited{start}; !unvisited.empty();) {
    const auto next = edges.find(unvisited.back());
    unvisited.pop_back();
    for (const TableId& id : next == edges.end() ? std::set<TableId>() : next->second) {
      if (reached.insert(id).second) {
        unvisited.push_back(id);
      }
    }
  }
  return reached;
}

}  // namespace binwake::replica
