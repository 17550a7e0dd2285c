#include "source/snapshot/result_set_decoder.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/json_text.h"
#include "base/text.h"
#include "source/snapshot/chunk.h"

namespace binwake::snapshot {
namespace {

using enum ColumnType;

// In place of a cell's size.
constexpr uint32_t kNull = UINT32_MAX;

template <typename Target, typename Parsed>
bool assign(Target& target, const std::optional<Parsed>& parsed) {
  target = static_cast<Target>(parsed.value_or(Parsed()));
  return parsed.has_value();
}

std::string_view without_zerofill(std::string_view number) {
  while (number.size() > 1 && number[0] == '0' && is_digit(number[1])) {
    number.remove_prefix(1);
  }
  return number;
}

using Form = mysql::BinaryRow::Form;

Form form_of(ColumnType type) {
  switch (type) {
    case kFloat:
    case kDouble:
      return Form::kReal;
    case kDate:
    case kDateTime:
    case kTimestamp:
      return Form::kMoment;
    case kTime:
      return Form::kDuration;
    default:
      return is_integer(type) || type == kYear ? Form::kInteger : Form::kText;
  }
}

[[noreturn]] void throw_unfit(const Table& table, const Column& column) {
  throw UnfitTable("the server gave a value for column {}.{} that is no {}", table.id.to_string(),
                   column.name, column.type_name);
}

}  // namespace

void RowBlock::append(mysql::TextRow row) {
  for (const std::string_view cell : row) {
    const uint32_t size = cell.data() == nullptr ? kNull : static_cast<uint32_t>(cell.size());
    cells.append({reinterpret_cast<const char*>(&size), sizeof(size)});
    cells.append(cell);
  }
  ++rows;
}

// The server prints a FLOAT to 6 digits, and rounds to a declared scale.
bool is_printed_rounded(const Column& column) {
  return column.type == kFloat || (column.type == kDouble && column.scale);
}

std::string select_list(const Table& table, const std::vector<size_t>& columns) {
  std::vector<std::string> items;
  for (const size_t index : columns) {
    const Column& column = table.columns[index];
    items.push_back(quote_name(column.name) + (is_printed_rounded(column) ? " * 1e0" : ""));
  }
  return join(items, ", ");
}

ResultSetDecoder::ResultSetDecoder(const Table& table, const std::vector<size_t>& columns,
                                   const mysql::WireTypes& types)
    : table_(table),
      columns_(columns),
      types_(types),
      values_(table.columns.size()),
      scratch_(columns.size()) {}

Row ResultSetDecoder::read(Cursor& cells) {
  return types_.empty() ? read_text(cells) : read_binary(cells);
}

Row ResultSetDecoder::read_binary(Cursor& cells) {
  mysql::BinaryRow row(cells, types_);
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = table_.columns[columns_[i]];
    Value& value = values_[columns_[i]];
    const Form form = row.take(i, column.is_unsigned, value);
    value.state = form == Form::kNull ? Value::State::kNull : Value::State::kPresent;
    const bool fits = form == Form::kText ? read_value(column, value.bytes, value, scratch_[i])
                                          : form == Form::kNull || form == form_of(column.type);
    if (!fits) {
      throw_unfit(table_, column);
    }
  }
  return values_;
}

Row ResultSetDecoder::read_text(Cursor& cells) {
  for (size_t i = 0; i < columns_.size(); ++i) {
    const Column& column = table_.columns[columns_[i]];
    Value& value = values_[columns_[i]];
    uint32_t size = 0;
    std::memcpy(&size, cells.bytes(sizeof(size)).data(), sizeof(size));
    if (size == kNull) {
      value.state = Value::State::kNull;
    } else if (read_value(column, cells.bytes(size), value, scratch_[i])) {
      value.state = Value::State::kPresent;
    } else {
      throw_unfit(table_, column);
    }
  }
  return values_;
}

bool ResultSetDecoder::read_value(const Column& column, std::string_view text, Value& value,
                                  Buffer& scratch) {
  switch (column.type) {
    case kTinyInt:
    case kSmallInt:
    case kMediumInt:
    case kInt:
    case kBigInt:
    case kYear:
      return column.is_unsigned ? assign(value.integer, parse_number<uint64_t>(text))
                                : assign(value.integer, parse_number<int64_t>(text));
    case kBit:
      value.integer = static_cast<int64_t>(Cursor(text).big(text.size()));
      return true;
    case kFloat:
    case kDouble:
      return assign(value.real, parse_number<double>(text));
    case kTime:
      return assign(value.integer, parse_duration(text));
    case kDate:
    case kDateTime:
    case kTimestamp:
      return assign(value.time, DateTime::parse(text));
    case kJson:
      scratch.clear();
      append_compact_document(scratch, text);
      value.bytes = scratch.view();
      return true;
    default:
      value.bytes = column.type == kDecimal ? without_zerofill(text) : text;
      return true;
  }
}

}  // namespace binwake::snapshot
