#pragma once

#include <optional>
#include <string>
#include <vector>

#include "destination/verify/column_pair.h"
#include "model/naming.h"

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

  static Plan make(PerSide<Definition> tables, const Naming& naming);

  [[nodiscard]] std::optional<size_t> find_column(Side side, std::string_view name) const;
};

}  // namespace binwake::verify
