#include "source/binlog/logged_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <span>

#include "base/unicode.h"
#include "model/charset.h"
#include "model/type_names.h"

namespace binwake::binlog {
namespace {

using enum FieldType;

const Charset* charset_of(const Field& field) {
  return field.collation ? Charset::of_collation(*field.collation) : nullptr;
}

std::string type_name_of(const Field& field, bool is_bytes) {
  constexpr std::array kBlobSizes = {"TINY", "", "MEDIUM", "LONG"};
  constexpr std::array kShapes = {"GEOMETRY",     "POINT",         "LINESTRING",
                                  "POLYGON",      "MULTIPOINT",    "MULTILINESTRING",
                                  "MULTIPOLYGON", "GEOMCOLLECTION"};
  static const std::map<FieldType, std::string> kPlainNames = {
      {kTiny, "TINYINT"},
      {kShort, "SMALLINT"},
      {kInt24, "MEDIUMINT"},
      {kLong, "INT"},
      {kLongLong, "BIGINT"},
      {kFloat, "FLOAT"},
      {kDouble, "DOUBLE"},
      {kDecimal, "DECIMAL"},
      {kBit, "BIT"},
      {kYear, "YEAR"},
      {kDate, "DATE"},
      {kTime, "TIME"},
      {kOldTime, "TIME"},
      {kDateTime, "DATETIME"},
      {kOldDateTime, "DATETIME"},
      {kTimestamp, "TIMESTAMP"},
      {kOldTimestamp, "TIMESTAMP"},
      {kEnum, "ENUM"},
      {kSet, "SET"},
      {kJson, "JSON"},
      {kVector, "VECTOR"},
  };
  switch (field.type) {
    case kString:
      return is_bytes ? "BINARY" : "CHAR";
    case kVarChar:
      return is_bytes ? "VARBINARY" : "VARCHAR";
    case kBlob:
      return std::string(kBlobSizes.at(field.size - 1U)) + (is_bytes ? "BLOB" : "TEXT");
    case kGeometry:
      return kShapes.at(field.geometry_kind.value_or(0) % kShapes.size());
    default:
      return kPlainNames.at(field.type);
  }
}

std::optional<int> length_of(const Field& field, const Charset* charset) {
  switch (field.type) {
    case kString:
    case kVarChar:
      return field.size / (charset == nullptr ? 1 : charset->bytes_max());
    case kDecimal:
    case kBit:
      return field.size;
    case kTime:
    case kDateTime:
    case kTimestamp:
      return field.size > 0 ? std::optional<int>(field.size) : std::nullopt;
    case kVector:
      return field.dimensions;
    default:
      return std::nullopt;
  }
}

Column logged_column(const Field& field) {
  const Charset* charset = charset_of(field);
  Column column;
  column.name = valid_utf8(field.name);
  column.type_name = type_name_of(field, charset != nullptr && charset->name() == "binary");
  if (field.is_unsigned.value_or(false) && field.type != kYear) {
    column.type_name += " UNSIGNED";
  }
  column.length = length_of(field, charset);
  if (field.type == kDecimal) {
    column.scale = field.scale;
  }
  column.nullable = column.has_default = field.nullable;
  column.invisible = !field.visible.value_or(true);
  resolve_type(column);
  if (has_charset(column.type) && charset != nullptr) {
    column.charset = charset->name();
  }
  for (const std::string& label : field.labels) {
    column.labels.push_back(charset == nullptr ? valid_utf8(label) : charset->to_utf8(label));
  }
  column.confirm_labels();
  return column;
}

// Maps the types that a TABLE_MAP without metadata cannot tell apart to one type.
ColumnType storage_of(ColumnType type) {
  switch (type) {
    case ColumnType::kBinary:
    case ColumnType::kUuid:
    case ColumnType::kInet4:
    case ColumnType::kInet6:
      return ColumnType::kChar;
    case ColumnType::kVarBinary:
      return ColumnType::kVarChar;
    case ColumnType::kBlob:
      return ColumnType::kText;
    case ColumnType::kPoint:
      return ColumnType::kGeometry;
    default:
      return type;
  }
}

bool lengths_agree(const Column& logged, const Column& column) {
  switch (logged.type) {
    case ColumnType::kDecimal:
      return logged.length == column.length && logged.scale == column.scale.value_or(0);
    case ColumnType::kBit:
      return logged.length == column.length.value_or(1);
    case ColumnType::kTime:
    case ColumnType::kDateTime:
    case ColumnType::kTimestamp:
      return logged.length.value_or(0) == column.length.value_or(0);
    default:
      return true;
  }
}

// Describes how the logged column contradicts the definition.
std::optional<std::string> column_mismatch(const Field& field, const Column& column) {
  const Column logged = logged_column(field);
  const bool knows_text = charset_of(field) != nullptr;
  if (!logged.name.empty() && logged.name != column.name) {
    return "is named " + logged.name;
  }
  // MariaDB logs a VECTOR as a VARBINARY.
  const bool is_vector = column.type == ColumnType::kVector && field.type == kVarChar;
  if ((storage_of(logged.type) != storage_of(column.type) && !is_vector) ||
      (knows_text && has_charset(logged.type) != has_charset(column.type)) ||
      (field.is_unsigned && is_integer(logged.type) && logged.is_unsigned != column.is_unsigned)) {
    return fmt::format("is {}, not {},", logged.type_name, column.type_name);
  }
  if (!lengths_agree(logged, column)) {
    return "has another precision";
  }
  if (knows_text && has_charset(column.type) &&
      (column.charset.empty() || &Charset::named(column.charset) != charset_of(field))) {
    return fmt::format("is in {}, not {},", logged.charset, column.charset);
  }
  if (!logged.labels.empty() && logged.labels != column.labels) {
    return "has other labels";
  }
  return std::nullopt;
}

}  // namespace

Table logged_table(const TableMap& map) {
  Table table{.id = map.id};
  for (const Field& field : std::span(map.fields).first(map.fields.size() - map.hidden_count)) {
    Column& column = table.columns.emplace_back(logged_column(field));
    if (column.name.empty()) {
      column.name = fmt::format("@{}", table.columns.size());
    }
  }
  for (const size_t index : map.key) {
    table.key.push_back(valid_utf8(map.fields[index].name));
  }
  return table;
}

std::optional<std::string> find_mismatch(const TableMap& map, const Table& table) {
  if (map.fields.size() - map.hidden_count != table.columns.size()) {
    return fmt::format("it has {} columns in the binlog, not {}", map.fields.size(),
                       table.columns.size());
  }
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (const auto mismatch = column_mismatch(map.fields[i], table.columns[i])) {
      return fmt::format("column {} {} in the binlog", table.columns[i].name, *mismatch);
    }
  }
  // The server also reports a unique key that stands in for a primary one.
  if (map.has_names() && table.key_is_primary && (!table.key.empty() || !map.key.empty())) {
    const auto name_at = [&](size_t index) { return map.fields[index].name; };
    if (!std::ranges::equal(map.key, table.key, {}, name_at)) {
      return "it has another key in the binlog";
    }
  }
  return std::nullopt;
}

size_t count_hash_columns(const TableMap& map, size_t known_columns) {
  size_t count = 0;
  for (; known_columns + count < map.fields.size(); ++count) {
    const Field& field = map.fields[map.fields.size() - 1 - count];
    if (field.type != kLongLong || (map.has_names() && !field.name.starts_with("DB_ROW_HASH_"))) {
      break;
    }
  }
  return count;
}

Table reconcile(const TableMap& map, const Table* known) {
  Table table = logged_table(map);
  if (known == nullptr) {
    return table;
  }
  table.charset = known->charset;
  table.comment = known->comment;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    const auto index = known->find_column(table.columns[i].name);
    if (index && !column_mismatch(map.fields[i], known->columns[*index])) {
      table.columns[i] = known->columns[*index];
      table.columns[i].nullable = map.fields[i].nullable;
      table.columns[i].confirm_labels();
    }
  }
  return table;
}

}  // namespace binwake::binlog
