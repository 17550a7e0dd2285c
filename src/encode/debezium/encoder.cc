#include "encode/debezium/encoder.h"

#include <algorithm>

#include "base/binary_text.h"
#include "engine/destination.h"
#include "model/bad_event.h"

namespace binwake::debezium {
namespace {

// The end of a null value in JsonConverter's wrapper. Any other payload adds its own closing brace.
constexpr std::string_view kNullPayload = R"(,"payload":null})";

// A transformer has its own converters, and takes every value unchanged.
FormatOptions in_bare_json(FormatOptions options) {
  const auto nulls = [](bool are_replaced) {
    return are_replaced ? NullPolicy::kDefault : NullPolicy::kKeep;
  };
  options.key = {.with_schema = false, .nulls = nulls(options.types.lossy.null_as_default_in_key)};
  options.value = {.with_schema = false, .nulls = nulls(options.marked_forms.null_as_default)};
  return options;
}

void append_writable(Buffer& out, const StructPlan& plan, Row row) {
  for (size_t i = 0; i < plan.field_schemas().size(); ++i) {
    try {
      plan.write_value(out, i, row);
      out.append(',');
    } catch (const Error&) {
      out.append('?');
    }
  }
}

std::set<size_t> with_absent(std::set<size_t> columns, Row row) {
  for (size_t i = 0; i < row.size(); ++i) {
    if (row[i].state == Value::State::kAbsent) {
      columns.insert(i);
    }
  }
  return columns;
}

// 48 bits of FNV-1a. Skip records hold it, so it may not change.
uint64_t short_digest(std::string_view bytes) {
  const uint64_t hash = fnv1a(bytes);
  return (hash ^ (hash >> 48)) & 0xFFFF'FFFF'FFFF;
}

}  // namespace

Encoder::Encoder(const FormatOptions& options, const Selection& selection,
                 PublishedForms& published, const Clock& clock, Log& log,
                 RecordTransformer* transformer)
    : options_(transformer != nullptr ? in_bare_json(options) : options),
      selection_(selection),
      published_(published),
      clock_(clock),
      log_(log),
      transformer_(transformer),
      topics_(options_, new_uuid(clock.epoch_millis())),
      metadata_(options_, topics_.headers(), clock, transformer),
      rows_(options_, clock, 0, transformer, &metadata_) {}

void Encoder::add_table(const TableId& id) {
  if (selection_.has_table(id)) {
    topics_.reserve_for(id);
  }
}

void Encoder::begin_rows(const TablePtr& table, const Origin& origin) {
  plan_ = plan_for(table);
  rows_.begin_rows(*plan_, origin);
  metadata_.enter_table(table->id);
}

void Encoder::row(RecordBatch& batch, const RowChange& change) {
  note_row(change);
  if (!rows_.try_write(batch, change)) [[unlikely]] {
    allow_impossible_dates(change);
    if (rows_.is_derived_delete(change)) {
      write_derived_delete(batch, change);
    } else {
      write_by(*plan_, batch, change);
    }
  }
}

void Encoder::write_by(TablePlan& plan, RecordBatch& batch, const RowChange& change) {
  const TablePlan* old_forms =
      plan.may_have_old_key(change) ? handle_old_key(plan, change) : nullptr;
  rows_.switch_plan(plan);
  try {
    rows_.write(batch, change, old_forms);
  } catch (...) {
    rows_.switch_plan(*plan_);
    throw;
  }
  rows_.switch_plan(*plan_);
}

void Encoder::write_derived_delete(RecordBatch& batch, const RowChange& change) {
  TablePlan& plan = plan_for_derived_delete(change.before);
  const size_t first_record = batch.records.size();
  write_by(plan, batch, change);
  // If the transforms leave only null values, the schema need not change.
  const auto has_value = [&](const Record& record) {
    return !batch.view(record.value).value_or(kNullPayload).ends_with(kNullPayload);
  };
  if (options_.has_value_schema &&
      std::ranges::any_of(std::span(batch.records).subspan(first_record), has_value)) {
    allow_unknown_values(plan.unknown_columns);
  }
}

TablePlan& Encoder::plan_for_derived_delete(Row before) {
  std::unique_ptr<TablePlan>& plan = plan_->derived_deletes;
  for (size_t i = 0; i < before.size() && plan; ++i) {
    if (before[i].state == Value::State::kAbsent && !plan->unknown_columns.contains(i)) {
      return *(plan =
                   make_plan(plan_->table, options_, with_absent(plan->unknown_columns, before)));
    }
  }
  if (!plan) {
    plan = make_plan(plan_->table, options_, with_absent({}, before));
  }
  return *plan;
}

// Gives the table's other records the schema of its derived deletes. A registry would refuse a
// later version in which the fields are required again.
void Encoder::allow_unknown_values(const std::set<size_t>& unknown_columns) {
  const Table& table = *plan_->table;
  const std::vector<ConnectSchema>& fields = plan_->row.field_schemas();
  bool is_plan_outdated = false;
  for (size_t i = 0; i < fields.size(); ++i) {
    const size_t index = plan_->row.column_of(i);
    if ((!fields[i].optional || !fields[i].default_json.empty()) &&
        unknown_columns.contains(index)) {
      is_plan_outdated = true;
      published_.make_optional({table.id, table.columns[index].name});
    }
  }
  if (is_plan_outdated) {
    renew_plan();
  }
}

void Encoder::renew_plan() {
  const TablePtr table = plan_->table;
  drop_plan(table->id);
  plan_ = plan_for(table);
  rows_.switch_plan(*plan_);
}

void Encoder::note_row(const RowChange& change) {
  if (is_published(options_, change.operation)) {
    last_row_number_ = change.number;
  }
}

// Makes each required field optional in which the row has a zero or impossible date.
void Encoder::allow_impossible_dates(const RowChange& change) {
  const TablePtr table = plan_->table;
  bool is_plan_outdated = false;
  for (const TablePlan::DateField& field : plan_->date_fields) {
    if (!field.is_optional && field.is_impossible_in(change)) {
      is_plan_outdated = true;
      published_.make_optional({table->id, table->columns[field.index].name});
    }
  }
  if (is_plan_outdated) {
    renew_plan();
  }
}

// Earlier records may hold this row under another key, where it would stay for ever. Returns the
// plan by which to delete that key, or null.
const TablePlan* Encoder::handle_old_key(TablePlan& plan, const RowChange& change) {
  using enum PublishedForms::KeyChange;
  const Table& table = *plan.table;
  const TablePlan::LossyColumn* column = plan.find_corrected_key_column(change);
  const PublishedForms::KeyChange choice =
      published_.key_change_of(table.id, options_.republished_tables);
  if (choice == kStop && plan.newly_hashed_key_column) {
    throw ValueRefused(
        "column {0}.{1} is hashed, but earlier records may have it in the clear in their keys, and "
        "the same rows would now get other keys. Delete those records from the topic {2}, and {3} "
        "to publish the table again. Or stop hashing the column",
        table.id.to_string(), table.columns[*plan.newly_hashed_key_column].name, plan.topic.name,
        UserMessage("set key.republish.tables={}", table.id.to_string())
            .for_pipeline("give --republish-table " + table.id.to_string()));
  }
  if (choice == kStop && plan.reencoded_key_column) {
    // Connect only.
    throw ValueRefused(
        "column {0}.{1} is in the records' key, and earlier records have it under another handling "
        "mode, so the same rows would now get other keys. Delete those records from the topic {2}, "
        "and set key.republish.tables={0} to publish the table again. Or go back to the earlier "
        "mode",
        table.id.to_string(), table.columns[*plan.reencoded_key_column].name, plan.topic.name);
  }
  if (choice == kStop) {
    // Connect only.
    throw ValueRefused(
        "column {0}.{1} is in the records' key, and holds {2}. Earlier records may have that as "
        "{3}, so the row would now have two keys. Set {4} to keep the old form, or "
        "key.republish.tables={0} "
        "to delete the old keys and publish the table again",
        table.id.to_string(), table.columns[column->index].name, column->form.values,
        column->form.result, column->form.setting);
  }
  // Deleting a key that was in the clear would publish it again.
  if (choice != kDeleteOldKey || plan.has_all_new_keys()) {
    return nullptr;
  }
  if (!plan.old_forms) {
    plan.old_forms =
        make_plan(plan.table, with_forms(options_, published_.lossy_forms_of(table.id)),
                  plan.unknown_columns);
  }
  return plan.old_forms.get();
}

void Encoder::truncate(RecordBatch& batch, const TablePtr& table, const Origin& origin) {
  if (is_published(options_, Operation::kTruncate)) {
    begin_rows(table, in_whole_millis(origin));
    rows_.write(batch, {.operation = Operation::kTruncate, .number = last_row_number_}, nullptr);
  }
}

void Encoder::schema_change(RecordBatch& batch, const SchemaChange& change, const Origin& origin) {
  if (change.table_change) {
    drop_plan(change.table_change->previous_id.value_or(change.table_change->id));
  }
  metadata_.schema_change(batch, change, origin, last_row_number_);
}

std::string Encoder::describe_row(Row row, bool may_show_key) {
  Buffer text;
  if (may_show_key && !plan_->has_secret_key && !plan_->key.empty()) {
    try {
      plan_->key.write(text, row);
      return text.str();
    } catch (const Error&) {
      text.clear();  // the key itself is what cannot be written
    }
  }
  append_writable(text, plan_->key, row);
  append_writable(text, plan_->row, row);
  return fmt::format("#{:012x}", short_digest(text.view()));
}

const std::shared_ptr<TablePlan>& Encoder::plan_for(const TablePtr& table) {
  const uint64_t revision = selection_.lineage ? selection_.lineage->revision() : 0;
  if (const auto found = plans_.find(table.get());
      found != plans_.end() && found->second->lineage_revision == revision) {
    return found->second;
  }
  drop_plan(table->id);
  std::unique_ptr<TablePlan> plan = make_plan(table, options_);
  planned_versions_[table->id] = table.get();
  return plans_.emplace(table.get(), std::move(plan)).first->second;
}

std::unique_ptr<TablePlan> Encoder::make_plan(const TablePtr& table, const FormatOptions& options,
                                              std::set<size_t> unknown_columns) {
  auto plan = std::make_unique<TablePlan>(table, topics_.of_table(table->id), selection_, options,
                                          published_, log_, std::move(unknown_columns));
  if (transformer_ != nullptr) {
    plan->transformed_writers.resize(engine::kWorkersMax + 2);
  }
  return plan;
}

void Encoder::drop_plan(const TableId& id) {
  if (const auto version = planned_versions_.extract(id)) {
    plans_.erase(version.mapped());
  }
}

}  // namespace binwake::debezium
