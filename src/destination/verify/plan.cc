#include "destination/verify/plan.h"

#include <algorithm>

#include "destination/verify/reader.h"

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

// Null if the column is not masked.
const ColumnRule* find_mask(const replica::Spec& spec, const ColumnId& source,
                            const replica::MaskedColumns& recorded, const ColumnId& key) {
  static const ColumnRule blank;
  const ColumnRule* given = spec.mask_of(source);
  const auto found = recorded.find(key);
  if (given != nullptr || found == recorded.end() ||
      matches_any(spec.unmasked_columns, source.to_string())) {
    return given;
  }
  if (found->second == replica::MaskMethod::kBlank) {
    return &blank;
  }
  const auto hash = std::ranges::find_if(spec.masks, &ColumnRule::hashes);
  if (hash == spec.masks.end()) {
    throw UnreadableTable(
        "the replica has hashes in place of {0}. Give --mask {0}=hash, with the same salt as to "
        "apply",
        source.to_string());
  }
  return &*hash;
}

void pair_columns(Plan& plan, const replica::Spec& spec, const replica::MaskedColumns& recorded) {
  const auto& [source, target] = plan.tables;
  const Table table = source.table();
  for (const Field& field : source.fields) {
    const std::string name = spec.column_of(table, field.column.name);
    if (name.empty()) {
      continue;
    }
    const Field* copy = target.find(name);
    if (copy == nullptr) {
      plan.missing_columns.push_back(field.column.name);
      continue;
    }
    const ColumnRule* mask = find_mask(spec, {source.id, field.column.name}, recorded,
                                       replica::masked_column_key(target.id, name));
    // The target computes such a column from masked values, and so gets neither side's.
    if (mask == nullptr || !copy->is_generated) {
      plan.columns.emplace_back(field, target.has_source_types ? with_type_of(field, *copy) : *copy,
                                mask);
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

Plan Plan::make(PerSide<Definition> tables, const replica::Spec& spec,
                const replica::MaskedColumns& recorded) {
  Plan plan{std::move(tables)};
  pair_columns(plan, spec, recorded);
  const auto is_alike = [&](size_t index) { return plan.columns[index].sorts_alike(); };
  plan.sorts_alike = choose_key(plan) && std::ranges::all_of(plan.key, is_alike);
  return plan;
}

bool Plan::has_hashed_column() const {
  return std::ranges::any_of(columns, &ColumnPair::is_hashed);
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
