#include "encode/debezium/row_encoder.h"

#include "encode/debezium/connect_text.h"
#include "model/bad_event.h"

namespace binwake::debezium {
namespace {

constexpr size_t kEventsPerClockReading = 128;

// The header with the text of each zero or impossible date that is null in the record:
// {"before":{"at":"0000-00-00 00:00:00"},"after":{"at":"2030-02-31 10:00:00"}}
constexpr std::string_view kDateHeader = "__binwake.dates";

// Appends the image's member of kDateHeader, unless it has no such date that may be shown.
void append_dates(Buffer& out, const TablePlan& plan, std::string_view name, Row image) {
  std::string separator = fmt::format(R"({}"{}":{{)", out.empty() ? '{' : ',', name);
  const size_t begin = out.size();
  for (const TablePlan::DateField& field : plan.date_fields) {
    if (image.empty() || field.is_confidential || !is_impossible_date(image[field.index])) {
      continue;
    }
    const Column& column = plan.table->columns[field.index];
    out.append(std::exchange(separator, ","));
    out.append(field.name_json);
    out.append(":\"");
    if (column.type == ColumnType::kDate) {
      image[field.index].time.append_date(out);
    } else {
      image[field.index].time.append_date_time(out, ' ', column.length.value_or(0));
    }
    out.append('"');
  }
  out.append(out.size() == begin ? "" : "}");
}

// A key as Connect prints a struct in a header.
void append_header_key(Buffer& out, const StructPlan& key, Row row) {
  Arena arena;
  Buffer scratch;
  for (size_t i = 0; i < key.field_schemas().size(); ++i) {
    const ConnectSchema& field = key.field_schemas()[i];
    out.append(i == 0 ? '{' : ',');
    append_json_string(out, field.field);
    out.append(':');
    append_embedded_text(out, field, key.datum_of(i, row, arena, scratch));
  }
  out.append('}');
}

}  // namespace

RowEncoder::RowEncoder(const FormatOptions& options, const Clock& clock, size_t number,
                       RecordTransformer* transformer, MetadataEncoder* transactions)
    : options_(options),
      clock_(clock),
      number_(number),
      transformer_(transformer),
      transactions_(transactions),
      source_(options) {}

void RowEncoder::begin_rows(const TablePlan& plan, const Origin& origin) {
  plan_ = &plan;
  is_derived_ = origin.is_derived;
  if (transformer_ != nullptr) {
    copy_origin(origin);
  } else {
    source_.set(plan.database_json, plan.table_json, origin);
  }
  read_epoch_nanos_ = origin.read_epoch_nanos;
  read_clock();
}

void RowEncoder::copy_origin(const Origin& origin) {
  origin_ = origin;
  origin_.gtid = origin_texts_[0] = origin.gtid;
  origin_.file = origin_texts_[1] = origin.file;
  if (origin.query) {
    origin_.query = origin_texts_[2] = *origin.query;
  }
}

void RowEncoder::read_clock() {
  const int64_t nanos = epoch_nanos_ =
      read_epoch_nanos_ != 0 ? read_epoch_nanos_ : clock_.epoch_nanos();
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

bool RowEncoder::try_write(RecordBatch& batch, const RowChange& change) {
  if (!is_published(options_, change.operation)) {
    return true;
  }
  bool has_impossible_date = false;
  for (const TablePlan::DateField& field : plan_->date_fields) {
    if (field.is_impossible_in(change)) [[unlikely]] {
      if (!field.is_optional) {
        return false;
      }
      has_impossible_date = true;
    }
  }
  if (plan_->may_have_old_key(change) || is_derived_delete(change)) [[unlikely]] {
    return false;
  }
  write_row(batch, change, has_impossible_date, nullptr);
  return true;
}

void RowEncoder::write(RecordBatch& batch, const RowChange& change, const TablePlan* old_forms) {
  const auto is_impossible = [&](const auto& field) { return field.is_impossible_in(change); };
  write_row(batch, change, std::ranges::any_of(plan_->date_fields, is_impossible), old_forms);
}

void RowEncoder::write_row(RecordBatch& batch, const RowChange& change, bool has_impossible_date,
                           const TablePlan* old_forms) {
  failure_.reset();
  has_binwake_headers_ = has_impossible_date || !plan_->marked_columns.empty();
  if (old_forms != nullptr) {
    write_old_key_delete(batch, change, *old_forms);
  }
  if (change.operation == Operation::kUpdate) {
    write_update(batch, change);
  } else {
    write_event(batch, {change});
  }
  if (failure_) [[unlikely]] {
    throw PartlyEncoded(failure_->fault(), failure_->message());
  }
}

void RowEncoder::write_old_key_delete(RecordBatch& batch, const RowChange& change,
                                      const TablePlan& old_forms) {
  const Row row = change.operation == Operation::kRead ? change.after : change.before;
  if (plan_->find_change(plan_->corrected_key_columns, row) == nullptr) {
    return;
  }
  const TablePlan* const own = std::exchange(plan_, &old_forms);
  try {
    write_event(batch, {{Operation::kDelete, row, {}, change.number}});
  } catch (...) {
    plan_ = own;
    throw;
  }
  plan_ = own;
}

void RowEncoder::write_update(RecordBatch& batch, const RowChange& change) {
  if (options_.skip_unchanged_updates && is_unchanged(change)) {
    return;
  }
  if (plan_->key.empty() || same_text(plan_->key, change)) {
    write_event(batch, {change});
    return;
  }
  write_event(batch, {.change = {Operation::kDelete, change.before, {}, change.number},
                      .key_header = "__debezium.newkey",
                      .other_key = change.after});
  write_event(batch, {.change = {Operation::kCreate, {}, change.after, change.number},
                      .key_header = "__debezium.oldkey",
                      .other_key = change.before});
}

bool RowEncoder::is_unchanged(const RowChange& change) {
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

bool RowEncoder::same_text(const StructPlan& plan, const RowChange& change) {
  if (plan.is_unchanged(change.before, change.after)) {
    return true;
  }
  scratch_.clear();
  plan.write(scratch_, change.before);
  const size_t middle = scratch_.size();
  plan.write(scratch_, change.after);
  return scratch_.view().substr(0, middle) == scratch_.view(middle);
}

void RowEncoder::write_event(RecordBatch& batch, RowEvent event) {
  if (++times_uses_ > kEventsPerClockReading) {
    read_clock();
  }
  event.has_key =
      plan_->has_key(event.change.after.empty() ? event.change.before : event.change.after);
  if (transformer_ == nullptr) [[likely]] {
    write_envelope(batch, event);
    return;
  }
  transaction_json_.clear();
  write_transaction_block(transaction_json_);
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
void RowEncoder::write_transformed(RecordBatch& batch, const RowEvent& event) {
  const size_t bytes = batch.bytes.size();
  const size_t records = batch.records.size();
  RecordTransformer::RowWriter& writer = plan_->transformed_writers.at(number_);
  if (!writer) [[unlikely]] {
    writer = transformer_->open_rows(*plan_, number_ != 0);
  }
  try {
    writer(batch, event);
    if ((has_binwake_headers_ || is_derived_) && batch.records.size() > records) [[unlikely]] {
      // A record's headers are the last of its bytes.
      if (is_derived_) {
        append_header(batch.bytes, kDerivedHeader, kDerivedByCascade);
      }
      if (has_binwake_headers_ && !event.is_tombstone) {
        append_binwake_headers(batch.bytes, event.change);
      }
      batch.records.back().headers = batch.since(batch.records.back().headers.begin);
    }
  } catch (const Blocked&) {
    throw;
  } catch (const Error& error) {
    batch.bytes.truncate(bytes);
    failure_ = failure_.value_or(error);
  }
}

bool RowEncoder::has_tombstone(const RowChange& change) const {
  return change.operation == Operation::kDelete && options_.tombstones && options_.keys;
}

void RowEncoder::write_envelope(RecordBatch& batch, const RowEvent& event) {
  const RowChange& change = event.change;
  Record record{.topic = &plan_->topic};
  const size_t headers = batch.bytes.size();
  if (!event.key_header.empty()) [[unlikely]] {
    scratch_.clear();
    append_header_key(scratch_, plan_->key_in_header, event.other_key);
    append_header(batch.bytes, event.key_header, scratch_.view());
    record.headers = batch.since(headers);
  }
  if (is_derived_) [[unlikely]] {
    append_header(batch.bytes, kDerivedHeader, kDerivedByCascade);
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
    out.append(R"(,"transaction":)");
    write_transaction_block(out);
  }
  out.append(R"(,"op":")");
  out.append(static_cast<char>(change.operation));
  out.append(times_.view());
  if (is_transaction_last) {
    out.append(R"(,"transaction":)");
    write_transaction_block(out);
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

void RowEncoder::append_binwake_headers(Buffer& out, const RowChange& change) {
  scratch_.clear();
  append_dates(scratch_, *plan_, "before", change.before);
  append_dates(scratch_, *plan_, "after", change.after);
  if (!scratch_.empty()) {
    scratch_.append('}');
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

Slice RowEncoder::write_key(RecordBatch& batch, const RowEvent& event) {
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

void RowEncoder::write_transaction_block(Buffer& out) {
  if (transactions_ != nullptr) {
    transactions_->write_transaction_block(out);
  } else {
    out.append("null");
  }
}

void RowEncoder::write_images(Buffer& out, const RowChange& change) {
  constexpr std::string_view kBetween = R"(,"after":)";
  const auto write_image = [&](Row row) {
    row.empty() ? out.append("null") : plan_->row.write(out, row);
  };
  if (change.before.empty() || change.after.empty()) {
    write_image(change.before);
    out.append(kBetween);
    write_image(change.after);
  } else {
    plan_->row.write_both(out, change.before, kBetween, change.after);
  }
}

}  // namespace binwake::debezium
