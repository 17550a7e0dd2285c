#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "destination/mysql/session.h"

namespace binwake::replica {

// A table's definition on the target.
struct TargetTable {
  struct UniqueKey {
    // Indexes into the columns.
    std::vector<size_t> columns;
    // The key identifies a row: it has no nullable or functional part.
    bool identifies = true;
    bool has_prefix = false;
  };

  Table table;
  std::vector<bool> is_generated;
  // The primary key comes first.
  std::vector<UniqueKey> unique_keys;
  bool is_transactional = true;
  bool has_triggers = false;

  static std::optional<TargetTable> read(Session& session, const TableId& id);
};

// The cascades of the target's foreign keys. The source logs no rows for a cascade, so the target
// must run it.
struct ForeignKeys {
  struct Parent {
    bool cascades_deletes = false;
    // The columns whose change cascades.
    std::set<std::string> columns;
  };

  std::map<TableId, Parent> parents;
  // Only by the foreign keys that cascade.
  using Edges = std::map<TableId, std::set<TableId>>;
  Edges parents_by_child;
  Edges children_by_parent;
  // The tables on either side of any foreign key.
  std::set<TableId> linked;

  static ForeignKeys read(Session& session);
  static std::set<TableId> reached_from(const TableId& start, const Edges& edges);
};

}  // namespace binwake::replica
