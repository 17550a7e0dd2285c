#include "capture/text_rows.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/json_text.h"
#include "base/text.h"

namespace binwake::capture {
namespace {

using enum ColumnType;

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

}  // namespace

TextRows::TextRows(const Table& table, const Selection& selection)
    : table_(table), selected_(selection.value_columns_of(table)), values_(table.columns.size()) {
  for (const size_t key : selection.key_columns_of(table)) {
    if (std::ranges::count(selected_, key) == 0) {
      selected_.push_back(key);
    }
  }
  copies_.resize(selected_.size());
}

std::string TextRows::select_statement() const {
  std::vector<std::string> items;
  for (const size_t index : selected_) {
    const Column& column = table_.columns[index];
    // The server prints a FLOAT to 6 digits, and rounds to a declared scale. A product has all.
    const bool is_rounded = column.type == kFloat || (column.type == kDouble && column.scale);
    items.push_back(quote(column.name, '`') + (is_rounded ? " * 1e0" : ""));
  }
  return fmt::format("SELECT {} FROM {}", items.empty() ? "1" : join(items, ", "),
                     table_.id.to_sql());
}

Row TextRows::read(mysql::TextRow cells) {
  for (size_t i = 0; i < selected_.size(); ++i) {
    const Column& column = table_.columns[selected_[i]];
    Value& value = values_[selected_[i]];
    if (cells[i].data() == nullptr) {
      value.state = Value::State::kNull;
    } else if (read_value(column, cells[i], value, copies_[i])) {
      value.state = Value::State::kPresent;
    } else {
      throw Error("the server gave a value for column {}.{} that is no {}", table_.id.to_string(),
                  column.name, column.type_name);
    }
  }
  return values_;
}

bool TextRows::read_value(const Column& column, std::string_view text, Value& value, Buffer& copy) {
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
    default:
      break;
  }
  copy.clear();
  if (column.type == kJson) {
    append_compact_document(copy, text);
  } else {
    copy.append(column.type == kDecimal ? without_zerofill(text) : text);
  }
  value.bytes = copy.view();
  return true;
}

}  // namespace binwake::capture
