#include "destination/reconcile/key_spellings.h"

#include <algorithm>

#include "base/text.h"

namespace binwake::reconcile {
namespace {

// The same for two columns only if an ALTER from one to the other leaves each key's text as it is.
std::string spelling_of(const Column& column) {
  using enum ColumnType;
  if (is_integer(column.type)) {
    return "integer";
  }
  const bool has_any_length = column.type == kChar || column.type == kVarChar ||
                              column.type == kVarBinary || column.type == kDecimal;
  return fmt::format("{} {} {} {}", static_cast<int>(column.type),
                     has_any_length ? 0 : column.length.value_or(0), column.scale.value_or(0),
                     join(column.labels, ","));
}

}  // namespace

void KeySpellings::restore(const ColumnNote& note) {
  if (const auto* forms = std::get_if<FormsNote>(&note)) {
    hidden_.insert(forms->hidden.begin(), forms->hidden.end());
  }
}

void KeySpellings::add(const Table& table) {
  for (const Column& column : table.columns) {
    const auto is_named = [&](const auto& name) { return same_column_name(name, column.name); };
    const bool is_in_key =
        std::ranges::any_of(table.key, is_named) ||
        (!selection_.key_columns.empty() &&
         matches_any(selection_.key_columns, ColumnId{table.id, column.name}.to_string()));
    if (!is_in_key) {
      continue;
    }
    const std::string spelling = spelling_of(column);
    if (spellings_.try_emplace({table.id, column.name}, spelling).first->second != spelling) {
      redefined_.insert(table.id);
    }
  }
}

bool KeySpellings::may_differ_by_settings(const debezium::TablePlan& plan) const {
  for (size_t i = 0; i < plan.key.field_schemas().size(); ++i) {
    const ColumnId column{plan.table->id, plan.table->columns[plan.key.column_of(i)].name};
    const auto matches = [&](const std::string& expression) {
      return Pattern(expression).matches(column.to_string());
    };
    if (plan.key.is_rewritten(i) || std::ranges::any_of(hidden_, matches)) {
      return true;
    }
  }
  return plan.has_all_new_keys();
}

}  // namespace binwake::reconcile
