#include "destination/replica/spec.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "engine/column_policy.h"

namespace binwake::replica {
namespace {

// In the order of the enum.
constexpr auto kRiskNames = std::to_array<std::string_view>(
    {"null-as-default", "zero-dates", "early-years", "booleans", "rounded-numbers", "lossy-times",
     "triggers", "no-transactions", "added-columns", "missed-changes", "new-snapshot",
     "partial-snapshot", "cascades", "unknown-columns", "same-server"});
static_assert(kRiskNames.size() == static_cast<size_t>(Risk::kSameServer) + 1);

std::vector<ColumnId> origins_in(const Spec& spec, const ColumnId& column) {
  if (!spec.selection.lineage || matches_any(spec.unmasked_columns, column.to_string())) {
    return {column};
  }
  return spec.selection.lineage->origins_of(column);
}

// `definition` is null if the table's columns are unknown.
bool may_match(const Pattern& rule, const TableId& id, const Table* definition) {
  if (definition == nullptr) {
    const std::string& written = rule.written();
    return rule.matches(id.to_string() + written.substr(written.rfind('.')));
  }
  return std::ranges::any_of(definition->columns, [&](const Column& column) {
    return rule.matches(ColumnId{id, column.name}.to_string());
  });
}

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
  std::map<TableId, const Table*> tables;
  for (const TablePtr& table : definitions) {
    tables[table->id] = table.get();
  }
  for (const Pattern& rule : spec.skipped_columns) {
    const auto may_have_it = [&](const TableId& id) { return may_match(rule, id, tables[id]); };
    if (!spec.is_pending(rule) && std::ranges::none_of(ids, may_have_it)) {
      report_risk(spec, log, Risk::kUnknownColumns,
                  fmt::format("the column {} is to be left out, but no table of this apply has it "
                              "yet. Correct the name, unless the column is still to come",
                              rule.written()));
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
  return is_excluded || skips({table.id, column}) ? ""
                                                  : naming.column(table.id, column).value_or("");
}

std::optional<ColumnId> Spec::skipped_origin_of(const ColumnId& column) const {
  const auto renames_it = [&](const Naming::ColumnRule& rule) {
    return rule.table == column.table && same_column_name(rule.column, column.name);
  };
  if (skipped_columns.empty() || matches_any(skipped_columns, column.to_string()) ||
      (renames_lift_skips() && std::ranges::any_of(naming.columns, renames_it))) {
    return std::nullopt;
  }
  for (const ColumnId& origin : origins_in(*this, column)) {
    if (matches_any(skipped_columns, origin.to_string())) {
      return origin;
    }
  }
  return std::nullopt;
}

bool Spec::skips(const ColumnId& column) const {
  return matches_any(skipped_columns, column.to_string()) || skipped_origin_of(column);
}

const ColumnRule* Spec::mask_of(const ColumnId& column) const {
  return masks.empty()
             ? nullptr
             : engine::deciding_rule(engine::find_rules(masks, origins_in(*this, column), {}));
}

const ColumnRule* Spec::mask_of(const Table& table, const std::string& column) const {
  const ColumnRule* mask = table.find_column(column) ? mask_of({table.id, column}) : nullptr;
  return mask != nullptr && !column_of(table, column).empty() ? mask : nullptr;
}

}  // namespace binwake::replica
