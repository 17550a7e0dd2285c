#include "source/cascade/value_codec.h"

#include <fmt/format.h>

#include <bit>

#include "base/binary_text.h"

namespace binwake::cascade {
namespace {

// A number starts with its width plus one, so this starts none.
constexpr char kNullCell = '\0';

enum class Member : uint8_t { kInteger, kReal, kTime, kBytes };

Member member_of(ColumnType type) {
  using enum ColumnType;
  if (is_integer(type) || type == kBit || type == kYear || type == kTime) {
    return Member::kInteger;
  }
  if (type == kFloat || type == kDouble) {
    return Member::kReal;
  }
  return type == kDate || type == kDateTime || type == kTimestamp ? Member::kTime : Member::kBytes;
}

uint64_t packed_time(const DateTime& time) {
  return (uint64_t{time.year} << 46) | (uint64_t{time.month} << 42) | (uint64_t{time.day} << 37) |
         (uint64_t{time.hour} << 32) | (uint64_t{time.minute} << 26) |
         (uint64_t{time.second} << 20) | time.micros;
}

DateTime unpacked_time(uint64_t bits) {
  return {static_cast<uint16_t>(bits >> 46),       static_cast<uint8_t>((bits >> 42) & 15),
          static_cast<uint8_t>((bits >> 37) & 31), static_cast<uint8_t>((bits >> 32) & 31),
          static_cast<uint8_t>((bits >> 26) & 63), static_cast<uint8_t>((bits >> 20) & 63),
          static_cast<uint32_t>(bits & 0xF'FFFF)};
}

std::string time_literal(int64_t micros) {
  const int64_t size = std::abs(micros);
  const int64_t seconds = size / kMicrosPerSecond;
  return fmt::format("CAST('{}{}:{:02}:{:02}.{:06}' AS TIME(6))", micros < 0 ? "-" : "",
                     seconds / 3600, seconds / 60 % 60, seconds % 60, size % kMicrosPerSecond);
}

std::string literal_sql(const Column& column, const Value& value) {
  using enum ColumnType;
  Buffer text;
  switch (member_of(column.type)) {
    case Member::kInteger:
      if (column.type == kTime) {
        return time_literal(value.integer);
      }
      return column.is_unsigned || column.type == kBit
                 ? std::to_string(static_cast<uint64_t>(value.integer))
                 : std::to_string(value.integer);
    case Member::kReal:
      return fmt::format("{:.17e}", value.real);
    case Member::kTime:
      value.time.append_date_time(text, ' ', 6);
      return quote_string(text.view());
    case Member::kBytes:
      break;
  }
  if (column.type == kBinary || column.type == kVarBinary || column.type == kBlob) {
    append_hex(text, value.bytes);
    return "X'" + text.str() + '\'';
  }
  return column.type == kDecimal ? std::string(value.bytes) : quote_string(value.bytes);
}

}  // namespace

void append_number(std::string& out, uint64_t number) {
  const int width = (64 - std::countl_zero(number) + 7) / 8;
  out.push_back(static_cast<char>(width + 1));
  for (int i = width - 1; i >= 0; --i) {
    out.push_back(static_cast<char>(number >> (8 * i)));
  }
}

uint64_t take_number(Cursor& in) {
  return in.big(in.u8() - size_t{1});
}

void append_sized(std::string& out, std::string_view bytes) {
  append_number(out, bytes.size());
  out += bytes;
}

std::string_view take_sized(Cursor& in) {
  return in.bytes(take_number(in));
}

void append_cell(std::string& out, const Column& column, const Value& value) {
  if (value.state != Value::State::kPresent) {
    out.push_back(kNullCell);
    return;
  }
  switch (member_of(column.type)) {
    case Member::kInteger:
      append_number(out, static_cast<uint64_t>(value.integer));
      return;
    case Member::kReal:
      append_number(out, std::bit_cast<uint64_t>(value.real + 0.0));  // without the sign of zero
      return;
    case Member::kTime:
      append_number(out, packed_time(value.time));
      return;
    case Member::kBytes:
      break;
  }
  // A cascade may bring a value from a column of another width.
  const auto width = static_cast<size_t>(column.length.value_or(1));
  if (column.type == ColumnType::kChar) {
    append_sized(out, value.bytes.substr(0, value.bytes.find_last_not_of(' ') + 1));
  } else if (column.type == ColumnType::kBinary && value.bytes.size() < width) {
    append_sized(out, std::string(value.bytes).append(width - value.bytes.size(), '\0'));
  } else {
    append_sized(out, value.bytes);
  }
}

void append_cells(std::string& out, std::span<const Column> columns, Row row) {
  for (size_t i = 0; i < columns.size(); ++i) {
    append_cell(out, columns[i], row[i]);
  }
}

void take_cells(Cursor& in, std::span<const Column> columns, std::span<Value> row) {
  for (size_t i = 0; i < columns.size(); ++i) {
    Value& value = row[i] = Value();
    if (in.rest().starts_with(kNullCell)) {
      in.skip(1);
      continue;
    }
    value.state = Value::State::kPresent;
    switch (member_of(columns[i].type)) {
      case Member::kInteger:
        value.integer = static_cast<int64_t>(take_number(in));
        break;
      case Member::kReal:
        value.real = std::bit_cast<double>(take_number(in));
        break;
      case Member::kTime:
        value.time = unpacked_time(take_number(in));
        break;
      case Member::kBytes:
        value.bytes = take_sized(in);
        break;
    }
  }
}

std::string equality_sql(const Column& column, const Value& value) {
  return quote_name(column.name) + (value.state == Value::State::kPresent
                                        ? " = " + literal_sql(column, value)
                                        : std::string(" IS NULL"));
}

}  // namespace binwake::cascade
