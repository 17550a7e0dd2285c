#include <array>
#include <bit>

#include "base/binary_text.h"
#include "base/cursor.h"
#include "base/json_text.h"
#include "base/text.h"
#include "base/unicode.h"
#include "encode/debezium/mapping.h"

namespace binwake::debezium {
namespace {

constexpr Writers kAsText = [](auto& out, const Value& value) { out.borrowed_text(value.bytes); };

constexpr Writers kAsBytes = [](auto& out, const Value& value) { out.borrowed_bytes(value.bytes); };

template <void (*Append)(Buffer&, std::string_view)>
Writers as_ascii() {
  return [](auto& out, const Value& value) {
    out.ascii([&](Buffer& text) { Append(text, value.bytes); });
  };
}

template <void (*Append)(Buffer&, std::string_view)>
WriteResult print_with(Buffer& out, const Value& value, WriterOptions /*unused*/) {
  Append(out, value.bytes);
  return WriteResult::kExact;
}

// For a column whose character set is not known, which may hold any bytes.
void append_text_or_base64(Buffer& out, std::string_view bytes) {
  if (valid_utf8(bytes) == bytes) {
    append_document_string(out, bytes);
    return;
  }
  out.append(R"({"base64":)");
  append_quoted_base64(out, bytes);
  out.append('}');
}

ConnectSchema labelled_schema(std::string name, const Column& column) {
  std::vector<std::string> escaped;
  for (const std::string& label : column.labels) {
    std::string& text = escaped.emplace_back();
    for (const char c : label) {
      text += c == ',' ? "\\," : std::string(1, c);
    }
  }
  ConnectSchema schema = named_schema("string", std::move(name));
  schema.parameters = {{"allowed", join(escaped, ",")}};
  return schema;
}

// The server stores a shape as its SRID and then its well-known binary form.
constexpr size_t kSridSize = 4;

void write_wkb_and_srid(auto& out, std::string_view stored) {
  // A NOT NULL column that was added to existing rows holds no bytes.
  Cursor in(stored.size() < kSridSize ? std::string_view("\0\0\0\0", kSridSize) : stored);
  const auto srid = static_cast<int32_t>(in.u32());
  out.field("wkb").borrowed_bytes(in.rest());
  if (srid == 0) {
    out.field("srid").null();
  } else {
    out.field("srid").integer(srid);
  }
}

template <bool HasExtensions>
Writers as_geometry() {
  return [](auto& out, const Value& value) {
    out.begin_struct(HasExtensions ? 3 : 2);
    write_wkb_and_srid(out, value.bytes);
    if (HasExtensions) {
      out.field("extensions").null();
    }
    out.end_struct();
  };
}

std::array<double, 2> coordinates_of(std::string_view stored) {
  std::array<double, 2> coordinates{};
  if (!stored.empty()) {
    Cursor in(stored);
    in.skip(kSridSize);
    const bool is_little = in.u8() != 0;
    in.skip(4);
    for (double& each : coordinates) {
      each = std::bit_cast<double>(is_little ? in.u64() : in.big(8));
    }
  }
  return coordinates;
}

constexpr Writers kAsPoint = [](auto& out, const Value& value) {
  const auto [x, y] = coordinates_of(value.bytes);
  out.begin_struct(4);
  out.field("x").real(x);
  out.field("y").real(y);
  write_wkb_and_srid(out, value.bytes);
  out.end_struct();
};

constexpr Writers kAsVector = [](auto& out, const Value& value) {
  out.begin_array(value.bytes.size() / sizeof(float));
  for (Cursor in(value.bytes); !in.empty();) {
    const auto number = std::bit_cast<float>(in.u32());
    out.item().real(number);
  }
  out.end_array();
};

}  // namespace

void append_quoted_base64(Buffer& out, std::string_view bytes) {
  JsonSink(out).bytes(bytes);
}

Mapping map_text(const Column& column, const TypeModes& modes) {
  Writers write = kAsText;
  if (modes.readable) {
    const bool is_unknown = has_charset(column.type) && column.charset.empty();
    write.json =
        is_unknown ? print_with<append_text_or_base64> : print_with<append_document_string>;
  }
  switch (column.type_name == "JSON" ? ColumnType::kJson : column.type) {
    case ColumnType::kEnum:
      return {labelled_schema("io.debezium.data.Enum", column), write};
    case ColumnType::kSet:
      return {labelled_schema("io.debezium.data.EnumSet", column), write};
    case ColumnType::kJson:
      return {named_schema("string", "io.debezium.data.Json"), write};
    case ColumnType::kUuid:
      return {named_schema("string", "io.debezium.data.Uuid"), write};
    default:
      return {plain_schema("string"), write};
  }
}

Mapping map_binary(const TypeModes& modes) {
  switch (modes.binary) {
    case BinaryMode::kBase64:
      // PublishedForms compares JSON writers, and this mode prints keys as the default mode does.
      return {plain_schema("string"), as_ascii<append_base64>().printed_by(kAsBytes.json)};
    case BinaryMode::kBase64Url:
      return {plain_schema("string"), as_ascii<append_base64_url>()};
    case BinaryMode::kHex:
      return {plain_schema("string"), as_ascii<append_hex>()};
    default:
      return {plain_schema("bytes"), kAsBytes};
  }
}

Mapping map_spatial(const Column& column, Release release) {
  if (column.type == ColumnType::kVector) {
    ConnectSchema schema = named_schema("array", "io.debezium.data.FloatVector");
    schema.parts = {plain_schema("float")};
    return {schema, kAsVector};
  }
  const ConnectSchema srid = optional_field("srid", "int32");
  if (column.type == ColumnType::kPoint) {
    ConnectSchema schema =
        struct_schema("io.debezium.data.geometry.Point",
                      {required_field("x", "double"), required_field("y", "double"),
                       optional_field("wkb", "bytes"), srid});
    schema.doc = "Geometry (POINT)";
    return {schema, kAsPoint};
  }
  ConnectSchema extensions = optional_field("extensions", "map");
  extensions.parts = {plain_schema("string"), plain_schema("string")};
  ConnectSchema schema = struct_schema("io.debezium.data.geometry.Geometry",
                                       {required_field("wkb", "bytes"), srid, extensions}, 2);
  schema.doc = "Geometry";
  if (release < Release::k37) {
    schema.parts.pop_back();
    schema.version = 1;
    return {schema, as_geometry<false>()};
  }
  return {schema, as_geometry<true>()};
}

}  // namespace binwake::debezium
