#include "destination/replica/spec.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"

namespace binwake::replica {
namespace {

// In the order of the enum.
constexpr auto kRiskNames = std::to_array<std::string_view>(
    {"null-as-default", "zero-dates", "early-years", "booleans", "rounded-numbers", "lossy-times",
     "triggers", "no-transactions", "added-columns", "missed-changes", "new-snapshot",
     "partial-snapshot", "cascades", "unknown-columns", "same-server"});
static_assert(kRiskNames.size() == static_cast<size_t>(Risk::kSameServer) + 1);

}  // namespace

std::optional<Risk> risk_named(std::string_view name) {
  const auto index = static_cast<size_t>(std::ranges::find(kRiskNames, name) - kRiskNames.begin());
  return index < kRiskNames.size() ? std::optional(static_cast<Risk>(index)) : std::nullopt;
}

std::string risk_names() {
  return join(std::vector<std::string>(kRiskNames.begin(), kRiskNames.end()), ", ");
}

void report_risk(const Spec& spec, Log& log, Risk risk, std::string_view text) {
  if (!spec.accepted_risks.contains(risk)) {
    throw DeliveryError("{}. To continue although the target may then differ, give --accept {}",
                        text, kRiskNames.at(static_cast<size_t>(risk)));
  }
  log.warn_once("{}", text);
}

void check_skipped_columns(const Spec& spec, std::span<const TableId> ids,
                           std::span<const TablePtr> definitions, Log& log) {
  for (const Naming::ColumnRule& rule : spec.naming.columns) {
    const auto table = std::ranges::find(definitions, rule.table, &Table::id);
    const bool may_exist = table == definitions.end()
                               ? std::ranges::count(ids, rule.table) > 0
                               : (*table)->find_column(rule.column).has_value();
    if (!rule.target && !may_exist) {
      report_risk(spec, log, Risk::kUnknownColumns,
                  fmt::format("the column {} is to be left out, but no table of this apply has it "
                              "yet. Correct the name, unless the column is still to come",
                              ColumnId{rule.table, rule.column}.to_string()));
    }
  }
}

bool Spec::has_database(const std::string& database) const {
  return database != state_database && selection.has_database(database);
}

bool Spec::has_table(const TableId& id) const {
  return id.database != state_database && selection.has_table(id) &&
         only_tables.admits(id.to_string());
}

std::string Spec::column_of(const Table& table, const std::string& column) const {
  const std::optional<size_t> index = table.find_column(column);
  bool is_excluded = index && selection.is_excluded(table, *index);
  if (!index) {
    Table wider = table;
    wider.columns.push_back({.name = column});
    is_excluded = selection.is_excluded(wider, table.columns.size());
  }
  return is_excluded || skipped_origin_of({table.id, column})
             ? ""
             : naming.column(table.id, column).value_or("");
}

std::optional<ColumnId> Spec::skipped_origin_of(const ColumnId& column) const {
  const auto names_it = [&](const Naming::ColumnRule& rule) {
    return rule.table == column.table && same_column_name(rule.column, column.name);
  };
  if (!selection.lineage || std::ranges::any_of(naming.columns, names_it)) {
    return std::nullopt;
  }
  for (const ColumnId& origin : selection.lineage->origins_of(column)) {
    if (!naming.column(origin.table, origin.name)) {
      return origin;
    }
  }
  return std::nullopt;
}

}  // namespace binwake::replica
