#include <algorithm>

#include "base/text.h"
#include "destination/mysql/mysql_target.h"
#include "destination/verify/reader.h"

namespace binwake::replica {
namespace {

using verify::kTarget;

// Strict, so that the script fails on a value that the target would truncate.
constexpr std::string_view kStrictMode =
    "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES,STRICT_ALL_TABLES';\n";
constexpr std::string_view kLenientMode =
    "SET sql_mode = 'NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES';\n";
// With foreign key checks on, a DELETE could cascade to correct rows.
constexpr std::string_view kSession =
    "SET NAMES utf8mb4, time_zone = '+00:00', foreign_key_checks = 0;\n";

// Strict mode rejects the empty string that an ENUM stores for an invalid value.
std::string in_mode_for(const verify::Assignments& assignments, const std::string& statement) {
  const bool has_empty_enum = std::ranges::any_of(assignments, [](const verify::Assignment& each) {
    return each.column->field(kTarget).column.type == ColumnType::kEnum && *each.cell == "";
  });
  return has_empty_enum ? fmt::format("{}{}{}", kLenientMode, statement, kStrictMode) : statement;
}

std::string write_insert(const verify::Plan& plan, const verify::Assignments& assignments) {
  std::vector<std::string> names;
  std::vector<std::string> values;
  for (const auto& [column, cell] : assignments) {
    names.push_back(column->name(kTarget));
    values.push_back(column->literal(kTarget, *cell));
  }
  return in_mode_for(assignments, fmt::format("INSERT INTO {} ({}) VALUES ({});\n",
                                              plan.tables[kTarget].id.to_sql(), join(names, ", "),
                                              join(values, ", ")));
}

std::string write_update(const verify::Plan& plan, const verify::Assignments& assignments,
                         const verify::RowId& id) {
  std::vector<std::string> items;
  items.reserve(assignments.size());
  for (const auto& [column, cell] : assignments) {
    items.push_back(column->name(kTarget) + " = " + column->literal(kTarget, *cell));
  }
  return in_mode_for(assignments,
                     fmt::format("UPDATE {} SET {} WHERE {};\n", plan.tables[kTarget].id.to_sql(),
                                 join(items, ", "), verify::key_condition(plan, kTarget, id)));
}

std::string write_delete(const verify::Plan& plan, const verify::RowId& id,
                         std::span<const verify::Cell> cells, uint64_t copies) {
  const std::string table = plan.tables[kTarget].id.to_sql();
  if (!plan.key.empty()) {
    return fmt::format("DELETE FROM {} WHERE {};\n", table,
                       verify::key_condition(plan, kTarget, id));
  }
  std::vector<std::string> terms;
  terms.reserve(plan.columns.size());
  for (size_t i = 0; i < plan.columns.size(); ++i) {
    terms.push_back(plan.columns[i].is_exactly(kTarget, cells[i]));
  }
  return fmt::format("DELETE FROM {} WHERE {} LIMIT {};\n", table,
                     terms.empty() ? "TRUE" : join(terms, " AND "), copies);
}

}  // namespace

verify::RepairDialect MysqlTarget::repair_dialect() const {
  return {.begin = fmt::format("{}{}START TRANSACTION;\n", kSession, kStrictMode),
          .commit = "COMMIT;\n",
          .insert = write_insert,
          .update = write_update,
          .remove = write_delete};
}

}  // namespace binwake::replica
