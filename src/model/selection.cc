#include "model/selection.h"

#include <algorithm>

#include "base/text.h"

namespace binwake {
namespace {

std::string full_name(const Table& table, size_t column) {
  return table.id.to_string() + '.' + table.columns[column].name;
}

}  // namespace

bool NameFilter::admits(std::string_view name) const {
  return (include.empty() || matches_any(include, name)) && !matches_any(exclude, name);
}

bool is_system_database(std::string_view database) {
  const std::string name = to_lower(database);
  return name == "mysql" || name == "sys" || name == "information_schema" ||
         name == "performance_schema";
}

bool Selection::has_database(std::string_view database) const {
  return (system_databases || !is_system_database(database)) && databases.admits(database);
}

bool Selection::has_table(const TableId& id) const {
  return has_database(id.database) && tables.admits(id.to_string());
}

std::vector<size_t> Selection::value_columns_of(const Table& table) const {
  std::vector<size_t> chosen;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (columns.admits(full_name(table, i))) {
      chosen.push_back(i);
    }
  }
  return chosen;
}

std::vector<size_t> Selection::key_columns_of(const Table& table) const {
  std::vector<size_t> chosen;
  for (const Pattern& pattern : key_columns) {
    for (size_t i = 0; i < table.columns.size(); ++i) {
      if (pattern.matches(full_name(table, i)) && std::ranges::count(chosen, i) == 0) {
        chosen.push_back(i);
      }
    }
  }
  if (chosen.empty()) {
    for (const std::string& name : table.key) {
      if (const auto index = table.find_column(name)) {
        chosen.push_back(*index);
      }
    }
  }
  return chosen;
}

}  // namespace binwake
