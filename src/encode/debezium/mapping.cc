#include "encode/debezium/mapping.h"

#include <algorithm>

#include "base/text.h"
#include "encode/debezium/decimal_text.h"
#include "engine/column_policy.h"
#include "model/sql_string.h"

namespace binwake::debezium {
namespace {

using enum ColumnType;

std::string_view as_number(std::string_view text) {
  if (equal_ignoring_case(text, "TRUE")) {
    return "1";
  }
  return equal_ignoring_case(text, "FALSE") ? "0" : trim(text);
}

std::optional<int64_t> parse_integer(std::string_view text) {
  const std::string whole = rescale_decimal(as_number(text), 0).value_or("");
  if (const auto large = parse_number<uint64_t>(whole)) {
    return static_cast<int64_t>(*large);
  }
  return parse_number<int64_t>(whole);
}

std::optional<int64_t> parse_bits(std::string_view text) {
  uint64_t bits = 0;
  const char* end = text.data() + text.size();
  const bool is_binary = std::from_chars(text.data(), end, bits, 2).ptr == end;
  return is_binary ? static_cast<int64_t>(bits) : parse_integer(text);
}

std::optional<int64_t> parse_integral(const Column& column, std::string_view text) {
  switch (column.type) {
    case kTime:
      return parse_duration(text);
    case kBit:
      return parse_bits(text);
    default:
      return parse_integer(text);
  }
}

std::optional<DateTime> parse_day(const Column& column, std::string_view text) {
  std::optional<DateTime> time = DateTime::parse(text);
  if (time && !time->is_real()) {
    return column.nullable ? std::nullopt : std::optional(kEpoch);
  }
  // The epoch stands for CURRENT_TIMESTAMP, which Debezium leaves out where NULL can stand.
  const bool is_left_out = column.type == kTimestamp && column.nullable && time == kEpoch;
  return is_left_out ? std::nullopt : time;
}

}  // namespace

bool is_boolean_by_rule(std::span<const BooleanRule> rules, const TableId& table,
                        const Column& column) {
  return (column.type_name == "TINYINT" || column.type_name == "TINYINT UNSIGNED") &&
         std::ranges::any_of(rules, [&](const BooleanRule& rule) {
           return (!rule.checks_length || column.length == 1) &&
                  (rule.columns.empty() ||
                   matches_any(rule.columns, table.to_string() + '.' + column.name));
         });
}

Mapping map_column(const Column& column, const TypeModes& modes, const JsonStyle& style) {
  switch (column.type) {
    case kDate:
    case kTime:
    case kDateTime:
    case kTimestamp:
      return map_temporal(column, modes);
    case kChar:
    case kVarChar:
    case kText:
    case kEnum:
    case kSet:
    case kJson:
    case kUuid:
    case kInet4:
    case kInet6:
      return map_text(column, modes);
    case kBinary:
    case kVarBinary:
    case kBlob:
      return map_binary(modes);
    case kPoint:
    case kGeometry:
    case kVector:
      return map_spatial(column, modes.release);
    default:
      return map_number(column, modes, style);
  }
}

Mapping map_key_column(const Column& column, const TypeModes& modes, const JsonStyle& style) {
  Mapping mapping = map_column(column, modes, style);
  // Text has the same escapes in every mode, so that a change of mode keeps its key's bytes.
  if (modes.readable && engine::is_text(column.type)) {
    mapping.write = map_text(column, {}).write;
  }
  return mapping;
}

std::optional<Value> default_value(const Column& column, std::string& storage) {
  if (!column.default_text) {
    return std::nullopt;
  }
  storage = unescape_sql_string(*column.default_text, '\'', true);
  Value value{.state = Value::State::kPresent};
  const auto assign = [&](auto& member, const auto& parsed) -> std::optional<Value> {
    if (!parsed) {
      return std::nullopt;
    }
    member = *parsed;
    value.bytes = storage;
    return value;
  };
  switch (column.type) {
    case kFloat:
    case kDouble: {
      const std::string_view text = as_number(storage);
      return assign(value.real, parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0)));
    }
    case kDecimal:
      return assign(storage, rescale_decimal(as_number(storage), column.scale.value_or(0)));
    case kDate:
    case kDateTime:
    case kTimestamp:
      return assign(value.time, parse_day(column, storage));
    case kBinary:
      storage.resize(std::max<size_t>(storage.size(), column.length.value_or(1)), '\0');
      [[fallthrough]];
    case kChar:
    case kVarChar:
    case kVarBinary:
    case kEnum:
    case kSet:
    case kUuid:
    case kInet4:
    case kInet6:
      value.bytes = storage;
      return value;
    default:
      return column.type <= kTime ? assign(value.integer, parse_integral(column, storage))
                                  : std::nullopt;
  }
}

}  // namespace binwake::debezium
