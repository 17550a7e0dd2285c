#include "destination/verify/definition.h"

#include <algorithm>

#include "base/text.h"
#include "model/type_names.h"
#include "net/mysql/connection.h"
#include "net/mysql/indexes.h"

namespace binwake::verify {
namespace {

// The columns of SHOW FULL COLUMNS.
enum ColumnCell : uint8_t { kName = 0, kType = 1, kCollation = 2, kNull = 3, kExtra = 6 };

// Reads the length and scale, or the labels, from the type's parentheses.
void read_sizes(std::string_view type, Column& column) {
  const size_t open = type.find('(');
  if (open == std::string::npos) {
    return;
  }
  const std::string_view inside = type.substr(open + 1, type.rfind(')') - open - 1);
  std::vector<std::string> items = split(inside, ',');
  if (column.type == ColumnType::kEnum) {
    // Only the number of labels is used, as an upper bound, so a comma in a label is harmless.
    column.labels = std::move(items);
    return;
  }
  items.resize(2);
  column.length = parse_number<int>(items[0]);
  column.scale = parse_number<int>(items[1]);
}

Field field_of(const std::vector<std::string>& row, bool is_on_mariadb) {
  const std::string extra = to_upper(row.at(kExtra));
  Field field{
      .column = {.name = row[kName]},
      .type = row[kType],
      .collation = row[kCollation],
      .is_generated = extra.find(" GENERATED") != std::string::npos,
      .is_set_on_update = extra.find("ON UPDATE") != std::string::npos,
      .is_on_mariadb = is_on_mariadb,
      .is_nullable = row[kNull] == "YES",
  };
  field.column.type_name = to_upper(field.type.substr(0, field.type.find_first_of("( ")));
  resolve_type(field.column);
  field.column.is_unsigned = field.type.find(" unsigned") != std::string::npos;
  read_sizes(field.type, field.column);
  if (has_charset(field.column.type)) {
    field.column.charset = field.collation.substr(0, field.collation.find('_'));
  }
  return field;
}

std::vector<UniqueKey> read_unique_keys(mysql::Connection& connection, const TableId& id) {
  std::vector<UniqueKey> keys;
  for (const mysql::UniqueIndex& index : mysql::read_unique_indexes(connection, id)) {
    UniqueKey& key = keys.emplace_back();
    for (const mysql::UniqueIndex::Part& part : index.parts) {
      if (part.is_descending) {
        key.descending_parts.push_back(key.columns.size());
      }
      key.columns.push_back(part.column);
      key.allows_null |= part.is_nullable;
    }
  }
  return keys;
}

}  // namespace

std::optional<Definition> Definition::read(mysql::Connection& connection, const TableId& id) {
  Definition definition{id};
  try {
    // SHOW silently omits columns that the user has no grant on, whereas SELECT * fails.
    connection.execute(fmt::format("SELECT * FROM {} LIMIT 0", id.to_sql()));
    for (const auto& row : connection.query("SHOW FULL COLUMNS FROM " + id.to_sql())) {
      definition.fields.push_back(field_of(row, connection.is_mariadb()));
    }
    definition.unique_keys = read_unique_keys(connection, id);
  } catch (const mysql::Refusal& refusal) {
    if (refusal.is_missing_table()) {
      return std::nullopt;
    }
    throw;
  }
  return definition;
}

const Field* Definition::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      fields, [&](const Field& field) { return same_column_name(field.column.name, name); });
  return found == fields.end() ? nullptr : &*found;
}

bool Definition::may_be_unique(std::string_view name) const {
  // A generated column or a functional key part may depend on any column.
  const auto involves = [&](const std::string& part) {
    const Field* field = find(part);
    return field == nullptr || field->is_generated || same_column_name(part, name);
  };
  return std::ranges::any_of(unique_keys, [&](const UniqueKey& key) {
    return std::ranges::any_of(key.columns, involves);
  });
}

Table Definition::table() const {
  Table table{id};
  for (const Field& field : fields) {
    table.columns.push_back(field.column);
  }
  return table;
}

}  // namespace binwake::verify
