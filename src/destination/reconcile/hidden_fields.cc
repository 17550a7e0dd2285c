#include "destination/reconcile/hidden_fields.h"

#include <algorithm>

#include "encode/debezium/connect_schema.h"

namespace binwake::reconcile {

void add_field_names(std::set<std::string>& fields, const ColumnId& column,
                     const Selection& selection) {
  for (const ColumnId& origin : selection.origins_of(column)) {
    if (origin == column || selection.lineage->was_renamed(origin)) {
      for (const NameMode mode : {NameMode::kNone, NameMode::kAvro, NameMode::kAvroUnicode}) {
        fields.insert(fold_name(debezium::adjusted_field_name(origin.name, mode)));
      }
    }
  }
}

HiddenFields hidden_fields_of(const Table& table, const std::set<std::string>& key_fields,
                              const PipelineSpec& spec) {
  const Selection& selection = spec.source.selection;
  if (selection.masked_columns.empty() && selection.columns.include.empty() &&
      selection.columns.exclude.empty() && !selection.is_hidden_field) {
    const auto never = [](std::string_view) { return false; };
    return {never, never};
  }
  std::set<std::string> visible;
  std::set<std::string> hidden;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    add_field_names(selection.is_confidential(table, i) ? hidden : visible,
                    {table.id, table.columns[i].name}, selection);
  }
  std::erase_if(visible, [&](const std::string& name) { return hidden.contains(name); });
  const bool has_hashed_key =
      std::ranges::any_of(selection.key_columns_of(table),
                          [&](size_t column) { return selection.is_hidden(table, column); });

  const auto in_row = [visible](std::string_view field) {
    return !visible.contains(fold_name(field));
  };
  const auto in_key = [=, &spec, id = table.id](std::string_view field) {
    if (field.empty() || (key_fields.contains(std::string(field)) && !has_hashed_key)) {
      return has_hashed_key;
    }
    // A field of an earlier key is judged by the rules for a column of its name.
    const Table earlier{id, {Column{std::string(field)}}};
    const bool may_be_adjusted =
        spec.format.types.field_names != NameMode::kNone && field.find('_') != std::string::npos;
    return in_row(field) && (hidden.contains(fold_name(field)) || may_be_adjusted ||
                             spec.source.selection.is_confidential(earlier, 0));
  };
  return {in_row, in_key};
}

}  // namespace binwake::reconcile
