#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "model/table.h"
#include "net/mysql/connection.h"

namespace binwake::verify {

enum Side : uint8_t { kSource, kTarget };

// Indexed by Side.
template <typename T>
using PerSide = std::array<T, 2>;

// A column as SHOW FULL COLUMNS describes it.
struct Field {
  Column column;
  // The full type, as in "decimal(8,2) unsigned".
  std::string type;
  std::string collation;
  bool is_generated = false;
  bool is_set_on_update = false;
  bool is_on_mariadb = false;
  bool is_nullable = true;
};

struct UniqueKey {
  // A functional key part has an empty name.
  std::vector<std::string> columns;
  // Indexes into `columns`.
  std::vector<size_t> descending_parts;
  bool allows_null = false;
};

struct Definition {
  TableId id;
  std::vector<Field> fields;
  // The primary key comes first.
  std::vector<UniqueKey> unique_keys;
  // For a target that is not MySQL: its reader converts each value back to the type of the source's
  // column, so a field needs only its name.
  bool has_source_types = false;

  // From a MySQL server. Absent if there is no such table. Throws mysql::Refusal unless the user
  // may read every column.
  static std::optional<Definition> read(mysql::Connection& connection, const TableId& id);

  [[nodiscard]] const Field* find(std::string_view name) const;
  // Whether a new value in the column could collide with another row.
  [[nodiscard]] bool may_be_unique(std::string_view name) const;
  [[nodiscard]] Table table() const;
};

}  // namespace binwake::verify
