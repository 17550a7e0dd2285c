#include "source/binlog/table_map.h"

#include <algorithm>
#include <initializer_list>

#include "base/cursor.h"

namespace binwake::binlog {
namespace {

using enum FieldType;
using Fields = std::vector<Field*>;

constexpr size_t kColumnsMax = 4096;

enum class Metadata : uint8_t {
  kSignedness = 1,
  kDefaultCharset = 2,
  kColumnCharset = 3,
  kColumnName = 4,
  kSetLabels = 5,
  kEnumLabels = 6,
  kGeometryKind = 7,
  kKey = 8,
  kKeyWithPrefixes = 9,
  kLabelsDefaultCharset = 10,
  kLabelsColumnCharset = 11,
  kVisibility = 12,
  kDimensions = 13,
};

void require(bool holds, const Field& field) {
  if (!holds) {
    throw Error("damaged data: a column of type {} with the impossible size {}",
                static_cast<int>(field.type), field.size);
  }
}

// CHAR, ENUM and SET share a type byte. The real type follows, with a long CHAR's high bits in it.
void read_string_layout(Cursor& in, Field& field) {
  const uint8_t real_type = in.u8();
  field.type = static_cast<FieldType>(real_type | 0x30);
  field.size = static_cast<uint16_t>(in.u8() | ((~real_type & 0x30) << 4));
  const bool has_labels = field.type == kEnum || field.type == kSet;
  require(field.type == kString || (has_labels && field.size >= 1 && field.size <= 8), field);
}

void read_layout(Cursor& in, Field& field) {
  constexpr FieldType kCompressedBlob{140};
  constexpr FieldType kCompressedVarChar{141};
  if (field.type == kCompressedBlob || field.type == kCompressedVarChar) {
    field.is_compressed = true;
    field.type = field.type == kCompressedBlob ? kBlob : kVarChar;
  }
  switch (field.type) {
    case kFloat:
    case kDouble:
      field.size = in.u8();
      return;
    case kTimestamp:
    case kDateTime:
    case kTime:
      field.size = in.u8();
      require(field.size <= 6, field);
      return;
    case kBlob:
    case kJson:
    case kGeometry:
    case kVector:
      field.size = in.u8();
      require(field.size >= 1 && field.size <= 4, field);
      return;
    case kVarChar:
      field.size = in.u16();
      return;
    case kBit:
      field.size = in.u8();
      field.size = static_cast<uint16_t>(field.size + (in.u8() * 8));
      require(field.size >= 1 && field.size <= 64, field);
      return;
    case kDecimal:
      field.size = in.u8();
      field.scale = in.u8();
      return;
    case kString:
      read_string_layout(in, field);
      return;
    case kTiny:
    case kShort:
    case kInt24:
    case kLong:
    case kLongLong:
    case kYear:
    case kDate:
    case kOldTime:
    case kOldDateTime:
    case kOldTimestamp:
      return;
    default:
      throw Error("a column has the unknown type {}", static_cast<int>(field.type));
  }
}

// With no types, all fields.
Fields of_types(TableMap& map, std::initializer_list<FieldType> types) {
  Fields chosen;
  for (Field& field : map.fields) {
    if (std::empty(types) || std::ranges::count(types, field.type) > 0) {
      chosen.push_back(&field);
    }
  }
  return chosen;
}

// These bitmaps start at the high bit.
void read_flags(Cursor in, const Fields& fields, std::optional<bool> Field::* flag) {
  const std::string_view bitmap = in.bytes(bitmap_size(fields.size()));
  for (size_t i = 0; i < fields.size(); ++i) {
    fields[i]->*flag = bit_at(bitmap, i ^ 7);
  }
}

void read_numbers(Cursor in, const Fields& fields, std::optional<uint32_t> Field::* number) {
  for (Field* field : fields) {
    field->*number = static_cast<uint32_t>(in.packed());
  }
}

size_t read_column_index(Cursor& in, size_t count) {
  const uint64_t index = in.packed();
  if (index >= count) {
    throw Error("damaged data: metadata for column {} of {}", index, count);
  }
  return index;
}

void read_default_collation(Cursor in, const Fields& fields) {
  const auto usual = static_cast<uint32_t>(in.packed());
  for (Field* field : fields) {
    field->collation = usual;
  }
  while (!in.empty()) {
    Field* exception = fields[read_column_index(in, fields.size())];
    exception->collation = static_cast<uint32_t>(in.packed());
  }
}

void read_labels(Cursor in, const Fields& fields) {
  for (Field* field : fields) {
    for (uint64_t count = in.packed(); count > 0; --count) {
      field->labels.emplace_back(in.packed_bytes());
    }
  }
}

void read_key(Cursor in, TableMap& map, bool with_prefixes) {
  while (!in.empty()) {
    map.key.push_back(read_column_index(in, map.fields.size()));
    if (with_prefixes) {
      in.packed();
    }
  }
}

void read_metadata(Metadata kind, Cursor in, TableMap& map, bool is_mariadb) {
  const auto texts = [&] {
    return of_types(map, {kString, kVarChar, kBlob, is_mariadb ? kGeometry : kVector});
  };
  switch (kind) {
    case Metadata::kSignedness:
      read_flags(in,
                 of_types(map, {kTiny, kShort, kInt24, kLong, kLongLong, kYear, kDecimal, kFloat,
                                kDouble}),
                 &Field::is_unsigned);
      break;
    case Metadata::kDefaultCharset:
      read_default_collation(in, texts());
      break;
    case Metadata::kColumnCharset:
      read_numbers(in, texts(), &Field::collation);
      break;
    case Metadata::kLabelsDefaultCharset:
      read_default_collation(in, of_types(map, {kEnum, kSet}));
      break;
    case Metadata::kLabelsColumnCharset:
      read_numbers(in, of_types(map, {kEnum, kSet}), &Field::collation);
      break;
    case Metadata::kColumnName:
      for (Field& field : map.fields) {
        field.name = in.packed_bytes();
      }
      break;
    case Metadata::kSetLabels:
      read_labels(in, of_types(map, {kSet}));
      break;
    case Metadata::kEnumLabels:
      read_labels(in, of_types(map, {kEnum}));
      break;
    case Metadata::kGeometryKind:
      read_numbers(in, of_types(map, {kGeometry}), &Field::geometry_kind);
      break;
    case Metadata::kKey:
    case Metadata::kKeyWithPrefixes:
      read_key(in, map, kind == Metadata::kKeyWithPrefixes);
      break;
    case Metadata::kVisibility:
      read_flags(in, of_types(map, {}), &Field::visible);
      break;
    case Metadata::kDimensions:
      read_numbers(in, of_types(map, {kVector}), &Field::dimensions);
      break;
  }
}

}  // namespace

TableMapHead TableMapHead::parse(std::string_view body) {
  Cursor in(body);
  TableMapHead head;
  head.number = in.little(6);
  in.skip(2);
  head.description = in.rest();
  head.database = in.packed_bytes();
  in.skip(1);
  head.table = in.packed_bytes();
  in.skip(1);
  head.names = head.description.substr(0, head.description.size() - in.rest().size());
  return head;
}

TableMap TableMap::parse(std::string_view body, bool is_mariadb) {
  const TableMapHead head = TableMapHead::parse(body);
  Cursor in(head.description.substr(head.names.size()));
  const std::string_view types = in.packed_bytes();
  if (types.empty() || types.size() > kColumnsMax) {
    throw Error("damaged data: a table of {} columns", types.size());
  }
  Cursor layouts(in.packed_bytes());
  const std::string_view nullable = in.bytes(bitmap_size(types.size()));

  TableMap map{.id = head.id(), .fields = std::vector<Field>(types.size())};
  for (size_t i = 0; i < types.size(); ++i) {
    map.fields[i].type = static_cast<FieldType>(types[i]);
    map.fields[i].nullable = bit_at(nullable, i);
    read_layout(layouts, map.fields[i]);
  }
  while (!in.empty()) {
    const auto kind = static_cast<Metadata>(in.u8());
    read_metadata(kind, Cursor(in.packed_bytes()), map, is_mariadb);
  }
  return map;
}

}  // namespace binwake::binlog
