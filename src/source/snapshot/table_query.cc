#include "source/snapshot/table_query.h"

#include <algorithm>

#include "base/text.h"
#include "net/mysql/connection.h"
#include "source/cascade/cascade_tracker.h"
#include "source/snapshot/chunk.h"
#include "source/snapshot/result_set_decoder.h"
#include "source/stream/unlogged_changes.h"

namespace binwake::snapshot {
namespace {

bool is_statement(const std::string& sql) {
  static const Pattern select(R"((?s)\s*(?:/\*.*?\*/\s*)*(SELECT|WITH)\b.*)");
  return select.matches(sql);
}

std::string without_quotes(std::string name) {
  std::erase_if(name, [](char c) { return c == '`' || c == '"'; });
  return name;
}

// The condition of `SELECT * FROM table WHERE condition`, which can be read in chunks.
std::optional<std::string> plain_filter(const std::string& statement, const TableId& id) {
  static const Pattern plain(R"((?s)\s*SELECT\s+\*\s+FROM\s+(\S+)(?:\s+WHERE\b(.*))?)");
  static const Pattern more(
      R"((?s).*\b(ORDER|GROUP|LIMIT|HAVING|WINDOW|UNION|EXCEPT|INTERSECT|FOR|LOCK|INTO)\b.*)");
  const auto parts = plain.groups(statement);
  if (!parts || without_quotes(parts->at(0)) != id.to_string() || more.matches(parts->at(1))) {
    return std::nullopt;
  }
  return parts->at(1);
}

// On lines of its own, in case it ends in a comment.
std::string enclosed(const std::string& sql) {
  return "(\n" + sql + "\n)";
}

std::string where(std::vector<std::string> terms, const std::string& filter) {
  for (std::string& term : terms) {
    term = '(' + term + ')';
  }
  if (!filter.empty()) {
    terms.push_back(enclosed(filter));
  }
  return terms.empty() ? "" : " WHERE " + join(terms, " AND ");
}

void add_missing(std::vector<size_t>& columns, const std::vector<size_t>& needed) {
  for (const size_t index : needed) {
    if (std::ranges::count(columns, index) == 0) {
      columns.push_back(index);
    }
  }
}

void prepare_statement(const stream::Context& context, mysql::Connection& connection,
                       TableQuery& query) {
  const Table& table = *query.table;
  const std::string derived = " FROM " + enclosed(query.statement) + " AS selected";
  for (const std::string& name : connection.column_names("SELECT *" + derived + " LIMIT 0")) {
    const std::optional<size_t> index = table.find_column(name);
    if (!index) {
      throw UnfitTable(
          "its SELECT gives {}, which is no column of the table. Name each as the table does",
          name);
    }
    query.columns.push_back(*index);
  }
  for (const size_t index : context.options.selection.key_columns_of(table)) {
    if (std::ranges::count(query.columns, index) == 0) {
      throw UnfitTable("its SELECT leaves out {}, which the records' key needs",
                       table.columns[index].name);
    }
  }
  if (std::ranges::any_of(query.columns,
                          [&](size_t index) { return is_printed_rounded(table.columns[index]); })) {
    query.statement = "SELECT " + select_list(table, query.columns) + derived;
  }
}

}  // namespace

std::shared_ptr<const TableQuery> TableQuery::prepare(const stream::Context& context,
                                                      mysql::Connection& connection,
                                                      const SnapshotJob& job, TablePtr table,
                                                      bool is_beside_stream,
                                                      const cascade::Child* child) {
  TableQuery query{std::move(table)};
  const Table& defined = *query.table;
  if (is_beside_stream) {
    query.cascades = Cascades::read(context, connection, defined.id);
  }
  const std::string restriction = restriction_of(context, job, defined.id);
  const std::optional<std::string> filter =
      is_statement(restriction) ? plain_filter(restriction, defined.id) : restriction;
  if (!filter) {
    query.statement = restriction;
    connection.execute("USE " + quote_name(defined.id.database));
    prepare_statement(context, connection, query);
    return std::make_shared<const TableQuery>(std::move(query));
  }
  query.filter = trim(*filter);
  query.key = ChunkKey::read(connection, defined);
  query.identity = query.key ? query.key->columns() : std::vector<size_t>();
  if (!job.surrogate_key.empty()) {
    query.key = ChunkKey::of_surrogate(connection, defined, job.surrogate_key);
    query.identity =
        query.identity.empty() ? context.options.selection.key_columns_of(defined) : query.identity;
  }
  // A replica repeats cascades on the rows that it has. With only some chunks, it would miss a row
  // whose key moves into them, and a cascade that passes through a row of a later chunk.
  if (query.key && context.options.snapshot.needs_exact_passes &&
      (query.cascades.ancestors().contains(defined.id) ||
       query.cascades.updates_any(defined, query.key->columns()))) {
    query.key.reset();
  }
  const Selection& selection = context.options.selection;
  const bool is_captured = selection.has_table(defined.id);
  query.has_hidden_key = query.key && std::ranges::any_of(query.key->columns(), [&](size_t index) {
                           return !is_captured || selection.is_confidential(defined, index);
                         });
  if (is_captured) {
    query.columns = selection.value_columns_of(defined);
    add_missing(query.columns, selection.key_columns_of(defined));
  }
  if (child != nullptr && child->key_count > 0) {
    query.child_columns = cascade::bind_columns(selection, *child, defined);
    query.child_signature = query.child_columns.empty() ? "" : child->signature;
    add_missing(query.columns, query.child_columns);
  }
  add_missing(query.columns, query.identity);
  if (query.columns.empty()) {
    query.columns = {0};
  }
  return std::make_shared<const TableQuery>(std::move(query));
}

std::string TableQuery::rows_sql(const KeyBound& lower, const KeyBound& upper) const {
  if (!statement.empty()) {
    return statement;
  }
  const std::string select =
      "SELECT " + select_list(*table, columns) + " FROM " + table->id.to_sql();
  if (!key || (lower.empty() && upper.empty())) {
    return select + where({}, filter);
  }
  return select + (filter.empty() ? key->index_hint() : "") +
         where(key->range(lower, upper), filter) + key->order_by();
}

std::string TableQuery::count_sql(const KeyBound& lower, const KeyBound& upper) const {
  const std::string select = "SELECT COUNT(*) FROM " + table->id.to_sql();
  return key ? select + where(key->range(lower, upper), filter) : select + where({}, filter);
}

std::string TableQuery::bound_sql(const KeyBound& lower, uint64_t rows) const {
  // With a filter, another index may well be the better one.
  const bool is_hinted = filter.empty() || key->order_by().empty();
  return fmt::format("SELECT {} FROM {}{}{}{} LIMIT 2 OFFSET {}", key->bound_list(),
                     table->id.to_sql(), is_hinted ? key->index_hint() : "",
                     where(key->bound_range(lower), filter), key->order_by(),
                     std::max(rows, key->chunk_rows_min()) - 1);
}

std::string TableQuery::last_key_sql() const {
  return fmt::format("SELECT {} FROM {}{}{} LIMIT 1", key->bound_list(), table->id.to_sql(),
                     where(key->bound_range({}), ""), key->order_by(true));
}

std::string restriction_of(const stream::Context& context, const SnapshotJob& job,
                           const TableId& id) {
  std::string sql;
  const auto condition = std::ranges::find_if(
      job.conditions, [&](const RowCondition& each) { return matches_table(each.tables, id); });
  if (condition != job.conditions.end()) {
    sql = condition->filter;
  } else if (job.kind == SnapshotKind::kInitial ||
             (job.is_follow_up && job.published_rows == JobRows::kAll)) {
    sql = stream::override_of(context.options.snapshot, id);
  }
  sql.erase(sql.find_last_not_of("; \t\r\n") + 1);
  // A condition may start with a subquery too.
  const bool is_enclosed_statement = condition == job.conditions.end() && sql.starts_with('(');
  return is_enclosed_statement ? "SELECT * FROM " + enclosed(sql) + " AS selected" : sql;
}

bool has_rows(const stream::Context& context, mysql::Connection& connection, const SnapshotJob& job,
              const TableId& id) {
  const std::string restriction = restriction_of(context, job, id);
  const std::string source = is_statement(restriction) ? enclosed(restriction) + " AS selected"
                                                       : id.to_sql() + where({}, restriction);
  try {
    connection.execute("USE " + quote_name(id.database));
    return !connection.query("SELECT 1 FROM " + source + " LIMIT 1").empty();
  } catch (const mysql::Refusal& refusal) {
    return !refusal.is_missing_table();
  }
}

bool matches_table(const std::string& pattern, const TableId& id) {
  if (without_quotes(pattern) == id.to_string()) {
    return true;
  }
  try {
    return Pattern(pattern).matches(id.to_string());
  } catch (const UsageError&) {
    return false;
  }
}

}  // namespace binwake::snapshot
