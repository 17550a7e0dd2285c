#include "commands/inspect/table_readers.h"

#include "source/binlog/logged_table.h"
#include "source/ddl/parser.h"
#include "source/stream/context.h"

namespace binwake::inspect {

TableReader::TableReader(const binlog::TableMap& logged, TablePtr table, Log& log)
    : map(logged),
      decoder(logged, std::move(table)),
      plan(*decoder.table(), debezium::every_column_of(*decoder.table()),
           {.readable = true, .omits_absent = true}, {}, log) {
  decoder.show_json_diffs();
}

void TableReaders::set_server_version(const std::string& version) {
  server_ = mysql::Server::of_version(version);
  server_.charset = "utf8mb4";
}

std::vector<TableId> TableReaders::follow(const binlog::Event& event,
                                          const binlog::QueryEvent& query) {
  if (query.text == "BEGIN" || query.text == "COMMIT") {
    return {};
  }
  const ddl::StatementContext session = stream::logged_statement_context(server_, event, query);
  ddl::Statement statement = ddl::parse_statement(query.effective_text(), session);
  temporaries_.follow(statement, session);
  if (const auto* rows = std::get_if<ddl::RowStatement>(&statement.body)) {
    return rows->tables;
  }
  if (const auto* truncate = std::get_if<ddl::TruncateTable>(&statement.body)) {
    return {truncate->id};
  }
  // With no server to ask, guess the character set of a database created before these files.
  for (const TableId& id : statement.defined_tables()) {
    if (!catalog_.has_database(id.database)) {
      catalog_.adopt_database(id.database, server_.charset);
      guessed_databases_.insert(id.database);
    }
  }
  catalog_.apply(statement, session);
  by_description_.clear();
  return statement.defined_tables();
}

const TableReader& TableReaders::map_table(std::string_view table_map) {
  const auto head = binlog::TableMapHead::parse(table_map);
  auto found = by_description_.find(head.description);
  if (found == by_description_.end()) {
    binlog::TableMap map = binlog::TableMap::parse(table_map, server_.is_mariadb);
    const auto reader = std::make_shared<TableReader>(map, define(map), log_);
    found = by_description_.emplace(head.description, reader).first;
  }
  return *(by_number_[head.number] = found->second);
}

TableReader& TableReaders::find(uint64_t number) {
  const auto found = by_number_.find(number);
  if (found == by_number_.end()) {
    throw Error("rows of table number {} come without their table map. Include the block before",
                number);
  }
  return *found->second;
}

TablePtr TableReaders::define(const binlog::TableMap& map) const {
  Table table = binlog::logged_table(map);
  if (const TablePtr known = catalog_.find(map.id)) {
    Table candidate = *known;
    if (guessed_databases_.contains(map.id.database) &&
        known->columns.size() == table.columns.size()) {
      for (size_t i = 0; i < table.columns.size(); ++i) {
        candidate.columns[i].charset = table.columns[i].charset;
      }
    }
    if (!binlog::find_mismatch(map, candidate)) {
      return std::make_shared<const Table>(std::move(candidate));
    }
  }
  // Without labels, an ENUM or a SET is shown as its number.
  for (Column& column : table.columns) {
    if ((column.type == ColumnType::kEnum || column.type == ColumnType::kSet) &&
        column.labels.empty()) {
      column.type = ColumnType::kBigInt;
      column.is_unsigned = true;
    }
  }
  return std::make_shared<const Table>(std::move(table));
}

}  // namespace binwake::inspect
