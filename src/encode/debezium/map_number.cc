#include <array>

#include "base/text.h"
#include "encode/debezium/connect_text.h"
#include "encode/debezium/decimal_text.h"
#include "encode/debezium/mapping.h"

namespace binwake::debezium {
namespace {

using enum ColumnType;

constexpr Writers kAsInteger = [](auto& out, const Value& value) { out.integer(value.integer); };

constexpr Writers kAsUnsigned = [](auto& out, const Value& value) {
  out.unsigned_integer(value.integer);
};

constexpr Writers kAsWrappedLong = [](auto& out, const Value& value, WriterOptions /*unused*/) {
  out.integer(value.integer);
  return value.integer < 0 ? WriteResult::kWrapped : WriteResult::kExact;
};

WriteResult print_unsigned_if_long(Buffer& out, const Value& value, WriterOptions detail) {
  return value.integer < 0 ? WriteResult::kOversized : kAsInteger.json(out, value, detail);
}

constexpr Writers kAsUnsignedDecimal = [](auto& out, const Value& value, WriterOptions /*unused*/) {
  std::array<char, 20> digits{};
  const auto number = static_cast<uint64_t>(value.integer);
  const char* end = std::to_chars(digits.begin(), digits.end(), number).ptr;
  UnscaledBuffer room{};
  out.bytes(unscaled_bytes({digits.data(), end}, room));
  return WriteResult::kExact;
};

bool is_zero_or_one(const Value& value) {
  return value.integer == 0 || value.integer == 1;
}

constexpr Writers kAsRoundedBoolean = [](auto& out, const Value& value, WriterOptions /*unused*/) {
  out.boolean(value.integer != 0 ? 1 : 0);
  return is_zero_or_one(value) ? WriteResult::kExact : WriteResult::kRounded;
};

constexpr Writers kAsExactBoolean = [](auto& out, const Value& value, WriterOptions /*unused*/) {
  out.boolean(value.integer);
  return WriteResult::kExact;
};

WriteResult print_if_boolean(Buffer& out, const Value& value, WriterOptions detail) {
  return is_zero_or_one(value) ? kAsExactBoolean.json(out, value, detail) : WriteResult::kOversized;
}

constexpr Writers kAsBits = [](auto& out, const Value& value, WriterOptions detail) {
  std::array<char, 8> bytes{};
  for (size_t i = 0; i < bytes.size(); ++i) {
    bytes[i] = static_cast<char>(static_cast<uint64_t>(value.integer) >> (8 * i));
  }
  out.bytes({bytes.data(), std::min<size_t>(detail.width, bytes.size())});
  return WriteResult::kExact;
};

constexpr Writers kAsFloat = [](auto& out, const Value& value) {
  out.real(static_cast<float>(value.real));
};

constexpr Writers kAsDouble = [](auto& out, const Value& value) { out.real(value.real); };

constexpr Writers kDecimalAsBytes = [](auto& out, const Value& value) {
  UnscaledBuffer room{};
  out.bytes(unscaled_bytes(value.bytes, room));
};

WriteResult print_decimal_number(Buffer& out, const Value& value, WriterOptions /*unused*/) {
  append_java_decimal(out, value.bytes);
  return WriteResult::kExact;
}

constexpr Writers kDecimalAsString = [](auto& out, const Value& value) {
  out.ascii([&](Buffer& text) { text.append(value.bytes); });
};

constexpr Writers kDecimalAsDouble = [](auto& out, const Value& value, WriterOptions /*unused*/) {
  // A double keeps 15 digits for certain; the point may stand among them.
  constexpr size_t kExactSpan = 16;
  out.real(parse_number<double>(value.bytes).value_or(0));
  const size_t span = value.bytes.find_last_not_of("0.") - value.bytes.find_first_not_of("-0.");
  return span < kExactSpan ? WriteResult::kExact : WriteResult::kRounded;
};

ConnectSchema decimal_schema(int precision, int scale) {
  ConnectSchema schema = named_schema("bytes", std::string(kDecimalName));
  schema.parameters = {{"scale", std::to_string(scale)},
                       {"connect.decimal.precision", std::to_string(precision)}};
  return schema;
}

Mapping map_decimal(const Column& column, const TypeModes& modes, const JsonStyle& style) {
  if (modes.readable || modes.decimal == DecimalMode::kString) {
    return {plain_schema("string"), kDecimalAsString};
  }
  if (modes.decimal == DecimalMode::kDouble) {
    return {plain_schema("double"), kDecimalAsDouble};
  }
  return {
      decimal_schema(column.length.value_or(10), column.scale.value_or(0)),
      style.numeric_decimals ? kDecimalAsBytes.printed_by(print_decimal_number) : kDecimalAsBytes};
}

Mapping map_unsigned_bigint(const TypeModes& modes, const JsonStyle& style) {
  constexpr int kDigits = 20;
  if (!modes.readable && !modes.precise_unsigned_bigint) {
    const Writers exact =
        style.with_schema ? kAsUnsigned.printed_by(print_unsigned_if_long) : kAsUnsigned;
    return {plain_schema("int64"), modes.lossy.wrapped_unsigned ? kAsWrappedLong : exact};
  }
  const bool as_number = modes.readable || style.numeric_decimals;
  return {decimal_schema(kDigits, 0),
          as_number ? kAsUnsignedDecimal.printed_by(kAsUnsigned.json) : kAsUnsignedDecimal};
}

Mapping map_bit(const Column& column, const TypeModes& modes) {
  const int bits = column.length.value_or(1);
  if (modes.readable) {
    constexpr int kSignedBitsMax = 63;
    return bits > kSignedBitsMax ? map_unsigned_bigint(modes, {})
                                 : Mapping{plain_schema("int64"), kAsInteger};
  }
  if (bits == 1) {
    return {plain_schema("boolean"), kAsRoundedBoolean};
  }
  ConnectSchema schema = named_schema("bytes", "io.debezium.data.Bits");
  schema.parameters = {{"length", std::to_string(bits)}};
  return {schema, kAsBits, {.width = (bits + 7) / 8}};
}

const char* integer_type(const Column& column, Release release) {
  switch (column.type) {
    case kTinyInt:
      return column.is_unsigned || release < Release::k37 ? "int16" : "int8";
    case kSmallInt:
      return column.is_unsigned ? "int32" : "int16";
    case kMediumInt:
      return "int32";
    case kInt:
      return column.is_unsigned ? "int64" : "int32";
    default:
      return "int64";
  }
}

}  // namespace

Mapping map_number(const Column& column, const TypeModes& modes, const JsonStyle& style) {
  if (column.is_boolean() && !modes.readable && !modes.booleans_as_integers) {
    const Writers exact =
        style.with_schema ? kAsExactBoolean.printed_by(print_if_boolean) : kAsExactBoolean;
    return {plain_schema("boolean"), modes.lossy.rounded_booleans ? kAsRoundedBoolean : exact};
  }
  if (column.type == kBigInt && column.is_unsigned) {
    return map_unsigned_bigint(modes, style);
  }
  switch (column.type) {
    case kDecimal:
      return map_decimal(column, modes, style);
    case kBit:
      return map_bit(column, modes);
    case kYear:
      return {named_schema("int32", "io.debezium.time.Year"), kAsInteger};
    case kFloat:
      if ((!column.scale && modes.release > Release::k19) || modes.readable) {
        return {plain_schema("float"), kAsFloat};
      }
      [[fallthrough]];
    case kDouble:
      return {plain_schema("double"), kAsDouble};
    default:
      return {plain_schema(integer_type(column, modes.release)), kAsInteger};
  }
}

}  // namespace binwake::debezium
