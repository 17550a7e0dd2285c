#pragma once

#include <map>
#include <set>
#include <string>

#include "encode/debezium/table_plan.h"
#include "model/column_notes.h"

namespace binwake::reconcile {

// Registry of how the tables' key columns have been spelled, by the history and the DDL since. It
// tells whether a row may be in its topic under another key than today's, with the same fields.
class KeySpellings {
 public:
  // The selection has to outlive it.
  explicit KeySpellings(const Selection& selection) : selection_(selection) {}

  void restore(const ColumnNote& note);
  void add(const Table& table);

  // The type of a key column has changed.
  [[nodiscard]] bool differ_by_ddl(const TableId& id) const { return redefined_.contains(id); }
  // A handling mode has changed, or the key is or was hashed. No note has the salt.
  [[nodiscard]] bool may_differ_by_settings(const debezium::TablePlan& plan) const;

 private:
  const Selection& selection_;
  // The first of each key column.
  std::map<ColumnId, std::string> spellings_;
  std::set<TableId> redefined_;
  // The expressions of all column rules so far.
  std::set<std::string> hidden_;
};

}  // namespace binwake::reconcile
