#include "destination/verify/plan.h"

#include <algorithm>

namespace binwake::verify {
namespace {

Field with_type_of(const Field& source, const Field& target) {
  Field field = source;
  field.column.name = target.column.name;
  field.is_generated = target.is_generated;
  field.is_set_on_update = target.is_set_on_update;
  if (has_charset(field.column.type) && field.column.charset != "binary") {
    field.column.charset = "utf8mb4";  // as in a Value
  }
  return field;
}

void pair_columns(Plan& plan, const Naming& naming) {
  const auto& [source, target] = plan.tables;
  for (const Field& field : source.fields) {
    const std::optional<std::string> name = naming.column(source.id, field.column.name);
    if (!name) {
      continue;
    }
    if (const Field* copy = target.find(*name)) {
      plan.columns.emplace_back(field,
                                target.has_source_types ? with_type_of(field, *copy) : *copy);
    } else {
      plan.missing_columns.push_back(field.column.name);
    }
  }
  for (const Field& field : target.fields) {
    if (!plan.find_column(kTarget, field.column.name) && !field.is_generated) {
      plan.kept_columns.emplace_back(field, field);
    }
  }
}

// The key's indexes into `plan.columns`. Empty unless all of its columns can match rows.
std::vector<size_t> pairs_of(const Plan& plan, Side side, const UniqueKey& key) {
  std::vector<size_t> indexes;
  for (const std::string& name : key.columns) {
    const std::optional<size_t> index = plan.find_column(side, name);
    if (key.allows_null || !index || !plan.columns[*index].can_be_key()) {
      return {};
    }
    indexes.push_back(*index);
  }
  return indexes;
}

// Sets `plan.key`. Returns whether both indexes have the same column order and directions.
bool choose_key(Plan& plan) {
  for (const UniqueKey& source : plan.tables[kSource].unique_keys) {
    const std::vector<size_t> key = pairs_of(plan, kSource, source);
    for (const UniqueKey& target : plan.tables[kTarget].unique_keys) {
      const std::vector<size_t> other = pairs_of(plan, kTarget, target);
      if (!key.empty() && std::ranges::is_permutation(key, other)) {
        plan.key = key;
        return key == other && source.descending_parts == target.descending_parts;
      }
    }
  }
  return false;
}

}  // namespace

Plan Plan::make(PerSide<Definition> tables, const Naming& naming) {
  Plan plan{std::move(tables)};
  pair_columns(plan, naming);
  const auto is_alike = [&](size_t index) { return plan.columns[index].sorts_alike(); };
  plan.sorts_alike = choose_key(plan) && std::ranges::all_of(plan.key, is_alike);
  return plan;
}

std::optional<size_t> Plan::find_column(Side side, std::string_view name) const {
  for (size_t i = 0; i < columns.size(); ++i) {
    if (same_column_name(columns[i].field(side).column.name, name)) {
      return i;
    }
  }
  return std::nullopt;
}

}  // namespace binwake::verify
