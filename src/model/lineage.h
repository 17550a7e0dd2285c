#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <vector>

#include "model/table.h"

namespace binwake {

// Column lineage: a graph of the columns that have received another column's values through a
// rename, a copy or a generated column. A column rule also applies to every column derived from its
// own. Links are never removed, so they hold at every binlog position. Owned by one run's thread.
class Lineage {
 public:
  // If both ids lack a column name, each column of one table links to its namesake in the other.
  struct Link {
    ColumnId from;
    ColumnId to;
    // False for a copy, which leaves the source column in place.
    bool is_rename = false;

    auto operator<=>(const Link&) const = default;
  };

  // Adds a link that the history already holds.
  void restore(const Link& link);
  void add(const Link& link);
  // The links that were added since the last call.
  std::vector<Link> take_unsaved();

  // Until the stream passes a rename, a rule for the new name also covers the old one.
  void expect_rename(const Link& rename);
  void complete_rename(const Link& rename);
  [[nodiscard]] bool expects_renames() const { return !renames_ahead_.empty(); }

  // The column itself, and then every column whose values it may hold, under all of their later
  // names too. An id with no column's name stands for its table, and gives that table's sources.
  [[nodiscard]] std::vector<ColumnId> origins_of(const ColumnId& column) const;
  [[nodiscard]] bool was_renamed(const ColumnId& column) const;
  // Increases whenever a result of origins_of may have changed.
  [[nodiscard]] uint64_t revision() const { return revision_; }

 private:
  void insert(const Link& link);
  [[nodiscard]] std::vector<ColumnId> sources_of(const ColumnId& column) const;
  [[nodiscard]] std::vector<ColumnId> later_names_of(const ColumnId& column) const;

  std::map<ColumnId, std::set<ColumnId>> sources_;
  std::map<ColumnId, std::set<ColumnId>> later_names_;
  // From the old name to the new one.
  std::multimap<ColumnId, ColumnId> renames_ahead_;
  std::vector<Link> unsaved_;
  uint64_t revision_ = 0;
};

// The tables that an online schema change tool would be altering, if `id` were its shadow table.
// The tools are gh-ost, pt-online-schema-change, Spirit, LHM and Meta's OnlineSchemaChange.
std::vector<TableId> tables_shadowed_by(const TableId& id);

}  // namespace binwake
