#include "source/binlog/row_decoder.h"

#include <algorithm>
#include <bit>

#include "source/binlog/binary_json.h"
#include "source/binlog/column_values.h"
#include "source/binlog/compression.h"
#include "source/binlog/table_map.h"

namespace binwake::binlog {
namespace {

using enum EventType;

Operation operation_of(EventType type) {
  if (type == kWriteRows || type == kWriteRowsV1) {
    return Operation::kCreate;
  }
  return type == kDeleteRows || type == kDeleteRowsV1 ? Operation::kDelete : Operation::kUpdate;
}

ImageColumns read_columns(Cursor& in, size_t column_count) {
  ImageColumns columns{in.bytes(bitmap_size(column_count))};
  for (size_t i = 0; i < column_count; ++i) {
    columns.count += bit_at(columns.bitmap, i) ? 1 : 0;
  }
  return columns;
}

using enum FieldType;

template <size_t Width>
int64_t read_integer(Cursor& in, const Column& column) {
  return column.is_unsigned ? static_cast<int64_t>(in.little(Width)) : in.signed_little(Width);
}

const std::string& label_at(const Column& column, uint64_t index) {
  if (index >= column.labels.size()) {
    throw Error(Fault{"unknown_label", column.name},
                "column {} holds label number {}, and its definition has only {}", column.name,
                index + 1, column.labels.size());
  }
  return column.labels[index];
}

[[gnu::noinline]] std::string_view set_text(uint64_t members, const Column& column,
                                            Buffer& scratch) {
  scratch.clear();
  for (; members != 0; members &= members - 1) {
    if (!scratch.empty()) {
      scratch.append(',');
    }
    scratch.append(label_at(column, static_cast<uint64_t>(std::countr_zero(members))));
  }
  return scratch.view();
}

std::string_view read_string(Cursor& in, const ColumnPlan& plan, Buffer& scratch,
                             Buffer& expanded) {
  const bool is_short = plan.type == kString || plan.type == kVarChar;
  const size_t short_length_size = plan.size > 255 ? 2 : 1;
  const std::string_view bytes = in.bytes(in.little(is_short ? short_length_size : plan.size));
  if (plan.is_compressed) [[unlikely]] {
    expand_column(bytes, expanded);
    const std::string_view text =
        plan.charset == nullptr ? expanded.view() : plan.charset->to_utf8(expanded.view(), scratch);
    if (text.data() == expanded.view().data()) {
      scratch.swap(expanded);
    }
    return text;
  }
  if (plan.charset != nullptr) {
    return plan.charset->to_utf8(bytes, scratch);
  }
  if (plan.column->type >= ColumnType::kUuid) [[unlikely]] {
    scratch.clear();
    append_address_text(scratch, plan.column->type, bytes);
    return scratch.view();
  }
  if (plan.column->type != ColumnType::kBinary || bytes.size() >= plan.size) {
    return bytes;
  }
  // The log leaves out the zeros that fill a BINARY.
  scratch.clear();
  scratch.append(bytes);
  scratch.append(plan.size - bytes.size(), '\0');
  return scratch.view();
}

void read_value(Cursor& in, const ColumnPlan& plan, Value& value, Buffer& scratch,
                Buffer& expanded) {
  constexpr int64_t kYearBase = 1900;
  const Column& column = *plan.column;
  switch (plan.type) {
    case kTiny:
      value.integer = read_integer<1>(in, column);
      break;
    case kShort:
      value.integer = read_integer<2>(in, column);
      break;
    case kInt24:
      value.integer = read_integer<3>(in, column);
      break;
    case kLong:
      value.integer = read_integer<4>(in, column);
      break;
    case kLongLong:
      value.integer = read_integer<8>(in, column);
      break;
    case kBit:
      value.integer = static_cast<int64_t>(in.big(bitmap_size(plan.size)));
      break;
    case kYear:
      value.integer = in.u8();
      value.integer += value.integer == 0 ? 0 : kYearBase;
      break;
    case kFloat:
      value.real = std::bit_cast<float>(in.u32());
      break;
    case kDouble:
      value.real = std::bit_cast<double>(in.u64());
      break;
    case kDecimal:
      scratch.clear();
      read_decimal(in, plan.size, plan.scale, scratch);
      value.bytes = scratch.view();
      break;
    case kDate:
      value.time = read_date(in);
      break;
    case kDateTime:
      value.time = read_date_time(in, plan.size);
      break;
    case kTimestamp:
      value.time = read_timestamp(in, plan.size);
      break;
    case kTime:
      value.integer = read_time(in, plan.size);
      break;
    case kOldDateTime:
      value.time = read_old_date_time(in);
      break;
    case kOldTimestamp:
      value.time = read_old_timestamp(in);
      break;
    case kOldTime:
      value.integer = read_old_time(in);
      break;
    case kEnum: {
      const uint64_t number = in.little(plan.size);
      value.integer = static_cast<int64_t>(number);
      const bool has_label = number != 0 && !column.labels.empty();
      value.bytes = has_label ? std::string_view(label_at(column, number - 1)) : "";
      break;
    }
    case kSet:
      value.integer = static_cast<int64_t>(in.little(plan.size));
      value.bytes = column.labels.empty() ? "" : set_text(value.integer, column, scratch);
      break;
    default:
      value.bytes = read_string(in, plan, scratch, expanded);
  }
}

// A value's first bytes give its length, so an equal prefix means an equal value.
bool take_unchanged(Cursor& in, size_t index, RowScratch& scratch) {
  const std::string_view logged = scratch.before.logged[index];
  const Value& before = scratch.before.values[index];
  if (before.state != Value::State::kPresent || !in.rest().starts_with(logged)) {
    return false;
  }
  in.skip(logged.size());
  scratch.after.values[index] = before;
  return true;
}

}  // namespace

bool is_rows_event(EventType type) {
  return (type >= kWriteRowsV1 && type <= kDeleteRowsV1) ||
         (type >= kWriteRows && type <= kDeleteRows) || type == kPartialUpdateRows;
}

RowsEvent RowsEvent::parse(const Event& event) {
  constexpr uint16_t kNoForeignKeyChecks = 2;
  constexpr uint16_t kUsesSqlForeignKeys = 16;
  Cursor in(event.body);
  RowsEvent rows;
  rows.table_number = in.little(6);
  rows.operation = operation_of(event.type);
  rows.has_json_diffs = event.type == kPartialUpdateRows;
  const uint16_t flags = in.u16();
  rows.checks_foreign_keys = (flags & kNoForeignKeyChecks) == 0;
  rows.logs_cascades = (flags & kUsesSqlForeignKeys) != 0;
  if (event.type > kDeleteRowsV1) {
    in.skip(uint64_t{in.u16()} - 2);  // extra data, whose length counts itself
  }
  rows.column_count = static_cast<uint32_t>(in.packed());
  if (rows.operation != Operation::kCreate) {
    rows.before = read_columns(in, rows.column_count);
  }
  if (rows.operation != Operation::kDelete) {
    rows.after = read_columns(in, rows.column_count);
  }
  if (rows.before.count + rows.after.count == 0 && !in.empty()) {
    throw Error("damaged data: rows of no columns");
  }
  rows.rows = in;
  return rows;
}

RowDecoder::RowDecoder(const TableMap& map, TablePtr definition, bool is_mysql_5_7)
    : RowLayout(std::move(definition)),
      is_mysql_5_7_(is_mysql_5_7),
      has_uncertain_labels_(std::ranges::any_of(table()->columns, &Column::has_uncertain_labels)) {
  for (size_t i = 0; i < map.fields.size(); ++i) {
    const Field& field = map.fields[i];
    const Column& column = i < table()->columns.size() ? table()->columns[i] : hidden_column_;
    const bool is_text = has_charset(column.type) && !column.charset.empty();
    const Charset* charset = is_text ? &Charset::named(column.charset) : nullptr;
    plans_.push_back({field.type, field.size, field.scale, &column, charset, field.is_compressed});
    json_columns_ += field.type == kJson ? 1 : 0;
  }
}

void RowDecoder::decode(const EncodedRows& rows, RowScratch& scratch, const Visitor& visit) const {
  decode(RowsEvent::parse({.type = static_cast<EventType>(rows.format), .body = rows.bytes}),
         scratch, visit);
}

void RowDecoder::decode(RowsEvent event, RowScratch& scratch, const Visitor& visit) const {
  // A member that a column's type does not use has to be zero.
  if (scratch.table != table() || scratch.before.values.size() != plans_.size()) {
    scratch.table = table();
    for (RowScratch::Image* image : {&scratch.before, &scratch.after}) {
      image->values.assign(plans_.size(), {});
      image->converted.resize(std::max(image->converted.size(), plans_.size()));
      image->logged.resize(plans_.size());
    }
  }
  for (RowChange change{.operation = event.operation}; !event.rows.empty(); ++change.number) {
    try {
      next(event, scratch, change);
    } catch (const Error& error) {
      throw UndecodableRows(error.fault(), error.message());
    }
    visit(change);
  }
}

void RowDecoder::next(RowsEvent& event, RowScratch& scratch, RowChange& change) const {
  if (event.column_count != plans_.size()) {
    throw Error("damaged data: rows of {} columns for a table of {}", event.column_count,
                plans_.size());
  }
  if (event.operation != Operation::kCreate) {
    read_image(event.rows, event.before, {}, false, scratch, scratch.before);
    change.before = scratch.before.values;
  }
  if (event.operation != Operation::kDelete) {
    std::string_view json_diffs;
    if (event.has_json_diffs && (event.rows.packed() & 1) != 0) {
      json_diffs = event.rows.bytes(bitmap_size(json_columns_));
    }
    read_image(event.rows, event.after, json_diffs, !change.before.empty(), scratch, scratch.after);
    change.after = scratch.after.values;
  }
}

[[gnu::flatten]] void RowDecoder::read_image(Cursor& in, ImageColumns columns,
                                             std::string_view json_diffs, bool follows_before,
                                             RowScratch& scratch, RowScratch::Image& image) const {
  const std::string_view nulls = in.bytes(bitmap_size(columns.count));
  size_t present = 0;
  size_t json_columns = 0;
  for (size_t i = 0; i < plans_.size(); ++i) {
    Value& value = image.values[i];
    const bool is_json = plans_[i].type == kJson;
    const bool is_diff = is_json && !json_diffs.empty() && bit_at(json_diffs, json_columns++);
    const char* const start = in.rest().data();
    if (!bit_at(columns.bitmap, i)) {
      value.state = Value::State::kAbsent;
      value.bytes = {};
    } else if (bit_at(nulls, present++)) {
      value.state = Value::State::kNull;
    } else if (follows_before && !is_diff && take_unchanged(in, i, scratch)) {
      continue;
    } else if (is_json) {
      read_json(in, i, is_diff, scratch.before, image);
    } else {
      value.state = Value::State::kPresent;
      read_value(in, plans_[i], value, image.converted[i], scratch.expanded);
    }
    image.logged[i] = {start, in.rest().data()};
  }
}

[[gnu::noinline]] void RowDecoder::read_json(Cursor& in, size_t index, bool is_diff,
                                             const RowScratch::Image& before,
                                             RowScratch::Image& image) const {
  const std::string_view bytes = in.bytes(in.little(plans_[index].size));
  Value& value = image.values[index];
  Buffer& text = image.converted[index];
  text.clear();
  if (!is_diff) {
    append_binary_json(text, bytes, is_mysql_5_7_);
  } else if (before.values[index].state == Value::State::kPresent) {
    append_patched_json(text, before.logged[index].substr(plans_[index].size), bytes);
  } else if (shows_json_diffs_) {
    append_json_diffs(text, bytes);
    value.state = Value::State::kAbsent;
    value.bytes = text.view();
    return;
  } else {
    throw Error(
        Fault{"partial_json", plans_[index].column->name},
        "column {} is logged as a partial update, without its document. The session that made it "
        "needs binlog_row_image=FULL",
        plans_[index].column->name);
  }
  value.state = Value::State::kPresent;
  value.bytes = text.view();
}

}  // namespace binwake::binlog
