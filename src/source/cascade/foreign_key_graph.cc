#include "source/cascade/foreign_key_graph.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/digest.h"
#include "base/text.h"
#include "source/ddl/parser.h"
#include "source/stream/definitions.h"
#include "source/stream/unlogged_changes.h"

namespace binwake::cascade {
namespace {

struct Definition {
  Table table;
  std::vector<ddl::Cascade> cascades;
  bool is_needed = false;
};

// Whether a change that `own` makes to a table goes on through `next`, which refers to that table.
bool passes_on(const ddl::Cascade& own, const ddl::Cascade& next) {
  const bool changes_columns = own.on_delete == Action::kSetNull || own.on_update != Action::kNone;
  return (own.on_delete == Action::kCascade && next.on_delete != Action::kNone) ||
         (changes_columns && next.on_update != Action::kNone &&
          overlap(own.columns, next.parent_columns));
}

std::string describe_for_signature(const Column& column) {
  return fmt::format("{} {} {} {} {} {} {};", fold_name(column.name), static_cast<int>(column.type),
                     column.length.value_or(-1), column.scale.value_or(-1), column.is_unsigned,
                     column.charset, join(column.labels, ","));
}

// pt-online-schema-change points the children at its working copy for a while.
std::string lasting_name(const TableId& id) {
  if (!stream::is_working_copy(id)) {
    return id.to_sql();
  }
  const size_t first = std::min(id.name.find_first_not_of('_'), id.name.rfind('_'));
  return TableId{id.database, id.name.substr(first, id.name.rfind('_') - first)}.to_sql();
}

std::string signature_of(const Child& child) {
  std::string text = fmt::format("{} {};", child.key_count, child.indexed_count);
  for (const Column& column : child.columns) {
    text += describe_for_signature(column);
  }
  for (const ForeignKey& key : child.foreign_keys) {
    text += lasting_name(key.parent) + fold_name(join(key.parent_columns, ",")) + ' ';
    text += fmt::format("{} {} {} {} {};", fold_name(join(key.columns, ",")),
                        join(key.collations, ","), static_cast<int>(key.on_delete),
                        static_cast<int>(key.on_update), key.is_indexed);
  }
  return sha256(text);
}

size_t add_column(Child& child, const Column& column) {
  const auto found = std::ranges::find(child.columns, column.name, &Column::name);
  const auto place = static_cast<size_t>(found - child.columns.begin());
  if (found == child.columns.end()) {
    child.columns.push_back(column);
  }
  return place;
}

class GraphReader {
 public:
  GraphReader(const stream::Context& context, mysql::Connection& connection)
      : context_(context), connection_(connection) {}

  ForeignKeyGraph run(const std::vector<TableId>& changed) {
    std::set<TableId> ids(changed.begin(), changed.end());
    for (const auto& row :
         connection_.query("SELECT DISTINCT table_schema, table_name FROM "
                           "information_schema.key_column_usage WHERE referenced_table_name IS NOT "
                           "NULL")) {
      ids.insert(context_.server.folds_table_names
                     ? TableId{fold_name(row.at(0)), fold_name(row.at(1))}
                     : TableId{row.at(0), row.at(1)});
    }
    for (const TableId& id : ids) {
      if (context_.options.selection.has_table(id) && !stream::is_working_copy(id)) {
        need(id);
      }
    }
    for (const TableId& id : order_) {
      graph_.children.push_back(plan(definitions_.at(id)));
    }
    return std::move(graph_);
  }

 private:
  Definition& find(const TableId& id) {
    const auto [entry, is_new] = definitions_.try_emplace(id);
    if (!is_new) {
      return entry->second;
    }
    std::string sql;
    try {
      sql = connection_.query("SHOW CREATE TABLE " + id.to_sql()).at(0).at(1);
    } catch (const mysql::Refusal& refusal) {
      if (!refusal.is_missing_table()) {
        graph_.unreadable.push_back(id);
      }
      return entry->second;
    }
    const ddl::Statement parsed =
        ddl::parse_statement(sql, context_.statement_context(id.database));
    const auto* create = std::get_if<ddl::CreateTable>(&parsed.body);
    if (create == nullptr) {
      graph_.unreadable.push_back(id);
    } else if (!create->elements.cascades.empty()) {
      entry->second = {stream::parse_create_table(context_, id, sql), create->elements.cascades};
    }
    return entry->second;
  }

  void need(const TableId& id) {
    Definition& child = find(id);
    if (child.cascades.empty() || std::exchange(child.is_needed, true)) {
      return;
    }
    for (const ddl::Cascade& next : child.cascades) {
      const bool is_captured = context_.options.selection.has_table(next.parent) &&
                               !stream::is_working_copy(next.parent);
      const std::vector<ddl::Cascade>& own = find(next.parent).cascades;
      if (is_captured ||
          std::ranges::any_of(own, [&](const auto& each) { return passes_on(each, next); })) {
        need(next.parent);
      }
    }
    order_.push_back(id);
  }

  [[nodiscard]] std::vector<std::string> referenced_columns(const TableId& id) const {
    std::vector<std::string> names;
    for (const TableId& other : order_) {
      for (const ddl::Cascade& cascade : definitions_.at(other).cascades) {
        if (cascade.parent == id) {
          std::ranges::copy(cascade.parent_columns, std::back_inserter(names));
        }
      }
    }
    std::ranges::sort(names);
    return names;
  }

  std::map<std::string, std::string> read_collations(const TableId& id) {
    std::map<std::string, std::string> collations;
    for (const auto& row : connection_.query(
             fmt::format("SELECT column_name, collation_name FROM information_schema.columns WHERE "
                         "table_schema = {} AND table_name = {}",
                         quote_string(id.database), quote_string(id.name)))) {
      collations[fold_name(row.at(0))] = row.at(1);
    }
    return collations;
  }

  void add_keys(Child& child, const Table& table, bool are_indexed) {
    for (ForeignKey& key : child.foreign_keys) {
      for (const std::string& name :
           key.is_indexed == are_indexed ? key.columns : std::vector<std::string>()) {
        const Column& column = table.columns.at(table.find_column(name).value());
        const bool is_text =
            column.type == ColumnType::kChar || column.type == ColumnType::kVarChar;
        key.places.push_back(add_column(child, column));
        key.collations.push_back(is_text ? read_collations(table.id)[fold_name(name)] : "");
      }
    }
  }

  Child plan(const Definition& definition) {
    const Table& table = definition.table;
    Child child{table.id, context_.options.selection.has_table(table.id)};
    const std::vector<std::string> referenced = referenced_columns(table.id);
    std::vector<std::string> tracked = referenced;
    for (const size_t index : identity_columns(context_.options.selection, table)) {
      add_column(child, table.columns[index]);
      tracked.push_back(table.columns[index].name);
    }
    child.key_count = child.columns.size();

    for (const ddl::Cascade& cascade : definition.cascades) {
      const bool shares_columns = std::ranges::any_of(definition.cascades, [&](const auto& other) {
        return &other != &cascade && overlap(other.columns, cascade.columns);
      });
      ForeignKey key{cascade};
      key.is_indexed = cascade.on_delete != Action::kNone ||
                       cascade.on_update == Action::kSetNull || shares_columns ||
                       overlap(cascade.columns, tracked);
      if (key.is_indexed || child.is_captured) {
        child.foreign_keys.push_back(std::move(key));
      }
    }
    // The server lists them by their names, which a migration may change.
    std::ranges::stable_sort(child.foreign_keys, {}, &ForeignKey::columns);

    add_keys(child, table, true);
    for (const std::string& name : child.is_indexed() ? referenced : std::vector<std::string>()) {
      if (const auto index = table.find_column(name)) {
        add_column(child, table.columns[*index]);
      }
    }
    child.indexed_count = child.columns.size();
    add_keys(child, table, false);
    child.signature = signature_of(child);
    return child;
  }

  const stream::Context& context_;
  mysql::Connection& connection_;
  std::map<TableId, Definition> definitions_;
  std::vector<TableId> order_;
  ForeignKeyGraph graph_;
};

}  // namespace

bool Child::is_indexed() const {
  return std::ranges::any_of(foreign_keys, &ForeignKey::is_indexed);
}

ForeignKeyGraph ForeignKeyGraph::read(const stream::Context& context, mysql::Connection& connection,
                                      const std::vector<TableId>& changed) {
  const FilePosition start = mysql::read_end_of_log(connection, context.server, false).in_log;
  ForeignKeyGraph graph = GraphReader(context, connection).run(changed);
  graph.read_from = start;
  const auto native = connection.query("SHOW GLOBAL VARIABLES LIKE 'innodb_native_foreign_keys'");
  constexpr uint32_t kLoggedSince = 90600;
  graph.is_logged = !context.server.is_mariadb && context.server.version_number >= kLoggedSince &&
                    (native.empty() || native[0].at(1) == "OFF");
  graph.read_at = mysql::read_end_of_log(connection, context.server, false).in_log;
  return graph;
}

std::vector<size_t> identity_columns(const Selection& selection, const Table& table) {
  std::vector<size_t> columns;
  for (const std::string& name : table.key) {
    const std::optional<size_t> index = table.find_column(name);
    if (!index || table.columns[*index].nullable) {
      return {};
    }
    columns.push_back(*index);
  }
  if (!columns.empty() && selection.has_table(table.id)) {
    for (const size_t index : selection.key_columns_of(table)) {
      if (std::ranges::count(columns, index) == 0) {
        columns.push_back(index);
      }
    }
  }
  return columns;
}

bool overlap(const std::vector<std::string>& some, const std::vector<std::string>& others) {
  return std::ranges::find_first_of(some, others, same_column_name) != some.end();
}

}  // namespace binwake::cascade
