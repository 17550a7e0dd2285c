#include "destination/verify/column_pair.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/binary_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "destination/replica/masks.h"
#include "model/charset.h"

namespace binwake::verify {
namespace {

using nlohmann::json;

// MySQL's own limit. It also bounds the recursion of printing a tree.
constexpr int kDepthMax = 100;
// A double distinguishes all numbers of up to this many digits.
constexpr size_t kExactDigits = 15;
constexpr double kExactBelow = 1e15;

std::optional<std::string> canonical_text(std::string_view text) {
  bool is_too_deep = false;
  const auto visit = [&](int depth, json::parse_event_t /*event*/, json& value) {
    if (value.is_number_float()) {
      const auto number = value.get<double>();
      if (std::abs(number) < kExactBelow && std::trunc(number) == number) {
        value = static_cast<int64_t>(number);
      }
    }
    is_too_deep = is_too_deep || depth > kDepthMax;
    return !is_too_deep;
  };
  const json tree = json::parse(text, visit, false);
  return is_too_deep || tree.is_discarded() ? std::nullopt : std::optional(tree.dump());
}

// The digits of each number that parsing may round, sorted.
std::vector<std::string> long_numbers(std::string_view text) {
  std::vector<std::string> numbers;
  std::string digits;
  for (size_t i = 0; i <= text.size(); ++i) {
    const char c = i < text.size() ? text[i] : ' ';
    if (is_digit(c) && (c != '0' || !digits.empty())) {
      digits += c;
    } else if (!is_digit(c) && c != '.') {
      digits.erase(digits.find_last_not_of('0') + 1);
      if (digits.size() > kExactDigits) {
        numbers.push_back(digits);
      }
      digits.clear();
    }
  }
  std::ranges::sort(numbers);
  return numbers;
}

using enum ColumnType;

std::string hex_of(std::string_view bytes) {
  Buffer digits;
  append_hex(digits, bytes);
  return digits.str();
}

bool is_long(const Field& field) {
  const ColumnType type = field.column.type;
  return type == kText || type == kBlob || type == kJson || type == kGeometry || type == kVector;
}

bool is_address(ColumnType type) {
  return type == kUuid || type == kInet4 || type == kInet6;
}

// Newer servers say utf8mb3 where older ones say utf8.
std::string with_modern_name(const std::string& name) {
  return name == "utf8" || name.starts_with("utf8_") ? "utf8mb3" + name.substr(4) : name;
}

bool is_numeric_text(std::string_view text) {
  return text.find_first_not_of("0123456789-.e") == std::string::npos &&
         parse_number<double>(text).has_value();
}

// Whether a quoted literal keeps the bytes of `text`, under any sql_mode and through any client.
bool is_quotable(std::string_view text, const std::string& charset) {
  const bool is_utf8 = charset.starts_with("utf8") && valid_utf8(text) == text;
  const bool has_ascii = is_utf8 || charset == "latin1" || charset == "ascii";
  return has_ascii && std::ranges::all_of(text, [&](char c) {
           return (c & 0x80) != 0 ? is_utf8 : c >= ' ' && c <= '~' && c != '\\';
         });
}

}  // namespace

ColumnPair::ColumnPair(const Field& source, const Field& target, const ColumnRule* mask)
    : fields_{source, target},
      families_{family_of(source.column.type), family_of(target.column.type)},
      mask_(mask) {}

ColumnPair::Family ColumnPair::family_of(ColumnType type) {
  if (is_integer(type) || type == kDecimal || type == kBit || type == kYear) {
    return Family::kExact;
  }
  if (type == kFloat || type == kDouble) {
    return Family::kReal;
  }
  if (type == kDate || type == kTime || type == kDateTime || type == kTimestamp) {
    return Family::kTemporal;
  }
  if (has_charset(type) || is_address(type)) {
    return Family::kText;
  }
  return type == kJson ? Family::kDocument : Family::kBytes;
}

bool ColumnPair::has(Family family) const {
  return families_[kSource] == family || families_[kTarget] == family;
}

bool ColumnPair::are_both(Family family) const {
  return families_[kSource] == family && families_[kTarget] == family;
}

bool ColumnPair::is_number(Side side) const {
  return families_.at(side) == Family::kExact || families_.at(side) == Family::kReal;
}

// A longer BINARY pads each value with zeros.
bool ColumnPair::is_padded() const {
  const Column& source = field(kSource).column;
  const Column& target = field(kTarget).column;
  return source.type == kBinary && target.type == kBinary && source.length < target.length;
}

// Values of one character set are compared as bytes, because a conversion may merge two characters.
bool ColumnPair::is_converted() const {
  return !has(Family::kBytes) && with_modern_name(field(kSource).column.charset) !=
                                     with_modern_name(field(kTarget).column.charset);
}

std::string ColumnPair::charset(Side side) const {
  if (has(Family::kBytes)) {
    return "binary";
  }
  const std::string& own = field(side).column.charset;
  return own.empty() || is_converted() ? "utf8mb4" : own;
}

bool ColumnPair::can_be_key() const {
  const ColumnType source = field(kSource).column.type;
  const ColumnType target = field(kTarget).column.type;
  // These types reject or round a literal of another type.
  const auto is_strict = [](ColumnType type) {
    return is_address(type) || type == kDate || type == kTime || type == kYear;
  };
  // In other character sets, some codes do not survive a round trip through Unicode.
  const auto converts_back = [](const Field& each) {
    const std::string& own = each.column.charset;
    return own.starts_with("utf") || own == "ucs2" || own == "latin1";
  };
  if (is_converted() && !std::ranges::all_of(fields_, converts_back)) {
    return false;
  }
  return mask_ == nullptr && are_both(families_[kSource]) && !has(Family::kReal) && !is_padded() &&
         (source == target || (!is_strict(source) && !is_strict(target)));
}

bool ColumnPair::sorts_alike() const {
  const Field& source = field(kSource);
  const Field& target = field(kTarget);
  const auto sorts_by_number = [](const Field& each) {
    return each.column.type == kEnum || each.column.type == kSet;
  };
  if ((sorts_by_number(source) || sorts_by_number(target)) && source.type != target.type) {
    return false;
  }
  return with_modern_name(source.collation) == with_modern_name(target.collation);
}

std::string ColumnPair::name(Side side) const {
  return quote_name(field(side).column.name);
}

// So that 1.50 equals 1.5, and 12:00:00.000 equals 12:00:00.
std::string ColumnPair::without_trailing_zeros(const std::string& sql, int digits) const {
  if (digits == 0 || field(kSource).type == field(kTarget).type || has(Family::kText)) {
    return sql;
  }
  return fmt::format("TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {}))", sql);
}

std::string ColumnPair::hash_of(const std::string& value) const {
  return hex_of(mask_->digest(value)).substr(0, replica::hash_digits_of(field(kSource).column));
}

// NULL counts too, and so does a zero in a nullable column: DDL turns one into the other.
std::string ColumnPair::is_blank_on_target() const {
  const ColumnType type = field(kTarget).column.type;
  const std::string sql = name(kTarget);
  std::string is_zero = "FALSE";
  if (type == kBinary) {
    is_zero = fmt::format("LENGTH(TRIM(TRAILING X'00' FROM {})) = 0", sql);
  } else if (type == kJson) {
    is_zero = fmt::format("JSON_TYPE({}) = 'NULL'", sql);
  } else if (type <= kTimestamp) {
    is_zero = sql + " + 0 = 0";
  } else if (type <= kSet) {
    is_zero = fmt::format("LENGTH({}) = 0", sql);
  }
  return fmt::format("{} IS NULL OR {}", sql, is_zero);
}

std::string ColumnPair::masked_value(Side side) const {
  if (is_hashed()) {
    const std::string text = fmt::format("CONVERT({} USING utf8mb4)", name(side));
    return side == kSource
               ? text
               : fmt::format("IF({0} IS NULL OR {0} REGEXP '^[0-9a-f]{{{1}}}$', {0}, '?')", text,
                             replica::hash_digits_of(field(kSource).column));
  }
  const Field& target = field(kTarget);
  const Cell blank = replica::blank_of(target.column.type, target.is_nullable);
  const std::string sql = blank ? quote_string(*blank) : "NULL";
  return side == kSource ? sql : fmt::format("IF({}, {}, '?')", is_blank_on_target(), sql);
}

std::string ColumnPair::value(Side side) const {
  if (mask_ != nullptr) {
    return masked_value(side);
  }
  const Column& column = field(side).column;
  std::string sql = name(side);
  switch (families_.at(side)) {
    case Family::kExact:
      // Adding 0 removes ZEROFILL padding.
      return column.type == kBit ? fmt::format("CAST({} AS UNSIGNED)", sql)
                                 : without_trailing_zeros(sql + " + 0", column.scale.value_or(0));
    case Family::kReal:
      // Adding 0e0 makes a DOUBLE: a FLOAT is printed with only six digits.
      return sql + " + 0e0";
    case Family::kTemporal:
      if (column.type == kDate && are_both(Family::kTemporal) &&
          field(kSource).type != field(kTarget).type) {
        return fmt::format("CONCAT({}, ' 00:00:00')", sql);
      }
      return without_trailing_zeros(sql, column.length.value_or(0));
    case Family::kText:
      if (is_address(column.type)) {
        return fmt::format("CAST({} AS {})", sql, has(Family::kBytes) ? "BINARY" : "CHAR");
      }
      return is_converted() ? fmt::format("CONVERT({} USING utf8mb4)", sql) : sql;
    default:
      return is_padded() ? fmt::format("RPAD({}, {}, X'00')", sql, *field(kTarget).column.length)
                         : sql;
  }
}

// Text that is paired with a JSON column is reformatted as MySQL prints JSON.
std::string ColumnPair::hashed_value(Side side) const {
  if (families_.at(side) != Family::kText || !has(Family::kDocument)) {
    return value(side);
  }
  return field(side).is_on_mariadb
             ? fmt::format("IF(JSON_VALID({0}), JSON_LOOSE({0}), {0})", value(side))
             : fmt::format(
                   "IF(JSON_VALID({0}), CAST(CAST({0} AS JSON) AS BINARY), CAST({0} AS BINARY))",
                   value(side));
}

std::string ColumnPair::token(Side side) const {
  if (mask_ != nullptr) {
    return fmt::format("IFNULL(CAST({} AS BINARY), 'N'), ','", value(side));
  }
  const std::string sql = hashed_value(side);
  if (are_both(Family::kReal)) {
    // MySQL 8 drops digits when it converts a DOUBLE to a string. A POINT keeps all the bits.
    return fmt::format("IF({} IS NULL, 'N', CAST(POINT({}, 0) AS BINARY))", name(side), sql);
  }
  if (is_long(field(kSource)) || is_long(field(kTarget))) {
    // Hash long values first, or the concatenation could exceed max_allowed_packet.
    return fmt::format("IF({} IS NULL, 'N', SHA2({}, 256))", name(side), sql);
  }
  if (has(Family::kText) || has(Family::kBytes)) {
    return fmt::format(
        "IF({0} IS NULL, 'N', LENGTH({1})), ':', IF({0} IS NULL, '', CAST({1} AS BINARY))",
        name(side), sql);
  }
  return fmt::format("IFNULL(CAST({} AS BINARY), 'N'), ','", sql);
}

std::string ColumnPair::literal(Side side, const Cell& cell) const {
  if (!cell) {
    return "NULL";
  }
  if (is_number(side) && is_numeric_text(*cell)) {
    const bool is_real = families_.at(side) == Family::kReal;
    return *cell + (is_real && cell->find('e') == std::string::npos ? "e0" : "");
  }
  const std::string encoding = mask_ != nullptr ? "ascii" : charset(side);
  return is_quotable(*cell, encoding) ? quote_string(*cell)
                                      : fmt::format("_{} X'{}'", encoding, hex_of(*cell));
}

std::string ColumnPair::key_literal(Side side, const std::string& cell) const {
  const Field& own = field(side);
  if (own.column.charset.empty() || !is_converted()) {
    return literal(side, cell);
  }
  // Without CONVERT, the server rejects a comparison with a character that the column cannot hold.
  return fmt::format("CONVERT({} USING {}) COLLATE {}", literal(side, cell), own.column.charset,
                     quote_name(own.collation));
}

std::string ColumnPair::is_exactly(Side side, const Cell& cell) const {
  if (mask_ != nullptr) {
    return fmt::format("CAST({} AS BINARY) <=> {}", value(side),
                       cell ? quote_string(*cell) : "NULL");
  }
  if (!cell) {
    // IS NULL also matches a zero date.
    return name(side) + " <=> NULL";
  }
  if (is_number(side)) {
    const bool is_real = families_.at(side) == Family::kReal;
    return (is_real ? value(side) : name(side)) + " = " + literal(side, cell);
  }
  return fmt::format(
      "CAST({} AS BINARY) = {}", value(side),
      is_quotable(*cell, "ascii") ? quote_string(*cell) : "X'" + hex_of(*cell) + '\'');
}

std::string ColumnPair::canonical(const std::string& value) const {
  if (has(Family::kDocument)) {
    const std::optional<std::string> text = canonical_text(value);
    return text ? fmt::format("json {} {}", *text, join(long_numbers(value), ","))
                : "text " + value;
  }
  const auto real = are_both(Family::kReal) ? parse_number<double>(value) : std::nullopt;
  return real ? fmt::format("{}", *real) : value;
}

bool ColumnPair::are_equal(const Cell& source, const Cell& target) const {
  return source == target || (source && target && canonical(*source) == canonical(*target));
}

Cell ColumnPair::show(const Cell& cell) const {
  if (mask_ != nullptr) {
    return "(masked)";
  }
  if (!cell) {
    return std::nullopt;
  }
  const std::string encoding = charset(kSource);
  return encoding == "binary" ? "0x" + hex_of(*cell)
                              : valid_utf8(Charset::named(encoding).to_utf8(*cell));
}

}  // namespace binwake::verify
