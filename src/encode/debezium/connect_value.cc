#include "encode/debezium/connect_value.h"

#include <algorithm>
#include <memory>

#include "base/binary_text.h"
#include "base/json_scan.h"
#include "base/text.h"
#include "encode/debezium/decimal_text.h"

namespace binwake::debezium {
namespace {

Datum scalar_of_json(Kind kind, std::string_view json, Arena& arena) {
  if (json.empty() || json == "null") {
    return {};
  }
  switch (kind) {
    case Kind::kBoolean:
      return Datum::of_integer(json == "true" ? 1 : 0);
    case Kind::kInteger:
      return Datum::of_integer(parse_number<int64_t>(json).value());
    case Kind::kFloat:
      return Datum::of_real(parse_number<float>(json).value());
    case Kind::kDouble:
      return Datum::of_real(parse_number<double>(json).value());
    case Kind::kString:
      return json.find('\\') == std::string_view::npos ? arena.keep(json.substr(1, json.size() - 2))
                                                       : arena.keep(unquoted(json));
    default:
      if (UnscaledBuffer room{}; !json.starts_with('"')) {
        return arena.keep(unscaled_bytes(json, room));  // a decimal that is printed as a number
      }
      json.remove_prefix(1);
      return arena.keep(take_base64(json));
  }
}

}  // namespace

Kind kind_of(const ConnectSchema& schema) {
  using enum Kind;
  for (const auto& [name, kind] : {std::pair{"string", kString},
                                   {"struct", kStruct},
                                   {"bytes", kBytes},
                                   {"boolean", kBoolean},
                                   {"float", kFloat},
                                   {"double", kDouble},
                                   {"array", kArray},
                                   {"map", kMap}}) {
    if (schema.type == name) {
      return kind;
    }
  }
  return kInteger;
}

bool Datum::operator==(const Datum& other) const {
  return is_null == other.is_null && integer == other.integer && real == other.real &&
         bytes == other.bytes && std::ranges::equal(parts(), other.parts());
}

Datum Arena::keep(std::string_view bytes) {
  auto* copy = static_cast<char*>(memory_.allocate(bytes.size() + 1, 1));
  std::ranges::copy(bytes, copy);
  return Datum::of_bytes({copy, bytes.size()});
}

Datum Arena::keep(const Datum& datum) {
  Datum copy = datum;
  copy.bytes = keep(datum.bytes).bytes;
  if (datum.first_part != nullptr) {
    const std::span<Datum> parts = make_parts(datum.parts().size());
    std::ranges::transform(datum.parts(), parts.begin(),
                           [&](const Datum& part) { return keep(part); });
    copy.first_part = parts.data();
  }
  return copy;
}

std::span<Datum> Arena::make_parts(size_t count) {
  auto* parts = static_cast<Datum*>(memory_.allocate((count + 1) * sizeof(Datum), alignof(Datum)));
  std::uninitialized_default_construct_n(parts, count);
  return {parts, count};
}

Datum datum_of_json(const ConnectSchema& schema, std::string_view json, Arena& arena) {
  const Kind kind = kind_of(schema);
  if (kind < Kind::kStruct || json.empty() || json == "null") {
    return scalar_of_json(kind, json, arena);
  }
  if (kind == Kind::kArray) {
    const std::vector<std::string_view> items = items_of(json);
    const std::span<Datum> parts = arena.make_parts(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      parts[i] = datum_of_json(schema.parts.at(0), items[i], arena);
    }
    return Datum::of_parts(parts);
  }
  const std::vector<Member> members = members_of(json);
  if (kind == Kind::kMap) {
    const std::span<Datum> parts = arena.make_parts(2 * members.size());
    for (size_t i = 0; i < members.size(); ++i) {
      parts[2 * i] = arena.keep(unquoted('"' + std::string(members[i].name) + '"'));
      parts[(2 * i) + 1] = datum_of_json(schema.parts.at(1), members[i].text, arena);
    }
    return Datum::of_parts(parts);
  }
  const std::span<Datum> parts = arena.make_parts(schema.parts.size());
  for (size_t i = 0; i < parts.size(); ++i) {
    const ConnectSchema& field = schema.parts[i];
    parts[i] = datum_of_json(field, member_of(members, field.field), arena);
  }
  return Datum::of_parts(parts);
}

}  // namespace binwake::debezium
