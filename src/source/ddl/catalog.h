#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "model/change.h"
#include "model/history_record.h"
#include "source/ddl/lexer.h"
#include "source/ddl/statement.h"

namespace binwake::ddl {

// A change that removes a definition from the history, and gives no event.
SchemaChange history_only_drop(const TableId& id);

// The table definitions in force at one binlog position. A missing table either does not exist or
// is unknown; the catalog never holds a definition that may be out of date.
//
// The catalog gives each table and column a StableId. Ids follow DDL, both applied and replayed.
// Where there is no readable DDL, as in `adopt`, they follow the names. `clear` ends all ids.
class Catalog {
 public:
  struct Outcome {
    std::vector<SchemaChange> changes;
    // Tables that the statement changed in a way that could not be followed, and why.
    std::vector<TableId> lost_tables;
    std::string reason;
  };

  [[nodiscard]] TablePtr find(const TableId& id) const;
  [[nodiscard]] const std::map<TableId, TablePtr>& tables() const { return tables_; }
  [[nodiscard]] const std::set<TableId>& unknown_tables() const { return unknown_; }
  [[nodiscard]] const std::map<std::string, std::string>& database_charsets() const {
    return database_charsets_;
  }
  // Whether a table has this name, or has ever had it.
  [[nodiscard]] bool has_held(const TableId& id) const { return held_.contains(id); }
  // For a catalog that takes the place of an earlier one.
  void inherit_names(Catalog& earlier) { held_.merge(earlier.held_); }
  [[nodiscard]] bool has_database(const std::string& name) const;
  // Empty if unknown.
  [[nodiscard]] std::string database_charset(const std::string& name) const;

  Outcome apply(const Statement& statement, const StatementContext& context);
  // Applies a record of the schema history. Replaying a range of records twice does no harm.
  void replay(const HistoryRecord& record, StatementContext context);
  // Adds a definition that was learnt without DDL, and returns the change to record in the history.
  SchemaChange adopt(Table table);

  SchemaChange adopt_database(const std::string& name, const std::string& charset);

  // In a complete catalog, a missing table is known not to exist, as after a snapshot of all
  // tables.
  void set_complete(bool complete) { complete_ = complete; }
  // Forgets a table that may still exist. An id with no table name stands for a database's
  // character set.
  void mark_unknown(const TableId& id);
  void clear();

 private:
  class Applier;

  void apply(const TableChange& change);
  void replay_change(TableChange change, const std::string& ddl, const StatementContext& context);
  [[nodiscard]] TablePtr last_definition(const TableId& id) const;
  [[nodiscard]] TableChange with_indexes(TableChange change, const Statement& statement,
                                         StatementContext context) const;

  std::map<TableId, TablePtr> tables_;
  std::map<std::string, std::string> database_charsets_;
  // Tables that may exist although the catalog is otherwise complete.
  std::set<TableId> unknown_;
  // The last definitions of tables that have become unknown, kept only for their stable ids.
  std::map<TableId, TablePtr> forgotten_;
  std::set<TableId> held_;
  bool complete_ = false;
  // For an incomplete catalog: the databases that the binlog has shown to be empty, and the tables
  // that it has shown to be gone.
  std::set<std::string> complete_databases_;
  std::set<TableId> gone_;
};

}  // namespace binwake::ddl
