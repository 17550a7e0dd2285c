#include "format/struct_plan.h"

#include <algorithm>
#include <bit>

#include "base/error.h"
#include "base/json_text.h"
#include "format/default_value.h"
#include "model/obstacle.h"

namespace binwake::format {
namespace {

// Empty if the value has no form.
std::string render(const Mapping& mapping, const Column& column, const Value& value) {
  WriterDetail detail = mapping.detail;
  if (column.type == ColumnType::kTimestamp && mapping.schema.type == "string") {
    detail.width = kTrimmedFraction;
  }
  Buffer text;
  mapping.write(text, value, detail);
  return text.str();
}

std::string_view describe_loss(const Column& column, Written written) {
  switch (written) {
    case Written::kYearMoved:
      return "a year before 100 was moved to 1970-2069; enable.time.adjuster=false keeps it";
    case Written::kNoSuchDay:
      return "a date that the calendar does not have was replaced; "
             "time.precision.mode=structured keeps it";
    case Written::kOutOfRange:
      return "a TIME outside 00:00 to 24:00 has no form in this time.precision.mode; "
             "adaptive_time_microseconds keeps it";
    default:
      break;
  }
  switch (column.type) {
    case ColumnType::kBigInt:
      return "a value of 2^63 or more turned negative; "
             "bigint.unsigned.handling.mode=precise keeps it";
    case ColumnType::kDecimal:
      return "a value has more digits than a double keeps; decimal.handling.mode=precise keeps it";
    case ColumnType::kTinyInt:
      return "a value other than 0 or 1 was published as true; declare it TINYINT to keep it";
    default:
      return "a value does not fit this time.precision.mode; adaptive_time_microseconds keeps it";
  }
}

void warn_of_missed_mask(std::span<const ColumnRule> rules, const TableId& table,
                         const std::string& column, Log& log) {
  const std::string whole = table.to_string() + '.' + column;
  if (is_to_be_hidden(rules, whole)) {
    log.warn_once(
        "column {} is published unmasked, as Debezium does: a column.truncate or "
        "propagate.source.type setting names it too, and only the first counts. Take it out of "
        "that",
        whole);
  } else if (is_to_be_hidden(rules, table.name + '.' + column) || is_to_be_hidden(rules, column)) {
    log.warn_once("column {0} is published unmasked: a mask needs its whole name, {0}", whole);
  }
}

// It compares no bytes, so equal values that were decoded apart may not count.
bool is_identical(const Value& one, const Value& other) {
  return one.state == other.state && one.integer == other.integer && one.time == other.time &&
         std::bit_cast<uint64_t>(one.real) == std::bit_cast<uint64_t>(other.real) &&
         one.bytes.data() == other.bytes.data() && one.bytes.size() == other.bytes.size();
}

// Each member starts with a comma. The caller then turns the first byte into the opening brace.
void close_object(Buffer& out, size_t begin) {
  if (out.size() == begin) {
    out.append(',');
  }
  out.append('}');
}

}  // namespace

StructPlan::StructPlan(const Table& table, std::span<const size_t> columns, const TypeModes& modes,
                       const JsonStyle& style, Log& log, std::span<const ColumnRule> rules)
    : table_(table),
      log_(log),
      omits_absent_(modes.readable),
      fails_conversion_(modes.fails_conversion) {
  for (const size_t index : columns) {
    add_field(index, modes, style);
    const ColumnRule* rule = find_rule(rules, table.id, table.columns[index]);
    if (rule != nullptr) {
      add_rule(*rule, modes);
    }
    if (!rules.empty() && (rule == nullptr || !rule->hides())) {
      warn_of_missed_mask(rules, table.id, table.columns[index].name, log);
    }
  }
}

void StructPlan::add_field(size_t index, const TypeModes& modes, const JsonStyle& style) {
  Column column = table_.columns[index];
  if (is_boolean_by_rule(modes.booleans, table_.id, column)) {
    column.type_name = "BOOLEAN";
  }
  const std::string name = adjusted_field_name(column.name, modes.field_names);
  if (modes.field_names != NameMode::kNone &&
      std::ranges::count(schemas_, name, &ConnectSchema::field) > 0) {
    throw Blocked(
        "two columns of table {} become the field {}. Set field.name.adjustment.mode=avro_unicode, "
        "or leave one out with column.exclude.list",
        table_.id.to_string(), name);
  }
  const Mapping mapping = map_column(column, modes, style);
  ConnectSchema& schema = schemas_.emplace_back(mapping.schema.as(name, column.nullable));
  if (modes.with_comments && column.comment) {
    schema.doc = *column.comment;
  }
  std::string storage;
  if (const auto value = modes.readable ? std::nullopt : default_value(column, storage)) {
    schema.default_json = render(mapping, column, *value);
  }

  Field& field = fields_.emplace_back(Field{
      .column = index,
      .prefix = ',' + json_string(name) + ':',
      .write = mapping.write,
      .detail = mapping.detail,
  });
  const bool has_default = !schema.default_json.empty();
  field.null_is_hidden = has_default && style.null_as_default;
  field.for_null = field.null_is_hidden ? schema.default_json : "null";
  if (column.nullable || has_default) {
    field.for_no_such_day = column.nullable ? field.for_null : schema.default_json;
  } else if (column.type >= ColumnType::kDate && column.type <= ColumnType::kTimestamp &&
             column.type != ColumnType::kTime) {
    field.for_no_such_day = render(mapping, column, {.time = kEpoch});
  }
  if (may_be_left_out(column.type)) {
    field.for_absent = render(mapping, column, {.bytes = modes.unavailable_value});
  }
}

void StructPlan::add_rule(const ColumnRule& rule, const TypeModes& modes) {
  Field& field = fields_.back();
  field.alter =
      apply_rule(rule, table_.columns[field.column], modes.with_comments, schemas_.back());
  if (rule.hides() && !field.alter) {
    log_.warn_once(
        "column {} is not text, so it is published unmasked, as Debezium does. Leave it out with "
        "column.exclude.list",
        name_of(field));
  }
}

[[gnu::always_inline]] inline void StructPlan::write_cell(Buffer& out, Field& field,
                                                          const Value& value) {
  if (value.state == Value::State::kPresent) {
    const Written written = field.write(out, value, field.detail);
    if (written != Written::kExact) [[unlikely]] {
      write_inexact(out, field, written);
    }
  } else if (value.state == Value::State::kNull) {
    out.append(field.for_null);
    if (field.null_is_hidden && !field.has_warned) [[unlikely]] {
      warn(field,
           "NULL was published as the column's default; "
           "the converter's replace.null.with.default=false keeps it");
    }
  } else {
    write_absent(out, field);
  }
}

void StructPlan::write_altered(Buffer& out, Field& field, const Value& value) {
  const size_t begin = out.size();
  if (value.state == Value::State::kNull) {
    out.append("null");
  } else {
    write_cell(out, field, value);
  }
  const std::string altered = field.alter(out.view(begin));
  out.truncate(begin);
  if (altered == "null") {
    write_cell(out, field, {});
  } else {
    out.append(altered);
  }
}

void StructPlan::write_value(Buffer& out, size_t index, Row row) {
  Field& field = fields_[index];
  if (field.alter) [[unlikely]] {
    write_altered(out, field, row[field.column]);
  } else {
    write_cell(out, field, row[field.column]);
  }
}

[[gnu::always_inline]] inline void StructPlan::write_member(Buffer& out, Field& field,
                                                            const Value& value) {
  if (value.state == Value::State::kAbsent && omits_absent_) [[unlikely]] {
    return;
  }
  out.append(field.prefix);
  if (field.alter) [[unlikely]] {
    write_altered(out, field, value);
  } else {
    write_cell(out, field, value);
  }
}

void StructPlan::write(Buffer& out, Row row) {
  const size_t begin = out.size();
  for (Field& field : fields_) {
    write_member(out, field, row[field.column]);
  }
  close_object(out, begin);
  out.replace(begin, '{');
}

void StructPlan::write_both(Buffer& out, Row before, std::string_view between, Row after) {
  places_.resize(fields_.size() + 1);
  for (size_t i = 0; i < fields_.size(); ++i) {
    places_[i] = out.size();
    write_member(out, fields_[i], before[fields_[i].column]);
  }
  places_.back() = out.size();
  close_object(out, places_.front());
  out.append(between);

  const size_t begin = out.size();
  size_t first_unwritten = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (const size_t column = fields_[i].column; !is_identical(before[column], after[column])) {
      out.repeat(places_[first_unwritten], places_[i]);
      write_member(out, fields_[i], after[column]);
      first_unwritten = i + 1;
    }
  }
  out.repeat(places_[first_unwritten], places_.back());
  close_object(out, begin);
  out.replace(places_.front(), '{');
  out.replace(begin, '{');
}

bool StructPlan::is_unchanged(Row before, Row after) const {
  return std::ranges::all_of(fields_, [&](const Field& field) {
    return is_identical(before[field.column], after[field.column]);
  });
}

void StructPlan::write_inexact(Buffer& out, Field& field, Written written) {
  const std::string_view loss = describe_loss(table_.columns[field.column], written);
  if (written == Written::kOutOfRange && fails_conversion_) {
    throw Error("event.converting.failure.handling.mode is fail, and in column {} {}",
                name_of(field), loss);
  }
  if (written == Written::kNoSuchDay || written == Written::kOutOfRange) {
    if (field.for_no_such_day.empty()) {
      throw Error("column {} cannot be NULL, and {}", name_of(field), loss);
    }
    out.append(field.for_no_such_day);
  }
  warn(field, loss);
}

void StructPlan::write_absent(Buffer& out, const Field& field) const {
  if (field.for_absent.empty()) {
    throw Error(
        "the row image leaves out column {}, so its value is not known. The session that wrote it "
        "had binlog_row_image=MINIMAL: set it to FULL there, then take a new snapshot with binwake "
        "offsets reset",
        name_of(field));
  }
  log_.warn_once(
      "a row image leaves out column {}, so unavailable.value.placeholder stands for it; "
      "binlog_row_image=FULL keeps it",
      name_of(field));
  out.append(field.for_absent);
}

void StructPlan::warn(Field& field, std::string_view loss) {
  if (!std::exchange(field.has_warned, true)) {
    log_.warn_once("column {}: {}", name_of(field), loss);
  }
}

std::string StructPlan::name_of(const Field& field) const {
  return table_.id.to_string() + '.' + table_.columns[field.column].name;
}

}  // namespace binwake::format
