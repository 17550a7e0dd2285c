#include "commands/apply/image_reader.h"

#include <algorithm>
#include <bit>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/text.h"
#include "encode/debezium/connect_schema.h"
#include "encode/debezium/decimal_text.h"

namespace binwake::apply {
namespace {

using enum ColumnType;

[[noreturn]] void throw_wrong_form() {
  throw Error("its value is not in the form that the config's handling modes give");
}

template <typename T>
T required(const std::optional<T>& value) {
  if (!value) {
    throw_wrong_form();
  }
  return *value;
}

std::string_view string_of(const Cell& cell) {
  if (cell.kind != Cell::Kind::kString) {
    throw_wrong_form();
  }
  return cell.text;
}

template <typename Number>
Number number_of(const Cell& cell) {
  if (cell.kind != Cell::Kind::kLiteral) {
    throw_wrong_form();
  }
  return required(parse_number<Number>(cell.text));
}

const Cell& part_named(std::span<const Cell> parts, std::string_view name) {
  const auto found = std::ranges::find(parts, name, &Cell::name);
  if (found == parts.end()) {
    throw_wrong_form();
  }
  return *found;
}

// Returns 0 for null.
int32_t member(std::span<const Cell> parts, std::string_view name) {
  const Cell& part = part_named(parts, name);
  return part.kind == Cell::Kind::kNull ? 0 : number_of<int32_t>(part);
}

std::string from_base64(std::string_view text) {
  std::string bytes = take_base64(text);
  if (!text.empty()) {
    throw_wrong_form();
  }
  return bytes;
}

void append_little_endian(std::string& out, uint32_t number) {
  for (int shift = 0; shift < 32; shift += 8) {
    out += static_cast<char>(number >> shift);
  }
}

std::string decimal_of_bytes(std::string_view bytes, int scale) {
  constexpr size_t kBytesMax = 32;
  if (bytes.empty() || bytes.size() > kBytesMax) {
    throw_wrong_form();
  }
  return debezium::decimal_of_unscaled(bytes, scale);
}

// Parses a number as Java prints it, such as 1.5E-7.
std::string decimal_of_number(std::string_view text, int scale) {
  const bool is_negative = text.starts_with('-');
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  std::string_view exponent = text.substr(std::min(mark + 1, text.size()));
  exponent.remove_prefix(exponent.starts_with('+') ? 1 : 0);
  std::string digits(text.substr(0, mark).substr(is_negative ? 1 : 0));
  int places = exponent.empty() ? 0 : -required(parse_number<int8_t>(exponent));
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    places += static_cast<int>(digits.size() - point);
  }
  return required(debezium::rescale_decimal(
      debezium::with_point(std::move(digits), places, is_negative), scale));
}

std::string read_decimal(const Cell& cell, const Column& column, const TypeModes& modes) {
  const int scale = column.scale.value_or(0);
  if (cell.kind == Cell::Kind::kLiteral) {
    return decimal_of_number(cell.text, scale);
  }
  return modes.readable || modes.decimal == DecimalMode::kString
             ? decimal_of_number(string_of(cell), scale)
             : decimal_of_bytes(from_base64(string_of(cell)), scale);
}

int64_t read_integer(const Cell& cell, const Column& column, const TypeModes& modes) {
  const bool is_bit = column.type == kBit;
  if (cell.kind == Cell::Kind::kString && is_bit && !modes.readable) {
    const std::string bytes = from_base64(cell.text);
    uint64_t bits = 0;
    for (size_t i = 0; i < std::min(bytes.size(), sizeof(bits)); ++i) {
      bits |= uint64_t{static_cast<uint8_t>(bytes[i])} << (8 * i);
    }
    return static_cast<int64_t>(bits);
  }
  if (cell.kind == Cell::Kind::kString &&
      (is_bit || (column.type == kBigInt && column.is_unsigned))) {
    return static_cast<int64_t>(
        required(parse_number<uint64_t>(decimal_of_bytes(from_base64(cell.text), 0))));
  }
  if (cell.kind == Cell::Kind::kLiteral && (cell.text == "true" || cell.text == "false")) {
    return cell.text == "true" ? 1 : 0;
  }
  // Debezium's stream turns the YEAR 0000 into 1900, which no YEAR can hold.
  if (column.type == kYear && cell.text == "1900") {
    return 0;
  }
  // An unsigned value that has wrapped to a negative number still has the right bits.
  return cell.text.starts_with('-') || !(column.is_unsigned || is_bit)
             ? number_of<int64_t>(cell)
             : static_cast<int64_t>(number_of<uint64_t>(cell));
}

std::string read_bytes(const Cell& cell, BinaryMode mode) {
  if (mode == BinaryMode::kHex) {
    return required(parse_hex(string_of(cell)));
  }
  if (mode != BinaryMode::kBase64Url) {
    return from_base64(string_of(cell));
  }
  std::string text(string_of(cell));
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  return from_base64(text);
}

std::string_view without_zone(std::string_view text) {
  return text.substr(0, text.size() - (text.ends_with('Z') ? 1 : 0));
}

int64_t in_micros(int64_t count, int64_t unit_micros) {
  int64_t micros = 0;
  if (__builtin_mul_overflow(count, unit_micros, &micros)) {
    throw_wrong_form();
  }
  return micros;
}

// A count of nanoseconds wraps outside the years 1677 to 2262. MySQL has only microseconds, and
// only one number of wraps gives a whole number of microseconds.
int64_t micros_of_wrapped_nanos(int64_t nanos) {
  // 2^64 nanoseconds, and how often they fit between the epoch and the years 0 and 9999.
  constexpr int64_t kWrapMicros = 18'446'744'073'709'551;
  constexpr int64_t kWrapRestNanos = 616;
  constexpr int64_t kWrapsMin = -3;
  constexpr int64_t kWrapsMax = 14;
  for (int64_t wraps = kWrapsMin; wraps <= kWrapsMax; ++wraps) {
    if (const int64_t rest = (nanos % kNanosPerMicro) + (wraps * kWrapRestNanos);
        rest % kNanosPerMicro == 0) {
      return (nanos / kNanosPerMicro) + (wraps * kWrapMicros) + (rest / kNanosPerMicro);
    }
  }
  throw_wrong_form();
}

int64_t read_count(const Cell& cell, TimeMode mode, bool is_millis) {
  const auto count = number_of<int64_t>(cell);
  return mode == TimeMode::kNanoseconds ? micros_of_wrapped_nanos(count)
                                        : in_micros(count, is_millis ? 1000 : 1);
}

int64_t read_duration(const Cell& cell, std::span<const Cell> parts, TimeMode mode) {
  if (cell.kind == Cell::Kind::kString) {
    return required(parse_duration(without_zone(cell.text)));
  }
  if (cell.kind != Cell::Kind::kParts) {
    return read_count(cell, mode, mode == TimeMode::kConnect);
  }
  const int64_t minutes = (int64_t{member(parts, "hours")} * 60) + member(parts, "minutes");
  return in_micros((minutes * 60) + member(parts, "seconds"), kMicrosPerSecond) +
         (member(parts, "nanos") / 1000);
}

DateTime read_structured(std::span<const Cell> parts, bool has_time) {
  const auto small = [&](std::string_view name) {
    return static_cast<uint8_t>(member(parts, name));
  };
  DateTime time{static_cast<uint16_t>(member(parts, "year")), small("month"), small("day")};
  if (has_time) {
    time.hour = small("hour");
    time.minute = small("minute");
    time.second = small("second");
    time.micros = static_cast<uint32_t>(member(parts, "nanos") / 1000);
  }
  return time;
}

DateTime read_date_time(const Cell& cell, std::span<const Cell> parts, const Column& column,
                        TimeMode mode) {
  if (cell.kind == Cell::Kind::kDateText) {
    return required(DateTime::parse(cell.text));
  }
  if (cell.kind == Cell::Kind::kParts) {
    return read_structured(parts, column.type != kDate);
  }
  if (cell.kind == Cell::Kind::kString) {
    const DateTime time = required(DateTime::parse(without_zone(cell.text)));
    // A TIMESTAMP cannot hold the epoch, so the epoch must stand for the zero date.
    return column.type == kTimestamp && time == kEpoch ? DateTime() : time;
  }
  const bool is_millis =
      mode == TimeMode::kConnect || (mode == TimeMode::kAdaptive && column.length.value_or(0) <= 3);
  const int64_t micros = column.type == kDate ? in_micros(number_of<int64_t>(cell), kMicrosPerDay)
                                              : read_count(cell, mode, is_millis);
  if (micros < DateTime{0, 1, 1}.epoch_micros() ||
      micros >= DateTime{10'000, 1, 1}.epoch_micros()) {
    throw_wrong_form();
  }
  const int64_t seconds = (micros / kMicrosPerSecond) - (micros % kMicrosPerSecond < 0 ? 1 : 0);
  return DateTime::from_epoch(seconds,
                              static_cast<uint32_t>(micros - (seconds * kMicrosPerSecond)));
}

std::string read_geometry(std::span<const Cell> parts) {
  std::string stored;
  append_little_endian(stored, static_cast<uint32_t>(member(parts, "srid")));
  return stored + from_base64(string_of(part_named(parts, "wkb")));
}

std::string read_vector(const Cell& cell, std::span<const Cell> parts) {
  if (cell.kind != Cell::Kind::kParts) {
    throw_wrong_form();
  }
  std::string stored;
  for (const Cell& part : parts) {
    append_little_endian(stored, std::bit_cast<uint32_t>(number_of<float>(part)));
  }
  return stored;
}

// Returns SIZE_MAX if the table has no such column.
size_t find_field(const Table& table, std::string_view name, NameMode mode) {
  for (size_t i = 0; mode != NameMode::kNone && i < table.columns.size(); ++i) {
    if (debezium::adjusted_field_name(table.columns[i].name, mode) == name) {
      return i;
    }
  }
  return table.find_column(name).value_or(SIZE_MAX);
}

// The order tells two definitions apart whose columns have traded names.
bool is_in_column_order(std::span<const Cell> cells, const Table& table, NameMode mode) {
  size_t next = 0;
  for (const Cell& cell : cells) {
    const bool is_next = next < table.columns.size() && table.columns[next].name == cell.name;
    const size_t index = is_next ? next : find_field(table, cell.name, mode);
    if (index < next) {
      return false;
    }
    next = index == SIZE_MAX ? next : index + 1;
  }
  return true;
}

// Whether a Value of the one column means the same in the other.
bool has_same_values(const Column& a, const Column& b) {
  return a.type == b.type || (is_integer(a.type) && is_integer(b.type)) ||
         (has_charset(a.type) && has_charset(b.type));
}

// Reverses the connector's mapping of a non-null value. The result may point into `storage`. Throws
// Error if the cell lacks the form that `modes` give this column.
Value read_cell(const Cell& cell, std::span<const Cell> parts, const Column& column,
                const TypeModes& modes, std::string& storage) {
  parts = parts.subspan(cell.first_part, cell.part_count);
  Value value{.state = Value::State::kPresent};
  if (is_integer(column.type) || column.type == kBit || column.type == kYear) {
    value.integer = read_integer(cell, column, modes);
    return value;
  }
  switch (column.type) {
    case kFloat:
      value.real = number_of<float>(cell);
      break;
    case kDouble:
      value.real = number_of<double>(cell);
      break;
    case kDecimal:
      value.bytes = storage = read_decimal(cell, column, modes);
      break;
    case kTime:
      value.integer = read_duration(cell, parts, modes.time);
      break;
    case kDate:
    case kDateTime:
    case kTimestamp:
      value.time = read_date_time(cell, parts, column, modes.time);
      break;
    case kBinary:
    case kVarBinary:
    case kBlob:
      value.bytes = storage = read_bytes(cell, modes.binary);
      break;
    case kPoint:
    case kGeometry:
      value.bytes = storage = read_geometry(parts);
      break;
    case kVector:
      value.bytes = storage = read_vector(cell, parts);
      break;
    default:
      value.bytes = string_of(cell);
  }
  return value;
}

}  // namespace

void ImageReader::expect(const Event& event, const FormsNote* noted) {
  Encodings wanted = configured_;
  if (noted != nullptr && noted->encodings && event.producer == Producer::kExactBinwake) {
    wanted = noted->encodings->readable == wanted.readable ? wanted : *noted->encodings;
  } else if (wanted.readable && event.producer != Producer::kExactBinwake) {
    throw Error(
        "it is older than the connector's readable values, and this config does not tell its "
        "handling modes. Give apply the earlier config, which also reads the readable records");
  }
  if (wanted != Encodings::of(modes_)) [[unlikely]] {
    modes_ = wanted.applied_to(modes_);
  }
}

std::span<Value> ImageReader::read(std::span<const Cell> cells, std::span<const Cell> parts,
                                   const Table& table, const std::vector<bool>& is_taken) {
  if (cells.empty()) {
    return {};
  }
  values_.assign(table.columns.size(), {.state = Value::State::kAbsent});
  storage_.resize(table.columns.size());
  size_t index = 0;
  for (const Cell& cell : cells) {
    if (index >= table.columns.size() || table.columns[index].name != cell.name) {
      index = find_field(table, cell.name, modes_.field_names);
    }
    // A delete from `recover` has null for a hidden column, perhaps under an earlier name.
    if (index == SIZE_MAX && cell.kind == Cell::Kind::kNull) {
      continue;
    }
    if (index == SIZE_MAX) {
      throw Error("it has a field {}, which table {} lacks by the history", cell.name,
                  table.id.to_string());
    }
    if (cell.kind == Cell::Kind::kNull) {
      values_[index] = {};
    } else if (is_taken[index]) {
      try {
        values_[index] = read_cell(cell, parts, table.columns[index], modes_, storage_[index]);
      } catch (const Error& error) {
        throw Error("in column {}, {}", cell.name, error.message());
      }
    }
    ++index;
  }
  // Debezium writes the placeholder unasked, but it writes no readable values.
  const bool has_placeholders = !modes_.readable || modes_.allows_unavailable_value;
  for (size_t i = 0; i < values_.size(); ++i) {
    if (values_[i].state == Value::State::kAbsent && is_taken[i]) {
      throw Error("it has no field for column {0}.{1}. Leave that out with --skip-column {0}.{1}",
                  table.id.to_string(), table.columns[i].name);
    }
    if (has_placeholders && may_be_left_out(table.columns[i].type) &&
        values_[i].bytes == modes_.unavailable_value) {
      values_[i].state = Value::State::kAbsent;
    }
  }
  return values_;
}

std::span<Value> ImageReader::read_deleted(const Event& event, const Table& table,
                                           const std::vector<bool>& is_taken,
                                           std::span<const TablePtr> earlier) {
  if (!earlier.empty() &&
      (read_as(event, table, table, is_taken) ||
       std::any_of(earlier.rbegin(), earlier.rend(), [&](const TablePtr& published) {
         return read_as(event, *published, table, is_taken);
       }))) {
    return values_;
  }
  return read(event.before, event.parts, table, is_taken);
}

std::span<Value> ImageReader::read_key(const Event& event, const Table& table,
                                       std::span<const size_t> columns,
                                       const std::vector<bool>& is_taken) {
  const std::vector<Cell>& image = event.after.empty() ? event.before : event.after;
  std::vector<Cell> cells = event.key.empty() ? image : event.key;
  const size_t others = std::erase_if(cells, [&](const Cell& cell) {
    return std::ranges::count(columns, find_field(table, cell.name, modes_.field_names)) == 0;
  });
  std::vector<bool> is_wanted(table.columns.size());
  for (const size_t index : columns) {
    is_wanted[index] = true;
  }
  if (cells.size() != columns.size() || (others > 0 && !event.key.empty()) ||
      !std::ranges::all_of(columns, [&](size_t index) { return is_taken[index]; })) {
    return {};
  }
  try {
    return read(cells, event.parts, table, is_wanted);
  } catch (const Error&) {
    if (!event.is_stale_delete()) {
      throw;
    }
    return {};
  }
}

bool ImageReader::read_as(const Event& event, const Table& published, const Table& table,
                          const std::vector<bool>& is_taken) {
  if (!is_in_column_order(event.before, published, modes_.field_names)) {
    return false;
  }
  try {
    if (&published == &table) {
      read(event.before, event.parts, table, is_taken);
      return true;
    }
    // For each published column, its index in `table`.
    std::vector<size_t> places;
    std::vector<bool> is_wanted;
    for (const Column& column : published.columns) {
      const auto now = std::ranges::find(table.columns, column.stable_id.value,
                                         [](const Column& each) { return each.stable_id.value; });
      places.push_back(static_cast<size_t>(now - table.columns.begin()));
      is_wanted.push_back(now != table.columns.end() && is_taken[places.back()] &&
                          has_same_values(column, *now));
    }
    read(event.before, event.parts, published, is_wanted);
    std::vector<Value> row(table.columns.size(), {.state = Value::State::kAbsent});
    for (size_t i = 0; i < places.size(); ++i) {
      if (is_wanted[i]) {
        row[places[i]] = values_[i];
      }
    }
    values_ = std::move(row);
  } catch (const Error&) {
    return false;
  }
  return !table.key.empty() && std::ranges::all_of(table.key, [&](const std::string& name) {
    const std::optional<size_t> index = table.find_column(name);
    return index && values_[*index].state != Value::State::kAbsent;
  });
}

}  // namespace binwake::apply
