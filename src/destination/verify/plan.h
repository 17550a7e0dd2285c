#pragma once

#include <optional>
#include <string>
#include <vector>

#include "destination/replica/masks.h"
#include "destination/verify/column_pair.h"

namespace binwake::verify {

// How one table is compared with its copy.
struct Plan {
  PerSide<Definition> tables;
  std::vector<ColumnPair> columns;
  // The source's columns that the target lacks.
  std::vector<std::string> missing_columns;
  // The target's extra columns, each paired with itself. A repair keeps their values.
  std::vector<ColumnPair> kept_columns;
  // Indexes into `columns`. Empty unless the same columns are unique on both sides.
  std::vector<size_t> key;
  // There is a key, with the same column order, directions and collations on both sides.
  bool sorts_alike = false;

  // A column counts as masked if the spec or the replica's own record says so. Throws
  // UnreadableTable if the replica has hashed one, and the spec has no salt.
  static Plan make(PerSide<Definition> tables, const replica::Spec& spec,
                   const replica::MaskedColumns& recorded = {});

  // Then binwake has to read the rows, since the salt is not for a server to see.
  [[nodiscard]] bool has_hashed_column() const;

  [[nodiscard]] std::optional<size_t> find_column(Side side, std::string_view name) const;
};

}  // namespace binwake::verify
