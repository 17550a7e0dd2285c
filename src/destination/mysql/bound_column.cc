#include "destination/mysql/bound_column.h"

#include <algorithm>
#include <cmath>

#include "base/binary_text.h"
#include "base/text.h"
#include "destination/replica/masks.h"
#include "destination/replica/replica_destination.h"

namespace binwake::replica {
namespace {

using enum ColumnType;

constexpr int kFractionDigits = 6;

bool is_plain_text(ColumnType type) {
  return type == kChar || type == kVarChar || type == kText;
}

bool is_bytes(ColumnType type) {
  return type == kBinary || type == kVarBinary || type == kBlob;
}

bool is_shape(ColumnType type) {
  return type == kPoint || type == kGeometry;
}

// Whether each value either arrives unchanged, or is rejected by the server or by a check here.
bool can_hold(const Column& to, const Column& from) {
  if (is_integer(from.type) || (from.type == kYear && to.type != kYear)) {
    return is_integer(to.type) || to.type == kDecimal;
  }
  switch (from.type) {
    case kFloat:
    case kDouble:
      return (to.type == from.type || to.type == kDouble) && (!to.scale || to.scale == from.scale);
    case kDate:
      return to.type == kDate || to.type == kDateTime;
    case kDateTime:
    case kTimestamp:
      return to.type == kDateTime || to.type == kTimestamp;
    case kChar:
    case kVarChar:
    case kText:
      // MariaDB's JSON is text.
      return is_plain_text(to.type) || (to.type == kJson && from.type_name == "JSON");
    case kEnum:
    case kSet:
    case kJson:
    case kUuid:
    case kInet4:
    case kInet6:
      return to.type == from.type || is_plain_text(to.type);
    case kBinary:
    case kVarBinary:
    case kBlob:
      return is_bytes(to.type);
    default:
      return to.type == from.type || (is_shape(from.type) && is_shape(to.type));
  }
}

std::string type_text(const Column& column) {
  return column.scale
             ? fmt::format("{}({},{})", column.type_name, column.length.value_or(0), *column.scale)
             : column.type_name;
}

// Writes an exponent, or the server would read the literal as a DECIMAL.
void append_double(Buffer& out, double number) {
  constexpr size_t kLongest = 32;
  char* start = out.reserve(kLongest);
  out.commit(std::to_chars(start, start + kLongest, number, std::chars_format::scientific).ptr);
}

}  // namespace

BoundColumn::BoundColumn(const Table& source, size_t index, const Table& target,
                         size_t target_index, const ColumnRule* mask)
    : source_(&source),
      index_(index),
      from_(&source.columns[index]),
      to_(&target.columns[target_index]),
      name_sql_(quote_name(to_->name)),
      lacks_empty_label_(to_->type == kEnum && std::ranges::count(to_->labels, "") == 0) {
  if (mask != nullptr && !mask->hashes()) {
    blank_sql_ = write_blank();
  } else if (!can_hold(*to_, *from_)) {
    throw DeliveryError("{}", problem(fmt::format("is {}, whose values the target's {} may change",
                                                  type_text(*from_), type_text(*to_))));
  }
  for (int digits = to_->length.value_or(0); digits < kFractionDigits; ++digits) {
    tick_micros_ *= 10;
  }
}

std::string BoundColumn::write_blank() const {
  // MariaDB's JSON is a text type.
  const ColumnType type = to_->type_name == "JSON" ? kJson : to_->type;
  const std::optional<std::string> blank = blank_of(type, to_->nullable);
  if (!blank && !to_->nullable) {
    throw DeliveryError("{}", problem(fmt::format("is masked, but the target's {} NOT NULL has no "
                                                  "blank value",
                                                  to_->type_name)));
  }
  if (!blank || *blank == "0") {
    return blank.value_or("NULL");
  }
  return quote_string(*blank);
}

void BoundColumn::append_literal(Buffer& out, const Value& value) const {
  if (is_blank()) {
    out.append(blank_sql_);
    return;
  }
  if (value.state != Value::State::kPresent) {
    // The server would silently store the current time or the next auto-increment value.
    if (!to_->nullable) {
      refuse("has a NULL, and is NOT NULL on the target");
    }
    out.append("NULL");
    return;
  }
  if (is_integer(from_->type) || from_->type == kBit || from_->type == kYear) {
    if (from_->is_unsigned || from_->type == kBit) {
      out.append_number(static_cast<uint64_t>(value.integer));
    } else {
      out.append_number(value.integer);
    }
    return;
  }
  switch (from_->type) {
    case kFloat:
    case kDouble:
      if (!std::isfinite(value.real)) {
        refuse("has a value that is no number");
      }
      append_double(out, value.real);
      break;
    case kDecimal:
      if (value.bytes.empty() ||
          value.bytes.find_first_not_of("-.0123456789") != std::string_view::npos ||
          value.bytes.find('-', 1) != std::string_view::npos) {
        refuse("has a value that is no number");
      }
      out.append(value.bytes);
      break;
    case kDate:
      out.append('\'');
      value.time.append_date(out);
      out.append('\'');
      break;
    case kTime:
      check_fraction(value.integer);
      out.append('\'');
      append_duration(out, value.integer, to_->length.value_or(0));
      out.append('\'');
      break;
    case kDateTime:
    case kTimestamp:
      check_fraction(value.time.micros);
      out.append('\'');
      value.time.append_date_time(out, ' ', to_->length.value_or(0));
      out.append('\'');
      break;
    case kBinary:
    case kVarBinary:
    case kBlob:
    case kPoint:
    case kGeometry:
    case kVector:
      if (to_->type == kBinary && std::cmp_less(value.bytes.size(), to_->length.value_or(1))) {
        refuse("has a value that the target's BINARY would pad");
      }
      out.append("X'");
      append_hex(out, value.bytes);
      out.append('\'');
      break;
    default:
      if (to_->type == kChar && value.bytes.ends_with(' ')) {
        refuse("has a value that ends in a space, which the target's CHAR would cut");
      }
      append_quoted_string(out, value.bytes);
  }
}

void BoundColumn::append_match(Buffer& out, const Value& value, bool uses_index) const {
  const auto compare = [&](std::string_view before, std::string_view between,
                           std::string_view after) {
    out.append(before);
    out.append(name_sql_);
    out.append(between);
    append_literal(out, value);
    out.append(after);
  };
  if (is_blank()) {
    out.append("TRUE");
  } else if (value.state == Value::State::kNull) {
    out.append(name_sql_);
    out.append(" IS NULL");
  } else if (has_collation()) {
    if (uses_index) {
      compare("", " = ", " AND ");
    }
    compare("CAST(CONVERT(", " USING utf8mb4) AS BINARY) = CAST(", " AS BINARY)");
  } else if (to_->type == kJson) {
    compare("", " = CAST(", " AS JSON)");
  } else if (is_shape(to_->type)) {
    compare("CAST(", " AS BINARY) = ", "");
  } else {
    compare("", " = ", "");
  }
}

void BoundColumn::check_fraction(int64_t micros) const {
  if (micros % tick_micros_ != 0) {
    refuse(fmt::format("has a time that the target's {}({}) would round", to_->type_name,
                       to_->length.value_or(0)));
  }
}

void BoundColumn::refuse(std::string_view reason) const {
  throw RowRejected(source_->id, RowRejected::Cause::kValue, problem(reason));
}

std::string BoundColumn::problem(std::string_view reason) const {
  return fmt::format(
      "column {0}.{1} {2}. Change the column on the target, or leave it out with --skip-column "
      "{0}.{1}",
      source_->id.to_string(), from_->name, reason);
}

}  // namespace binwake::replica
