#include "encode/debezium/struct_plan.h"

#include <algorithm>
#include <atomic>
#include <bit>

#include "base/error.h"
#include "base/json_text.h"
#include "encode/debezium/lossy_forms.h"
#include "encode/debezium/mapping.h"
#include "model/bad_event.h"
#include "model/setting_ids.h"
#include "model/table_description.h"

namespace binwake::debezium {
namespace {

// Empty if the value has no form.
std::string render(const Mapping& mapping, const Value& value) {
  WriterOptions detail = mapping.detail;
  if (mapping.schema.name == "io.debezium.time.ZonedTimestamp") {
    detail.width = kTrimmedFraction;
  }
  Buffer text;
  mapping.write.json(text, value, detail);
  return text.str();
}

// Connect only: a pipeline's values are exact.
std::string_view describe_loss(const Column& column, WriteResult written) {
  switch (written) {
    case WriteResult::kYearMoved:
      return "a year before 100 was moved to 1970-2069, as enable.time.adjuster=true asks";
    case WriteResult::kNoSuchDay:
      return "a zero or impossible date was replaced, as zero.date.handling.mode=epoch asks";
    case WriteResult::kOutOfRange:
      return "a TIME outside 00:00 to 24:00 has no form in this time.precision.mode; "
             "adaptive_time_microseconds keeps it";
    default:
      break;
  }
  switch (column.type) {
    case ColumnType::kBigInt:
      return "a value of 2^63 or more turned negative, as bigint.unsigned.handling.mode=long asks";
    case ColumnType::kDecimal:
      return "a value has more digits than a double keeps; decimal.handling.mode=precise keeps it";
    case ColumnType::kTinyInt:
      return "a value other than 0 or 1 was published as true, as the config asks";
    default:
      return "a value does not fit this time.precision.mode; adaptive_time_microseconds keeps it";
  }
}

void describe_source(const Column& column, bool with_comment, ConnectSchema& schema) {
  const auto add = [&](const std::string& name, const std::string& text) {
    schema.parameters.emplace_back("__debezium.source.column." + name, text);
  };
  add("type", column.type_name);
  if (const auto length = described_length(column)) {
    add("length", std::to_string(*length));
  }
  if (column.scale) {
    add("scale", std::to_string(*column.scale));
  }
  if (with_comment && !column.comment.value_or("").empty()) {
    add("comment", *column.comment);
  }
  add("name", column.name);
}

// Adds the parameters by which Debezium shows a rule in the schema.
void describe_rule(const ColumnRule& rule, const Column& column, bool with_comment,
                   ConnectSchema& schema) {
  if (rule.hides()) {
    schema.parameters.emplace_back("masked", "true");
  } else if (rule.kind != ColumnRule::Kind::kTruncate) {
    describe_source(column, with_comment, schema);
  } else if (engine::truncates(rule, column)) {
    schema.parameters.emplace_back("truncateLength", std::to_string(rule.length));
  }
}

bool has_day(ColumnType type) {
  return type == ColumnType::kDate || type == ColumnType::kDateTime ||
         type == ColumnType::kTimestamp;
}

// A registry needs the default of a new NOT NULL column. Readable values show no other, since a
// consumer would put it in place of NULL.
std::optional<Value> schema_default(const Column& column, const TypeModes& modes, bool is_in_key,
                                    std::string& storage) {
  const bool replaces_null =
      is_in_key ? modes.lossy.null_as_default_in_key : modes.lossy.null_as_default;
  if (modes.omits_absent || (modes.readable && column.nullable && !replaces_null)) {
    return std::nullopt;
  }
  std::optional<Value> value = default_value(column, storage);
  if (value && modes.readable && has_day(column.type)) {
    value->time = DateTime::parse(storage).value_or(value->time);  // a zero date stays one
  }
  return value;
}

// Compares the addresses of bytes, so equal values that were decoded separately may differ.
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

std::vector<PlannedColumn> every_column_of(const Table& table) {
  std::vector<PlannedColumn> columns(table.columns.size());
  for (size_t i = 0; i < columns.size(); ++i) {
    columns[i].index = i;
  }
  return columns;
}

StructPlan::StructPlan(const Table& table, std::span<const PlannedColumn> columns,
                       const TypeModes& modes, const JsonStyle& style, Log& log)
    : table_(table),
      log_(log),
      omits_absent_(modes.omits_absent),
      fails_conversion_(modes.fails_conversion),
      lossy_(modes.lossy),
      allows_unavailable_value_(modes.allows_unavailable_value) {
  for (const PlannedColumn& planned : columns) {
    const Column& column = table.columns[planned.index];
    if (const auto text = planned.rewriter ? planned.rewriter->changed_column() : std::nullopt) {
      add_field(planned, *text, {.field_names = modes.field_names}, style);
    } else if (is_boolean_by_rule(modes.booleans, table.id, column)) {
      Column boolean = column;
      boolean.type_name = "BOOLEAN";
      add_field(planned, boolean,
                {.lossy = {.rounded_booleans = true},
                 .with_comments = modes.with_comments,
                 .field_names = modes.field_names},
                style);
    } else {
      add_field(planned, column, modes, style);
    }
    add_rules(planned, modes, style);
  }
}

void StructPlan::add_field(const PlannedColumn& planned, const Column& column,
                           const TypeModes& modes, const JsonStyle& style) {
  const std::string name = adjusted_field_name(column.name, modes.field_names);
  if (modes.field_names != NameMode::kNone &&
      std::ranges::count(schemas_, name, &ConnectSchema::field) > 0) {
    throw Blocked(
        "two columns of table {} become the field {}. {} one out with {}", table_.id.to_string(),
        name,
        UserMessage("Set field.name.adjustment.mode=avro_unicode, or leave").for_pipeline("Leave"),
        setting::kExcludeColumns);
  }
  const Mapping mapping = (planned.is_in_key ? map_key_column : map_column)(column, modes, style);
  ConnectSchema& schema =
      schemas_.emplace_back(mapping.schema.as(name, column.nullable || planned.is_made_optional));
  schema.column = ColumnId{table_.id, column.name}.to_string();
  for (size_t i = 1; i < planned.origins.size(); ++i) {
    schema.inherited_names.push_back(
        adjusted_field_name(planned.origins[i].name, modes.field_names));
  }
  if (modes.with_comments && column.comment) {
    schema.doc = *column.comment;
  }
  std::string storage;
  if (const auto value = schema_default(column, modes, planned.is_in_key, storage)) {
    JsonStyle in_schema = style;
    in_schema.with_schema = true;
    schema.default_json = render(map_column(column, modes, in_schema), *value);
  }

  Field& field = fields_.emplace_back(Field{
      .column = planned.index,
      .prefix = ',' + json_string(name) + ':',
      .write = mapping.write,
      .detail = mapping.detail,
      .may_be_unknown = planned.may_be_unknown,
  });
  field.null_is_hidden = schema.takes_default(style.nulls);
  field.for_null = field.null_is_hidden ? schema.default_json : "null";
  field.for_time_outside_day = column.nullable ? field.for_null : schema.default_json;
  if (!lossy_.epoch_dates) {
    field.for_no_such_day = planned.is_in_key ? "" : "null";
  } else if (has_day(column.type)) {
    field.for_no_such_day = field.for_time_outside_day.empty() ? render(mapping, {.time = kEpoch})
                                                               : field.for_time_outside_day;
  }
  if (may_be_left_out(table_.columns[planned.index].type)) {
    field.for_absent = render(mapping, {.bytes = modes.unavailable_value});
  }
  // A consumer would put the default in place of a null that does not stand for NULL.
  if (planned.is_made_optional) {
    schema.default_json.clear();
  }
}

void StructPlan::add_rules(const PlannedColumn& planned, const TypeModes& modes,
                           const JsonStyle& style) {
  Field& field = fields_.back();
  if (planned.rewriter) {
    field.rewrite = std::make_unique<Rewrite>(Rewrite{
        *planned.rewriter, planned.rewriter->changed_column() ? TypeModes().unavailable_value
                                                              : modes.unavailable_value});
  }
  const ColumnRule* deciding = engine::deciding_rule(planned.rules);
  if (deciding == nullptr || planned.is_in_key) {
    return;
  }
  const Column& column = table_.columns[field.column];
  ConnectSchema& schema = schemas_.back();
  // In Debezium only the first rule counts, so the type that it propagates stays in the schema.
  if (const ColumnRule* first = planned.rules[0];
      first != deciding && first->kind != ColumnRule::Kind::kTruncate) {
    describe_rule(*first, column, modes.with_comments, schema);
  }
  describe_rule(*deciding, column, modes.with_comments, schema);
  if (engine::truncates(*deciding, column) && schema.type == "string" &&
      !engine::is_text(column.type)) {
    const Column text{.type = ColumnType::kText};
    field.rewrite = std::make_unique<Rewrite>(Rewrite{
        engine::ValueRewriter::of(*deciding, text).value(), modes.unavailable_value, field.write});
    field.write = map_column(text, {}, style).write;
  }
}

[[gnu::always_inline]] inline std::string_view StructPlan::on_null(const Field& field) const {
  if (field.null_is_hidden) [[unlikely]] {
    warn(field, "NULL was published as the column's default, as the converter's settings ask");
  }
  return field.for_null;
}

[[gnu::always_inline]] inline void StructPlan::write_cell(Buffer& out, const Field& field,
                                                          const Value& value) const {
  if (value.state == Value::State::kPresent) {
    const WriteResult written = field.write.json(out, value, field.detail);
    if (written != WriteResult::kExact) [[unlikely]] {
      out.append(on_inexact(field, written));
    }
  } else if (value.state == Value::State::kNull) {
    out.append(on_null(field));
  } else {
    out.append(on_absent(field));
  }
}

Datum StructPlan::cell_datum(const Field& field, const Writers& write, const Value& value,
                             Arena& arena, Buffer& scratch) const {
  Datum datum;
  std::string_view substitute;
  if (value.state == Value::State::kPresent) {
    DatumSink sink(datum, arena, scratch);
    const WriteResult written = write.datum(sink, value, field.detail);
    if (written != WriteResult::kExact) [[unlikely]] {
      substitute = on_inexact(field, written);
    }
  } else if (value.state == Value::State::kAbsent) {
    substitute = on_absent(field);
  } else if (field.null_is_hidden) {
    substitute = on_null(field);
  }
  if (!substitute.empty()) [[unlikely]] {
    datum = datum_of_json(schemas_[&field - fields_.data()], substitute, arena);
  }
  return datum;
}

Datum StructPlan::datum_of(size_t index, Row row, Arena& arena, Buffer& scratch) const {
  const Field& field = fields_[index];
  if (field.rewrite) [[unlikely]] {
    const Value value = rewritten(field, row[field.column]);
    return arena.keep(cell_datum(field, field.write, value, arena, scratch));
  }
  return cell_datum(field, field.write, row[field.column], arena, scratch);
}

void StructPlan::write_rewritten(Buffer& out, const Field& field, const Value& value) const {
  write_cell(out, field, rewritten(field, value));
}

Value StructPlan::rewritten(const Field& field, Value value) const {
  thread_local Buffer rewritten_bytes;
  const Rewrite& rewrite = *field.rewrite;
  if (value.state == Value::State::kAbsent) {
    if (field.may_be_unknown) {
      return value;
    }
    std::ignore = on_absent(field);
    value = {.state = Value::State::kPresent, .bytes = rewrite.placeholder};
  }
  if (rewrite.stringify && value.state == Value::State::kPresent) {
    Arena arena;
    Buffer scratch;
    const Datum text = cell_datum(field, *rewrite.stringify, value, arena, scratch);
    value = text.is_null ? Value() : Value{.state = value.state, .bytes = text.bytes};
    return rewrite.rewriter.apply(value, rewritten_bytes);
  }
  return rewrite.rewriter.apply(value, rewritten_bytes);
}

void StructPlan::write_value(Buffer& out, size_t index, Row row) const {
  const Field& field = fields_[index];
  if (field.rewrite) [[unlikely]] {
    write_rewritten(out, field, row[field.column]);
  } else {
    write_cell(out, field, row[field.column]);
  }
}

[[gnu::always_inline]] inline void StructPlan::write_member(Buffer& out, const Field& field,
                                                            const Value& value) const {
  if (value.state == Value::State::kAbsent && omits_absent_ && !field.may_be_unknown) [[unlikely]] {
    if (!value.bytes.empty() && !field.rewrite) {
      // The prefix ends in the name's closing quote and a colon.
      out.append(std::string_view(field.prefix).substr(0, field.prefix.size() - 2));
      out.append(R"(:diff":)");
      out.append(value.bytes);
    }
    return;
  }
  out.append(field.prefix);
  if (field.rewrite) [[unlikely]] {
    write_rewritten(out, field, value);
  } else {
    write_cell(out, field, value);
  }
}

void StructPlan::write(Buffer& out, Row row) const {
  const size_t begin = out.size();
  for (const Field& field : fields_) {
    write_member(out, field, row[field.column]);
  }
  close_object(out, begin);
  out.replace(begin, '{');
}

void StructPlan::write_both(Buffer& out, Row before, std::string_view between, Row after) const {
  // Where each member of the first image starts, and where the last one ends.
  thread_local std::vector<size_t> kept_offsets;
  kept_offsets.resize(fields_.size() + 1);
  const std::span offsets(kept_offsets);
  for (size_t i = 0; i < fields_.size(); ++i) {
    offsets[i] = out.size();
    write_member(out, fields_[i], before[fields_[i].column]);
  }
  offsets.back() = out.size();
  close_object(out, offsets.front());
  out.append(between);

  const size_t begin = out.size();
  size_t first_unwritten = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (const size_t column = fields_[i].column; !is_identical(before[column], after[column])) {
      out.repeat(offsets[first_unwritten], offsets[i]);
      write_member(out, fields_[i], after[column]);
      first_unwritten = i + 1;
    }
  }
  out.repeat(offsets[first_unwritten], offsets.back());
  close_object(out, begin);
  out.replace(offsets.front(), '{');
  out.replace(begin, '{');
}

bool StructPlan::is_unchanged(Row before, Row after) const {
  return std::ranges::all_of(fields_, [&](const Field& field) {
    return is_identical(before[field.column], after[field.column]);
  });
}

// Connect only: a pipeline's values are exact.
std::string_view StructPlan::on_inexact(const Field& field, WriteResult written) const {
  const Column& column = table_.columns[field.column];
  const std::string_view loss = describe_loss(column, written);
  if (written == WriteResult::kOversized) {
    refuse_oversized(name_of(field), column.is_boolean());
  }
  if (written == WriteResult::kNoSuchDay) {
    if (field.for_no_such_day.empty()) {
      throw ValueRefused(
          "column {} holds a zero or impossible date, and is in the records' key, where null would "
          "give two rows one key. Set time.precision.mode=structured to keep such dates, choose "
          "another key with {}, or set zero.date.handling.mode=epoch to publish them as 1970-01-01",
          name_of(field), setting::kKeyColumns);
    }
    if (lossy_.epoch_dates) {
      warn(field, loss);
    }
    return field.for_no_such_day;
  }
  if (written == WriteResult::kOutOfRange) {
    if (fails_conversion_) {
      throw Error(Fault{"conversion_failed", name_of(field)},
                  "event.converting.failure.handling.mode is fail, and in column {} {}",
                  name_of(field), loss);
    }
    if (field.for_time_outside_day.empty()) {
      throw Error(Fault{"null_not_allowed", name_of(field)}, "column {} cannot be NULL, and {}",
                  name_of(field), loss);
    }
  }
  warn(field, loss);
  return written == WriteResult::kOutOfRange ? field.for_time_outside_day : std::string_view();
}

std::string_view StructPlan::on_absent(const Field& field) const {
  if (field.may_be_unknown) {
    return "null";
  }
  if (field.for_absent.empty()) {
    throw Error(Fault{"column_not_logged", name_of(field)},
                "the row image leaves out column {}, so its value is not known. The session that "
                "wrote it had binlog_row_image=MINIMAL: set it to FULL there, then take a new "
                "snapshot with {}. If it is a generated column on MariaDB 11.8, add it to {}",
                name_of(field), setting::kNewSnapshot, setting::kExcludeColumns);
  }
  if (!allows_unavailable_value_) {
    throw ValueRefused(
        "the row image leaves out column {}, as under binlog_row_image=NOBLOB, so its value is not "
        "known. Set that to FULL, and take a new snapshot with {}. {}If it is a generated column "
        "on MariaDB 11.8, add it to {}",
        name_of(field), setting::kNewSnapshot,
        UserMessage("Or set {}=__debezium_unavailable_value to publish that text in its place. ",
                    setting::kPlaceholder)
            .or_else(""),
        setting::kExcludeColumns);
  }
  // Connect only.
  log_.warn_once(
      "a row image leaves out column {}, so unavailable.value.placeholder stands for it; "
      "binlog_row_image=FULL keeps it",
      name_of(field));
  return field.for_absent;
}

void StructPlan::warn(const Field& field, std::string_view loss) const {
  if (const std::atomic_ref has_warned(field.has_warned); !has_warned) {
    has_warned = true;
    log_.warn_once("column {}: {}", name_of(field), loss);
  }
}

std::string StructPlan::name_of(const Field& field) const {
  return table_.id.to_string() + '.' + table_.columns[field.column].name;
}

}  // namespace binwake::debezium
