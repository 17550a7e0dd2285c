#include "model/type_names.h"

#include <array>

#include "base/error.h"

namespace binwake {
namespace {

using enum ColumnType;

enum Jdbc : int16_t {
  kJdbcBigInt = -5,
  kJdbcBinary = -2,
  kJdbcBit = -7,
  kJdbcBlob = 2004,
  kJdbcBoolean = 16,
  kJdbcChar = 1,
  kJdbcDate = 91,
  kJdbcDecimal = 3,
  kJdbcDouble = 8,
  kJdbcFloat = 6,
  kJdbcInteger = 4,
  kJdbcNChar = -15,
  kJdbcNumeric = 2,
  kJdbcNVarChar = -9,
  kJdbcOther = 1111,
  kJdbcReal = 7,
  kJdbcSmallInt = 5,
  kJdbcTime = 92,
  kJdbcTimestamp = 93,
  kJdbcTinyInt = -6,
  kJdbcVarBinary = -3,
  kJdbcVarChar = 12,
  kJdbcZonedTimestamp = 2014,
};

constexpr auto kTypeNames = std::to_array<TypeName>({
    {"TINYINT", kTinyInt, kJdbcTinyInt},
    {"INT1", kTinyInt, kJdbcTinyInt},
    {"BOOL", kTinyInt, kJdbcBoolean},
    {"BOOLEAN", kTinyInt, kJdbcBoolean},
    {"SMALLINT", kSmallInt, kJdbcSmallInt},
    {"INT2", kSmallInt, kJdbcSmallInt},
    {"MEDIUMINT", kMediumInt, kJdbcInteger},
    {"MIDDLEINT", kMediumInt, kJdbcInteger},
    {"INT3", kMediumInt, kJdbcInteger},
    {"INT", kInt, kJdbcInteger},
    {"INTEGER", kInt, kJdbcInteger},
    {"INT4", kInt, kJdbcInteger},
    {"BIGINT", kBigInt, kJdbcBigInt},
    {"INT8", kBigInt, kJdbcBigInt},
    {"SERIAL", kBigInt, kJdbcBigInt},
    {"FLOAT", kFloat, kJdbcFloat},
    {"FLOAT4", kFloat, kJdbcFloat},
    {"DOUBLE", kDouble, kJdbcDouble},
    {"DOUBLE PRECISION", kDouble, kJdbcDouble},
    {"FLOAT8", kDouble, kJdbcDouble},
    {"REAL", kDouble, kJdbcReal},
    {"DECIMAL", kDecimal, kJdbcDecimal},
    {"DEC", kDecimal, kJdbcDecimal},
    {"FIXED", kDecimal, kJdbcDecimal},
    {"NUMERIC", kDecimal, kJdbcNumeric},
    {"BIT", kBit, kJdbcBit},
    {"YEAR", kYear, kJdbcInteger},
    {"SQL_TSI_YEAR", kYear, kJdbcInteger},
    {"DATE", kDate, kJdbcDate},
    {"TIME", kTime, kJdbcTime},
    {"DATETIME", kDateTime, kJdbcTimestamp},
    {"TIMESTAMP", kTimestamp, kJdbcZonedTimestamp},
    {"CHAR", kChar, kJdbcChar},
    {"CHARACTER", kChar, kJdbcChar},
    {"NCHAR", kChar, kJdbcNChar},
    {"NATIONAL CHAR", kChar, kJdbcNChar},
    {"NATIONAL CHARACTER", kChar, kJdbcNChar},
    {"VARCHAR", kVarChar, kJdbcVarChar},
    {"VARCHARACTER", kVarChar, kJdbcVarChar},
    {"CHAR VARYING", kVarChar, kJdbcVarChar},
    {"CHARACTER VARYING", kVarChar, kJdbcVarChar},
    {"NVARCHAR", kVarChar, kJdbcNVarChar},
    {"NCHAR VARCHAR", kVarChar, kJdbcNVarChar},
    {"NCHAR VARCHARACTER", kVarChar, kJdbcNVarChar},
    {"NCHAR VARYING", kVarChar, kJdbcNVarChar},
    {"NATIONAL VARCHAR", kVarChar, kJdbcNVarChar},
    {"NATIONAL VARCHARACTER", kVarChar, kJdbcNVarChar},
    {"NATIONAL CHAR VARYING", kVarChar, kJdbcNVarChar},
    {"NATIONAL CHARACTER VARYING", kVarChar, kJdbcNVarChar},
    {"TINYTEXT", kText, kJdbcVarChar},
    {"TEXT", kText, kJdbcVarChar},
    {"MEDIUMTEXT", kText, kJdbcVarChar},
    {"LONGTEXT", kText, kJdbcVarChar},
    {"LONG", kText, kJdbcVarChar},
    {"LONG VARCHAR", kText, kJdbcVarChar},
    {"LONG VARCHARACTER", kText, kJdbcVarChar},
    {"LONG CHAR VARYING", kText, kJdbcVarChar},
    {"LONG CHARACTER VARYING", kText, kJdbcVarChar},
    {"BINARY", kBinary, kJdbcBinary},
    {"VARBINARY", kVarBinary, kJdbcVarBinary},
    {"TINYBLOB", kBlob, kJdbcBlob},
    {"BLOB", kBlob, kJdbcBlob},
    {"MEDIUMBLOB", kBlob, kJdbcBlob},
    {"LONGBLOB", kBlob, kJdbcBlob},
    {"LONG VARBINARY", kBlob, kJdbcBlob},
    {"ENUM", kEnum, kJdbcChar},
    {"SET", kSet, kJdbcChar},
    {"JSON", kJson, kJdbcOther},
    {"POINT", kPoint, kJdbcOther},
    {"GEOMETRY", kGeometry, kJdbcOther},
    {"LINESTRING", kGeometry, kJdbcOther},
    {"POLYGON", kGeometry, kJdbcOther},
    {"MULTIPOINT", kGeometry, kJdbcOther},
    {"MULTILINESTRING", kGeometry, kJdbcOther},
    {"MULTIPOLYGON", kGeometry, kJdbcOther},
    {"GEOMETRYCOLLECTION", kGeometry, kJdbcOther},
    {"GEOMCOLLECTION", kGeometry, kJdbcOther},
    {"VECTOR", kVector, kJdbcOther},
    {"UUID", kUuid, kJdbcOther},
    {"INET4", kInet4, kJdbcOther},
    {"INET6", kInet6, kJdbcOther},
});

// The server stores text in the binary character set as bytes.
ColumnType as_bytes(ColumnType type) {
  switch (type) {
    case kChar:
      return kBinary;
    case kVarChar:
      return kVarBinary;
    case kText:
      return kBlob;
    default:
      return type;
  }
}

}  // namespace

bool TypeName::is_national() const {
  return jdbc_type == kJdbcNChar || jdbc_type == kJdbcNVarChar;
}

const TypeName* find_type_name(std::string_view words) {
  const TypeName* longest = nullptr;
  for (const TypeName& each : kTypeNames) {
    const size_t size = each.name.size();
    const bool fits = words.starts_with(each.name) && (words.size() == size || words[size] == ' ');
    if (fits && (longest == nullptr || size > longest->name.size())) {
      longest = &each;
    }
  }
  return longest;
}

void resolve_type(Column& column) {
  constexpr int kFloatBitsMax = 24;
  const TypeName* spelling = find_type_name(column.type_name);
  if (spelling == nullptr) {
    throw Error("column {} has the unknown type {}", column.name, column.type_name);
  }
  // MariaDB's JSON is a LONGTEXT, and so has a character set.
  const ColumnType type =
      spelling->type == kJson && !column.charset.empty() ? kText : spelling->type;
  column.type = column.charset == "binary" ? as_bytes(type) : type;
  if (column.type == kFloat && !column.scale && column.length.value_or(0) > kFloatBitsMax) {
    column.type = kDouble;
  }
  column.is_unsigned = column.type_name.find(" UNSIGNED") != std::string::npos;
}

}  // namespace binwake
