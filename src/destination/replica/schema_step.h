#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/change.h"
#include "source/ddl/lexer.h"
#include "source/ddl/statement.h"

namespace binwake::replica {

// One DDL statement of the source, or the part of a statement that affects a single table.
struct SchemaStep {
  std::string database;
  std::string ddl;
  std::optional<TableChange> table_change;
  // The step describes an existing object, as in a snapshot. The source ran no such statement.
  bool is_description = false;

  // `file:pos`, as used in messages and --skip-ddl.
  std::string place;
  // An id of the statement that is stable across reads, and the step's number within the statement.
  std::string statement;
  size_t number = 0;
  int64_t epoch_micros = 0;
  // Null unless the step comes from the binlog.
  const StatementSession* session = nullptr;
  // See RecordedStatement.
  bool shows_timestamp_mode = false;

  [[nodiscard]] bool is_drop() const { return table_change && !table_change->table; }
};

// A step's statement, read under the session settings that the source had.
struct ParsedDdl {
  ddl::Statement statement;
  ddl::Dialect dialect;
  // The statement's table, under its names before and after.
  std::optional<TableId> from;
  std::optional<TableId> to;
  // The step changes nothing on the source, and only gives or withdraws a definition.
  bool only_describes = false;
  // The dialect's explicit_timestamp_defaults is known from the resulting definition.
  bool shows_timestamp_mode = false;

  // `server` gives the version and the flavor.
  static ParsedDdl of(const SchemaStep& step, const ddl::Dialect& server);

  // Null for another kind of statement.
  template <typename Body>
  [[nodiscard]] const Body* as() const {
    return std::get_if<Body>(&statement.body);
  }
};

// The tables whose pending rows must reach the target before the step. `tables` has the definitions
// before it.
std::vector<TableId> tables_changed_by(const SchemaStep& step, const ParsedDdl& parsed,
                                       const std::map<TableId, TablePtr>& tables);

}  // namespace binwake::replica
