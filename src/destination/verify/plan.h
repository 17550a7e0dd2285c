#pragma once

#include <optional>
#include <string>
#include <vector>

#include "destination/verify/column_pair.h"
#include "model/naming.h"
#include "source/snapshot/chunk_key.h"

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
  // Set if both servers sort the rows by `key` in the same order.
  std::optional<PerSide<snapshot::ChunkKey>> order;

  static Plan make(const PerSide<mysql::Connection*>& connections, PerSide<Definition> tables,
                   const Naming& naming);

  [[nodiscard]] std::optional<size_t> find_column(Side side, std::string_view name) const;
};

}  // namespace binwake::verify
