#pragma once

#include <optional>
#include <string>
#include <vector>

#include "source/ddl/statement.h"
#include "source/stream/context.h"

namespace binwake::stream {

// Queries for the server's current databases and tables.

struct ListedDatabase {
  std::string name;
  std::string charset;
  std::string collation;
};

struct ListedTable {
  TableId id;
  std::string engine;
  uint64_t estimated_rows = 0;
};

// Sorted by name. System databases are left out unless they are captured.
std::vector<ListedDatabase> list_databases(const Context& context, mysql::Connection& connection);
std::vector<ListedTable> list_tables(const Context& context, mysql::Connection& connection,
                                     bool with_estimates);

std::vector<TableId> list_captured_tables(const Context& context, mysql::Connection& connection);

struct StorageEngine {
  // Empty for a view.
  std::string name;
  bool has_transactions = false;
};

// Absent if this user sees no such table or view.
std::optional<StorageEngine> read_engine(mysql::Connection& connection, const TableId& id);

// Absent if there is no such table, or if the table is neither captured nor readable.
std::optional<std::string> read_create_table(const Context& context, mysql::Connection& connection,
                                             const TableId& id);
// Throws if the statement cannot be read.
Table parse_create_table(const Context& context, const TableId& id, const std::string& statement);

// MariaDB only: the position up to which a new read view shows all transactions.
FilePosition read_committed_position(mysql::Connection& connection);

// Under CascadeOptions::Mode::kWarn, warns once if a captured table's DDL has a cascade.
void warn_of_cascades(const Context& context, const ddl::Statement& statement);

}  // namespace binwake::stream
