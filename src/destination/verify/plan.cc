#include "destination/verify/plan.h"

#include <algorithm>

namespace binwake::verify {
namespace {

void pair_columns(Plan& plan, const Naming& naming) {
  const auto& [source, target] = plan.tables;
  for (const Field& field : source.fields) {
    const std::optional<std::string> name = naming.column(source.id, field.column.name);
    if (!name) {
      continue;
    }
    if (const Field* copy = target.find(*name)) {
      plan.columns.emplace_back(field, *copy);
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
        return key == other && source.directions == target.directions;
      }
    }
  }
  return false;
}

std::optional<snapshot::ChunkKey> read_order(const Plan& plan, Side side,
                                             mysql::Connection& connection) {
  const Table table = plan.tables.at(side).table();
  auto order = snapshot::ChunkKey::read(connection, table);
  const auto is_same_column = [&](size_t in_table, size_t in_plan) {
    return plan.find_column(side, table.columns[in_table].name) == in_plan;
  };
  // A prefix index gives no order.
  const bool fits = order && !order->order_by().empty() &&
                    std::ranges::equal(order->columns(), plan.key, is_same_column);
  return fits ? order : std::nullopt;
}

}  // namespace

Plan Plan::make(const PerSide<mysql::Connection*>& connections, PerSide<Definition> tables,
                const Naming& naming) {
  Plan plan{std::move(tables)};
  pair_columns(plan, naming);
  const auto sorts_alike = [&](size_t index) { return plan.columns[index].sorts_alike(); };
  if (choose_key(plan) && std::ranges::all_of(plan.key, sorts_alike)) {
    const auto source = read_order(plan, kSource, *connections[kSource]);
    const auto target = read_order(plan, kTarget, *connections[kTarget]);
    if (source && target) {
      plan.order = {*source, *target};
    }
  }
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
