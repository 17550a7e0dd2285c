#include "encode/debezium/encoder.h"

#include <algorithm>

#include "base/binary_text.h"
#include "encode/debezium/table_plan.h"
#include "model/bad_event.h"

namespace binwake::debezium {
namespace {

constexpr size_t kEventsPerClockReading = 128;

MetadataRecords heartbeat_records(const Topic& topic, const FormatOptions& options,
                                  RecordTransformer* transformer) {
  return {
      topic,
      struct_schema("io.debezium.connector.common.ServerNameKey",
                    {required_field("serverName", "string")}),
      struct_schema("io.debezium.connector.common.Heartbeat", {required_field("ts_ms", "int64")}),
      options, transformer};
}

// A transformer has its own converters, and takes every value unchanged.
FormatOptions in_bare_json(FormatOptions options) {
  const auto nulls = [](bool are_replaced) {
    return are_replaced ? NullPolicy::kDefault : NullPolicy::kKeep;
  };
  options.key = {.with_schema = false, .nulls = nulls(options.types.lossy.null_as_default_in_key)};
  options.value = {.with_schema = false, .nulls = nulls(options.marked_forms.null_as_default)};
  return options;
}

void append_writable(Buffer& out, StructPlan& plan, Row row) {
  for (size_t i = 0; i < plan.field_schemas().size(); ++i) {
    try {
      plan.write_value(out, i, row);
      out.append(',');
    } catch (const Error&) {
      out.append('?');
    }
  }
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
      topics_(options_, new_uuid(now_millis())),
      source_(options_),
      transactions_(topics_.transactions(), options_, transformer),
      schema_changes_(topics_.schema_changes(), options_, transformer),
      heartbeats_(heartbeat_records(topics_.heartbeats(), options_, transformer)),
      notifications_(topics_.notifications(), options_, transformer) {}

void Encoder::begin_transaction(RecordBatch& batch, const Origin& origin) {
  if (options_.transaction_metadata) {
    transactions_.begin(batch, origin);
  }
}

void Encoder::end_transaction(RecordBatch& batch, const Origin& origin) {
  if (options_.transaction_metadata) {
    transactions_.end(batch, origin);
  }
}

void Encoder::begin_rows(const TablePtr& table, const Origin& origin) {
  plan_ = &plan_for(table);
  if (plan_->transformed_writer) {
    copy_origin(origin);
  } else {
    source_.set(plan_->database_json, plan_->table_json, origin);
  }
  transactions_.enter(table->id);
  read_clock();
}

void Encoder::copy_origin(const Origin& origin) {
  origin_ = origin;
  origin_.gtid = origin_texts_[0] = origin.gtid;
  origin_.file = origin_texts_[1] = origin.file;
  if (origin.query) {
    origin_.query = origin_texts_[2] = *origin.query;
  }
}

void Encoder::row(RecordBatch& batch, const RowChange& change) {
  if (!publishes(change.operation)) {
    return;
  }
  last_row_number_ = change.number;
  failure_.reset();
  has_binwake_headers_ = allow_impossible_dates(change) || !plan_->marked_columns.empty();
  if (!plan_->corrected_key_columns.empty() || plan_->has_all_new_keys()) [[unlikely]] {
    handle_old_key(batch, change);
  }
  if (change.operation == Operation::kUpdate) {
    write_update(batch, change);
  } else {
    write_event(batch, {change});
  }
  throw_if_partly_encoded();
}

// Makes each required field optional in which the row has a zero or impossible date. Returns
// whether the row has such a date.
bool Encoder::allow_impossible_dates(const RowChange& change) {
  bool has_any = false;
  bool is_plan_outdated = false;
  for (const TablePlan::DateField& field : plan_->date_fields) {
    if ((!change.after.empty() && is_impossible_date(change.after[field.index])) ||
        (!change.before.empty() && is_impossible_date(change.before[field.index]))) [[unlikely]] {
      has_any = true;
      if (!field.is_optional) {
        is_plan_outdated = true;
        published_.make_optional({plan_->table->id, plan_->table->columns[field.index].name});
      }
    }
  }
  if (is_plan_outdated) {
    const TablePtr table = plan_->table;
    drop_plan(table->id);
    plan_ = &plan_for(table);
  }
  return has_any;
}

// Earlier records may hold this row under another key, where it would stay for ever.
void Encoder::handle_old_key(RecordBatch& batch, const RowChange& change) {
  using enum PublishedForms::KeyChange;
  const Table& table = *plan_->table;
  const TablePlan::LossyColumn* column =
      plan_->find_change(plan_->corrected_key_columns, change.before);
  column =
      column != nullptr ? column : plan_->find_change(plan_->corrected_key_columns, change.after);
  // A zero date has no exact form in a key, and the key's writer says what to do.
  const bool has_no_new_key = column == nullptr || column->form.flag == &LossyForms::epoch_dates;
  if (has_no_new_key && !plan_->has_all_new_keys()) {
    return;
  }
  const PublishedForms::KeyChange choice =
      published_.key_change_of(table.id, options_.republished_tables);
  if (choice == kStop && plan_->newly_hashed_key_column) {
    throw ValueRefused(
        "column {0}.{1} is hashed, but earlier records may have it in the clear in their keys, and "
        "the same rows would now get other keys. Delete those records from the topic {2}, and set "
        "key.republish.tables={0} to publish the table again. Or stop hashing the column",
        table.id.to_string(), table.columns[*plan_->newly_hashed_key_column].name,
        plan_->topic.name);
  }
  if (choice == kStop && plan_->reencoded_key_column) {
    throw ValueRefused(
        "column {0}.{1} is in the records' key, and earlier records have it under another handling "
        "mode, so the same rows would now get other keys. Delete those records from the topic {2}, "
        "and set key.republish.tables={0} to publish the table again. Or go back to the earlier "
        "mode",
        table.id.to_string(), table.columns[*plan_->reencoded_key_column].name, plan_->topic.name);
  }
  if (choice == kStop) {
    throw ValueRefused(
        "column {0}.{1} is in the records' key, and holds {2}. Earlier records may have that as "
        "{3}, so the row would now have two keys. Set {4} to keep the old form, or "
        "key.republish.tables={0} "
        "to delete the old keys and publish the table again",
        table.id.to_string(), table.columns[column->index].name, column->form.values,
        column->form.result, column->form.setting);
  }
  // Deleting a key that was in the clear would publish it again.
  if (choice == kDeleteOldKey && !plan_->has_all_new_keys()) {
    write_old_key_delete(batch, change.operation == Operation::kRead ? change.after : change.before,
                         change.number);
  }
}

void Encoder::write_old_key_delete(RecordBatch& batch, Row row, uint32_t number) {
  if (plan_->find_change(plan_->corrected_key_columns, row) == nullptr) {
    return;
  }
  if (!plan_->old_forms) {
    const FormatOptions old = with_forms(options_, published_.lossy_forms_of(plan_->table->id));
    plan_->old_forms = make_plan(plan_->table, old);
  }
  TablePlan* const own = std::exchange(plan_, plan_->old_forms.get());
  try {
    write_event(batch, {{Operation::kDelete, row, {}, number}});
  } catch (...) {
    plan_ = own;
    throw;
  }
  plan_ = own;
}

void Encoder::append_binwake_headers(Buffer& out, const RowChange& change) {
  scratch_.clear();
  append_impossible_dates(scratch_, *plan_, change.before, change.after);
  if (!scratch_.empty()) {
    append_header(out, kDateHeader, scratch_.view());
  }
  for (const TablePlan::LossyColumn& column : plan_->marked_columns) {
    if (plan_->find_change({&column, 1}, change.before) != nullptr ||
        plan_->find_change({&column, 1}, change.after) != nullptr) {
      append_header(out, kCorrectionHeader,
                    fmt::format("{} in column {}.{}. {} keeps Debezium's form", column.form.values,
                                plan_->table->id.to_string(),
                                plan_->table->columns[column.index].name, column.form.setting));
    }
  }
}

void Encoder::throw_if_partly_encoded() {
  if (failure_) [[unlikely]] {
    const Error failure = *std::exchange(failure_, std::nullopt);
    throw PartlyEncoded(failure.fault(), failure.message());
  }
}

void Encoder::truncate(RecordBatch& batch, const TablePtr& table, const Origin& origin) {
  if (publishes(Operation::kTruncate)) {
    begin_rows(table, in_whole_millis(origin));
    has_binwake_headers_ = false;
    write_event(batch, {{.operation = Operation::kTruncate, .number = last_row_number_}});
    throw_if_partly_encoded();
  }
}

void Encoder::schema_change(RecordBatch& batch, const SchemaChange& change, const Origin& origin) {
  if (change.table_change) {
    drop_plan(change.table_change->previous_id.value_or(change.table_change->id));
  }
  if (options_.schema_changes && !change.history_only) {
    schema_changes_.write(batch, change, origin, last_row_number_, now_millis());
  }
}

void Encoder::heartbeat(RecordBatch& batch) {
  heartbeats_.write(batch, options_.topic_prefix, fmt::format(R"({{"ts_ms":{}}})", now_millis()));
}

void Encoder::notification(RecordBatch& batch, const Notification& notification) {
  if (!options_.notification_topic.empty()) {
    notifications_.write(batch, notification, now_millis());
  }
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

TablePlan& Encoder::plan_for(const TablePtr& table) {
  const uint64_t revision = selection_.lineage ? selection_.lineage->revision() : 0;
  if (const auto found = plans_.find(table.get());
      found != plans_.end() && found->second->lineage_revision == revision) {
    return *found->second;
  }
  drop_plan(table->id);
  std::unique_ptr<TablePlan> plan = make_plan(table, options_);
  planned_versions_[table->id] = table.get();
  return *plans_.emplace(table.get(), std::move(plan)).first->second;
}

std::unique_ptr<TablePlan> Encoder::make_plan(const TablePtr& table, const FormatOptions& options) {
  auto plan = std::make_unique<TablePlan>(table, topics_.of_table(table->id), selection_, options,
                                          published_, log_);
  if (transformer_ != nullptr) {
    plan->transformed_writer = transformer_->open_rows(*plan);
  }
  return plan;
}

void Encoder::drop_plan(const TableId& id) {
  if (const auto version = planned_versions_.extract(id)) {
    plans_.erase(version.mapped());
  }
}

bool Encoder::publishes(Operation operation) const {
  return std::ranges::count(options_.skipped_operations, static_cast<char>(operation)) == 0;
}

void Encoder::read_clock() {
  const int64_t nanos = epoch_nanos_ = clock_.epoch_nanos();
  times_.clear();
  times_.append(R"(","ts_ms":)");
  times_.append_number(nanos / 1'000'000);
  if (options_.types.release != Release::k19) {
    times_.append(R"(,"ts_us":)");
    times_.append_number(nanos / 1000);
    times_.append(R"(,"ts_ns":)");
    times_.append_number(nanos);
  }
  times_uses_ = 0;
}

bool Encoder::is_unchanged(const RowChange& change) {
  // Two dates that differ may both be null in the record.
  const auto has_same_date = [&](const TablePlan::DateField& field) {
    const Value& before = change.before[field.index];
    const Value& after = change.after[field.index];
    return before.state == after.state &&
           (!is_impossible_date(before) || before.time == after.time);
  };
  return same_text(plan_->row, change) && same_text(plan_->key, change) &&
         std::ranges::all_of(plan_->date_fields, has_same_date);
}

void Encoder::write_update(RecordBatch& batch, const RowChange& change) {
  if (options_.skip_unchanged_updates && is_unchanged(change)) {
    return;
  }
  if (plan_->key.empty() || same_text(plan_->key, change)) {
    write_event(batch, {change});
  } else {
    write_key_change(batch, change);
  }
}

void Encoder::write_key_change(RecordBatch& batch, const RowChange& change) {
  write_event(batch, {.change = {Operation::kDelete, change.before, {}, change.number},
                      .key_header = "__debezium.newkey",
                      .other_key = change.after});
  write_event(batch, {.change = {Operation::kCreate, {}, change.after, change.number},
                      .key_header = "__debezium.oldkey",
                      .other_key = change.before});
}

void Encoder::write_event(RecordBatch& batch, RowEvent event) {
  if (++times_uses_ > kEventsPerClockReading) {
    read_clock();
  }
  event.has_key =
      plan_->has_key(event.change.after.empty() ? event.change.before : event.change.after);
  if (!plan_->transformed_writer) [[likely]] {
    write_envelope(batch, event);
    return;
  }
  transaction_json_.clear();
  transactions_.write_block(transaction_json_);
  event.origin = &origin_;
  event.transaction_json = transaction_json_.view();
  event.epoch_nanos = epoch_nanos_;
  write_transformed(batch, event);
  if (has_tombstone(event.change)) {
    event.is_tombstone = true;
    write_transformed(batch, event);
  }
}

// As in Connect, a failed record does not discard the row's other records.
void Encoder::write_transformed(RecordBatch& batch, const RowEvent& event) {
  const size_t bytes = batch.bytes.size();
  const size_t records = batch.records.size();
  try {
    plan_->transformed_writer->write(batch, event);
    if (has_binwake_headers_ && !event.is_tombstone && batch.records.size() > records) {
      // A record's headers are the last of its bytes.
      append_binwake_headers(batch.bytes, event.change);
      batch.records.back().headers = batch.since(batch.records.back().headers.begin);
    }
  } catch (const Blocked&) {
    throw;
  } catch (const Error& error) {
    batch.bytes.truncate(bytes);
    failure_ = failure_.value_or(error);
  }
}

bool Encoder::has_tombstone(const RowChange& change) const {
  return change.operation == Operation::kDelete && options_.tombstones && options_.keys;
}

void Encoder::write_envelope(RecordBatch& batch, const RowEvent& event) {
  const RowChange& change = event.change;
  Record record{.topic = &plan_->topic};
  const size_t headers = batch.bytes.size();
  if (!event.key_header.empty()) [[unlikely]] {
    scratch_.clear();
    plan_->key_in_header.write(scratch_, event.other_key);
    append_header(batch.bytes, event.key_header, scratch_.view());
    record.headers = batch.since(headers);
  }
  const Slice tombstone_headers = record.headers;
  if (has_binwake_headers_) [[unlikely]] {
    append_binwake_headers(batch.bytes, change);
    record.headers = batch.since(headers);
  }
  record.key = write_key(batch, event);

  Buffer& out = batch.bytes;
  const size_t begin = out.size();
  out.append(plan_->value_wrapper.head);
  out.append(R"({"before":)");
  write_images(out, change);
  out.append(R"(,"source":)");
  source_.write(out, change.mark, change.number);
  const bool is_transaction_last = options_.types.release == Release::k19;
  if (!is_transaction_last) {
    write_transaction(out);
  }
  out.append(R"(,"op":")");
  out.append(static_cast<char>(change.operation));
  out.append(times_.view());
  if (is_transaction_last) {
    write_transaction(out);
  }
  out.append('}');
  out.append(plan_->value_wrapper.tail);
  record.value = batch.since(begin);
  batch.records.push_back(record);

  if (has_tombstone(change)) {
    record.value = {};
    record.headers = tombstone_headers;
    batch.records.push_back(record);
  }
}

void Encoder::write_transaction(Buffer& out) {
  out.append(R"(,"transaction":)");
  transactions_.write_block(out);
}

Slice Encoder::write_key(RecordBatch& batch, const RowEvent& event) {
  if (!event.has_key) {
    return {};
  }
  const Row row = event.change.after.empty() ? event.change.before : event.change.after;
  const size_t begin = batch.bytes.size();
  batch.bytes.append(plan_->key_wrapper.head);
  plan_->key.write(batch.bytes, row);
  batch.bytes.append(plan_->key_wrapper.tail);
  return batch.since(begin);
}

void Encoder::write_image(Buffer& out, Row row) {
  if (row.empty()) {
    out.append("null");
  } else {
    plan_->row.write(out, row);
  }
}

void Encoder::write_images(Buffer& out, const RowChange& change) {
  constexpr std::string_view kBetween = R"(,"after":)";
  if (change.before.empty() || change.after.empty()) {
    write_image(out, change.before);
    out.append(kBetween);
    write_image(out, change.after);
  } else {
    plan_->row.write_both(out, change.before, kBetween, change.after);
  }
}

bool Encoder::same_text(StructPlan& plan, const RowChange& change) {
  if (plan.is_unchanged(change.before, change.after)) {
    return true;
  }
  scratch_.clear();
  plan.write(scratch_, change.before);
  const size_t middle = scratch_.size();
  plan.write(scratch_, change.after);
  return scratch_.view().substr(0, middle) == scratch_.view(middle);
}

}  // namespace binwake::debezium
