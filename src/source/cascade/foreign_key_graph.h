#pragma once

#include <string>
#include <vector>

#include "source/ddl/statement.h"
#include "source/stream/context.h"

namespace binwake::cascade {

using Action = ddl::Cascade::Action;

struct ForeignKey : ddl::Cascade {
  // For each of the key's columns: its place in Child::columns, and its collation if it has one.
  std::vector<size_t> places;
  std::vector<std::string> collations;
  // Otherwise it only cascades updates, into columns that nothing else depends on. The rows that it
  // has changed are then found on the server, by their new value.
  bool is_indexed = false;

  [[nodiscard]] Action action(bool is_delete) const { return is_delete ? on_delete : on_update; }
};

// A table that foreign keys change: a captured one, or one that passes cascades on to such a table.
struct Child {
  TableId id;
  bool is_captured = false;
  std::vector<ForeignKey> foreign_keys;
  // The columns that cascades involve. The first `key_count` identify a row, and the index holds
  // the first `indexed_count`. Without a key, the table's cascades cannot be followed.
  std::vector<Column> columns;
  size_t key_count = 0;
  size_t indexed_count = 0;
  // Differs wherever the table's entries in the index would.
  std::string signature;

  [[nodiscard]] bool is_indexed() const;
};

// The cascading foreign keys that lead to captured tables, as the server has them now.
struct ForeignKeyGraph {
  // Parents first, as far as cycles allow.
  std::vector<Child> children;
  // The parents whose own foreign keys this user may not see.
  std::vector<TableId> unreadable;
  // The server logs the rows of its cascades, as MySQL does from 9.6 on.
  bool is_logged = false;
  // The end of the log before and after the read. The graph has all DDL before the first, and may
  // have any before the second.
  FilePosition read_from;
  FilePosition read_at;

  // The server logs DDL before it lists the result, so name the tables of the latest as `changed`.
  static ForeignKeyGraph read(const stream::Context& context, mysql::Connection& connection,
                              const std::vector<TableId>& changed = {});
};

// The columns of the records' key and of the table's own, which together tell rows apart. Empty if
// the table has no unique key without NULL.
std::vector<size_t> identity_columns(const Selection& selection, const Table& table);

// Whether the two lists of column names have one in common.
bool overlap(const std::vector<std::string>& some, const std::vector<std::string>& others);

}  // namespace binwake::cascade
