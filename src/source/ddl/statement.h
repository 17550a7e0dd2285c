#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/table.h"

namespace binwake::ddl {

// The character set name that stands for the database's default.
constexpr std::string_view kDefaultCharset = "default";

struct KeyDefinition {
  bool primary = false;
  std::vector<std::string> columns;
  // Written as an attribute of its column.
  bool in_column = false;
};

struct ColumnDefinition {
  // The character set is empty if the table's default applies.
  Column column;
  // The DDL says NULL or NOT NULL explicitly.
  bool states_nullability = false;
  // The indexes of the labels that were given as bytes, which are in the column's character set.
  std::vector<size_t> raw_labels;
  // The names in the expression of a generated column or of a default. Some are columns.
  std::vector<std::string> operands;
  // The server has printed the statement, so a `?` in a label may stand for another character.
  bool is_printed = false;
  bool first = false;
  std::optional<std::string> after;
};

// A foreign key that changes its table's rows when the parent's change.
struct Cascade {
  enum class Action : uint8_t { kNone, kCascade, kSetNull };

  TableId parent;
  // The child's columns.
  std::vector<std::string> columns;
  // Empty where the statement leaves them to the parent's primary key.
  std::vector<std::string> parent_columns;
  Action on_delete = Action::kNone;
  Action on_update = Action::kNone;

  bool operator==(const Cascade&) const = default;
};

// What CREATE TABLE and ALTER TABLE can both say.
struct TableElements {
  std::vector<KeyDefinition> keys;
  // In the statement's order. An index has no name if the server is to choose it.
  std::vector<Index> indexes;
  // The index that the server adds for each foreign key, unless another starts with its columns.
  std::vector<Index> foreign_key_indexes;
  // MariaDB's periods. Each has its end column and then its start column, as they appear in a key.
  std::map<std::string, std::vector<std::string>> periods;
  std::optional<std::string> charset;
  std::optional<std::string> comment;
  // The other table options, such as ENGINE, with names and values in capitals.
  std::map<std::string, std::string> options;
  std::vector<Cascade> cascades;
};

struct CreateTable {
  TableId id;
  bool if_not_exists = false;
  std::optional<TableId> like;
  bool has_select = false;
  // CREATE TABLE ... SELECT, logged with its columns spelled out and its rows behind it.
  bool brings_rows = false;
  std::vector<ColumnDefinition> columns;
  TableElements elements;
};

// ADD, CHANGE, MODIFY or RENAME COLUMN.
struct ColumnEdit {
  // Absent for ADD.
  std::optional<std::string> old_name;
  ColumnDefinition definition;
  // RENAME COLUMN: only the definition's name counts.
  bool name_only = false;
  // IF EXISTS, or IF NOT EXISTS.
  bool conditional = false;
};

struct DefaultEdit {
  std::string column;
  bool has_default = false;
  std::optional<std::string> text;
  bool if_exists = false;
};

struct DropColumn {
  std::string name;
  bool if_exists = false;
};

struct DropIndex {
  std::string name;
  // DROP INDEX IF EXISTS, or DROP CONSTRAINT, which may name a check or a foreign key.
  bool may_be_absent = false;
};

// Also stands for CREATE INDEX and DROP INDEX.
struct AlterTable {
  // The clauses that add or remove rows.
  enum class RowMove : uint8_t {
    kNone,
    kDropPartition,
    kTruncatePartition,
    kExchangePartition,
    kPartitionToTable,
    kTableToPartition,
    kImportTablespace,
  };

  TableId id;
  std::vector<ColumnEdit> edits;
  std::vector<DefaultEdit> defaults;
  // SET VISIBLE and SET INVISIBLE: the column, and whether it is invisible then.
  std::vector<std::pair<std::string, bool>> visibilities;
  std::vector<DropColumn> drops;
  TableElements elements;
  bool if_exists = false;
  bool drops_primary_key = false;
  std::vector<DropIndex> index_drops;
  // The old name and the new one.
  std::vector<std::pair<std::string, std::string>> index_renames;
  std::optional<std::string> convert_to;
  std::optional<TableId> new_id;
  // Also set for DROP CONSTRAINT, which may name one.
  bool drops_foreign_key = false;
  RowMove row_move = RowMove::kNone;
  // Tables whose rows the statement moves or removes without row events.
  std::vector<TableId> loses_rows;
  bool is_index_statement = false;
  // The table whose rows trade places with those of a partition.
  std::optional<TableId> exchanges_with;

  // Whether the statement changes only what rows and records do not show, such as a plain index.
  [[nodiscard]] bool keeps_definition() const {
    return edits.empty() && visibilities.empty() && defaults.empty() && drops.empty() &&
           elements.keys.empty() && !elements.charset && !drops_primary_key && !convert_to &&
           !new_id;
  }

  // The name that an existing column has after this statement. Absent if the column is dropped.
  [[nodiscard]] std::optional<std::string> new_name_of(const std::string& column) const;
};

struct RenameTables {
  struct Pair {
    TableId from;
    TableId to;
    // A statement that renames this pair alone.
    std::string text;
  };
  std::vector<Pair> pairs;
  bool if_exists = false;
};

struct DropTables {
  std::vector<TableId> ids;
  bool if_exists = false;
};

struct TruncateTable {
  TableId id;
};

struct DatabaseStatement {
  enum class Verb : uint8_t { kCreate, kAlter, kDrop, kUse };

  Verb verb = Verb::kUse;
  std::string name;
  bool if_not_exists = false;
  std::optional<std::string> charset;
};

// DML that was logged as a statement, so the binlog does not have its rows.
struct RowStatement {
  // Every table that the statement may change. Empty if unknown.
  std::vector<TableId> tables;
  // DELETE FROM one table, and nothing more.
  bool empties_table = false;
};

// Changes no table.
struct OtherStatement {
  // Debezium keeps accounts, routines, views and table maintenance out of its events.
  bool published = true;
};

// A statement that may change these tables, and that the parser does not understand.
struct UnparsedStatement {
  std::vector<TableId> tables;
  std::string reason;
  // CREATE TABLE ... SELECT, logged as a statement.
  bool adds_rows = false;
};

struct Statement {
  std::variant<OtherStatement, CreateTable, AlterTable, RenameTables, DropTables, TruncateTable,
               DatabaseStatement, RowStatement, UnparsedStatement>
      body;
  // Without the comments around it.
  std::string text;
  // Temporary tables do not appear in `body`.
  std::vector<TableId> temporary_tables_made;
  std::vector<TableId> temporary_tables_dropped;

  // The old and the new name of each table that a RENAME TABLE or an ALTER TABLE renames, in order.
  [[nodiscard]] std::vector<std::pair<TableId, TableId>> renames() const;
  // The tables whose definitions the statement may change.
  [[nodiscard]] std::vector<TableId> defined_tables() const;
};

}  // namespace binwake::ddl
