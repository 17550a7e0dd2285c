#include "encode/debezium/table_plan.h"

#include <algorithm>

#include "base/json_text.h"
#include "encode/debezium/source_block.h"
#include "model/setting_ids.h"

namespace binwake::debezium {
namespace {

std::vector<PlannedColumn> plan_row(const Table& table, const Selection& selection,
                                    const FormatOptions& options, const PublishedForms& published,
                                    const std::set<size_t>& unknown_columns) {
  std::vector<PlannedColumn> columns;
  const engine::ColumnPolicy policy(table, selection, options.column_rules);
  for (const engine::PublishedColumn& each : policy.columns()) {
    PlannedColumn& planned = columns.emplace_back(PlannedColumn{each});
    planned.may_be_unknown = unknown_columns.contains(each.index);
    planned.is_made_optional =
        planned.may_be_unknown || published.is_optional({table.id, table.columns[each.index].name});
  }
  return columns;
}

std::vector<TablePlan::LossyColumn> lossy_columns(const Table& table, const StructPlan& plan,
                                                  const TypeModes& modes, const LossyForms& forms,
                                                  bool is_key) {
  std::vector<TablePlan::LossyColumn> columns;
  for (size_t i = 0; i < plan.field_schemas().size() && forms != LossyForms(); ++i) {
    const size_t index = plan.column_of(i);
    for (const LossyForm& form : lossy_forms_of(table.columns[index], modes, forms, is_key)) {
      if (!plan.is_rewritten(i)) {
        columns.push_back({index, form});
      }
    }
  }
  return columns;
}

// Rows may share a unique key that has a NULL, so such a row's records have no key.
bool voids_key_if_null(const Table& table, size_t index, const Selection& selection) {
  const Column& column = table.columns[index];
  return column.nullable &&
         !matches_any(selection.key_columns, ColumnId{table.id, column.name}.to_string());
}

// Explains why a column that no rule names is hidden.
void log_inherited_rules(const Table& table, const Selection& selection, Log& log) {
  Selection by_name = selection;
  by_name.lineage.reset();
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (selection.is_hidden(table, i) && !by_name.is_hidden(table, i)) {
      log.warn_once(
          "column {0}.{1} is {2} too, because it may have been renamed, copied or computed from a "
          "hidden column. To publish its values, name it in {3}",
          table.id.to_string(), table.columns[i].name,
          selection.is_excluded(table, i) ? "excluded" : "masked", setting::kUnmask);
    }
  }
}

}  // namespace

std::vector<PlannedColumn> plan_key(const Table& table, const Selection& selection,
                                    const FormatOptions& options) {
  std::vector<PlannedColumn> columns;
  if (options.keys) {
    for (const engine::PublishedColumn& each :
         engine::key_policy(table, selection, options.column_rules)) {
      columns.emplace_back(PlannedColumn{each}).is_in_key = true;
    }
  }
  return columns;
}

kafka::TopicKeys topic_keys_of(const Table& table, const Selection& selection) {
  const std::vector<size_t> columns = selection.key_columns_of(table);
  const auto voids_key = [&](size_t index) { return voids_key_if_null(table, index, selection); };
  if (columns.empty() || std::ranges::any_of(columns, voids_key)) {
    return kafka::TopicKeys::kMissing;
  }
  const bool has_own_key = std::ranges::all_of(table.key, [&](const std::string& name) {
    return std::ranges::count(columns, table.find_column(name).value_or(SIZE_MAX)) > 0;
  });
  return has_own_key ? kafka::TopicKeys::kUnique : kafka::TopicKeys::kShared;
}

TablePlan::TablePlan(TablePtr definition, const Topic& destination, const Selection& selection,
                     const FormatOptions& options, const PublishedForms& published, Log& log,
                     std::set<size_t> unknown)
    : table(std::move(definition)),
      topic(destination),
      database_json(json_string(table->id.database)),
      table_json(json_string(table->id.name)),
      unknown_columns(std::move(unknown)),
      key(*table, plan_key(*table, selection, options), options.types, options.key, log),
      key_in_header(*table, plan_key(*table, selection, options), options.types,
                    {.with_schema = false, .nulls = options.key.nulls}, log),
      row(*table, plan_row(*table, selection, options, published, unknown_columns), options.types,
          options.value, log),
      key_wrapper(key_schema(options), options.key),
      value_wrapper(envelope_schema(options), options.value),
      topic_keys(topic_keys_of(*table, selection)),
      marked_columns(lossy_columns(*table, row, options.types, options.marked_forms, false)),
      corrected_key_columns(
          lossy_columns(*table, key, options.types,
                        without(published.lossy_forms_of(table->id), options.types.lossy), true)),
      lineage_revision(selection.lineage ? selection.lineage->revision() : 0) {
  const LossyForms null_dates =
      without({.epoch_dates = !options.types.readable}, options.types.lossy);
  for (size_t i = 0; i < row.field_schemas().size(); ++i) {
    const size_t index = row.column_of(i);
    const ConnectSchema& schema = row.field_schemas()[i];
    if (!row.is_rewritten(i) &&
        !lossy_forms_of(table->columns[index], options.types, null_dates).empty()) {
      date_fields.push_back({index, json_string(schema.field), schema.optional,
                             selection.is_confidential(*table, index)});
    }
  }
  for (size_t i = 0; i < key.field_schemas().size(); ++i) {
    const size_t index = key.column_of(i);
    const Column& column = table->columns[index];
    const ColumnId id{table->id, column.name};
    if (voids_key_if_null(*table, index, selection)) {
      nullable_key_columns.push_back(index);
    }
    if (key.is_rewritten(i) && published.had_in_clear(selection.origins_of(id))) {
      newly_hashed_key_column = index;
    }
    if (!key.is_rewritten(i) && published.had_other_encoding(table->id, column, options)) {
      reencoded_key_column = index;
    }
    has_secret_key =
        has_secret_key || (!key.is_rewritten(i) && selection.is_confidential(*table, index));
  }
  if (selection.lineage) {
    log_inherited_rules(*table, selection, log);
  }
}

bool TablePlan::has_key(Row image) const {
  return !key.empty() && !image.empty() &&
         std::ranges::none_of(nullable_key_columns, [&](size_t index) {
           return image[index].state == Value::State::kNull;
         });
}

const TablePlan::LossyColumn* TablePlan::find_change(std::span<const LossyColumn> columns,
                                                     Row image) const {
  const auto found = std::ranges::find_if(columns, [&](const LossyColumn& each) {
    return !image.empty() && each.form.changes(table->columns[each.index], image[each.index]);
  });
  return found == columns.end() ? nullptr : &*found;
}

const TablePlan::LossyColumn* TablePlan::find_corrected_key_column(const RowChange& change) const {
  const LossyColumn* column = find_change(corrected_key_columns, change.before);
  column = column != nullptr ? column : find_change(corrected_key_columns, change.after);
  // A zero date has no exact form in a key, and the key's writer says what to do.
  return column != nullptr && column->form.flag == &LossyForms::epoch_dates ? nullptr : column;
}

ConnectSchema TablePlan::key_schema(const FormatOptions& options) const {
  return struct_schema(adjusted_name(topic.name, options.schema_names) + ".Key",
                       key.field_schemas(), 0);
}

ConnectSchema TablePlan::envelope_schema(const FormatOptions& options) const {
  const std::string name = adjusted_name(topic.name, options.schema_names);
  const ConnectSchema image = struct_schema(name + ".Value", row.field_schemas(), 0);
  const ConnectSchema transaction = struct_schema(
      "event.block", {required_field("id", "string"), required_field("total_order", "int64"),
                      required_field("data_collection_order", "int64")});
  ConnectSchema envelope = struct_schema(name + ".Envelope",
                                         {
                                             image.as("before", true),
                                             image.as("after", true),
                                             source_schema(options),
                                             transaction.as("transaction", true),
                                             required_field("op", "string"),
                                             optional_field("ts_ms", "int64"),
                                             optional_field("ts_us", "int64"),
                                             optional_field("ts_ns", "int64"),
                                         },
                                         2);
  if (options.types.release == Release::k19) {
    envelope.remove({"transaction", "ts_us", "ts_ns"});
    envelope.parts.push_back(struct_schema("", transaction.parts, 0).as("transaction", true));
    envelope.version = 0;
  }
  return envelope;
}

}  // namespace binwake::debezium
