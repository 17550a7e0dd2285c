#include "encode/avro/schema_text.h"

#include <map>
#include <set>

#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "base/unicode.h"
#include "encode/debezium/connect_text.h"

namespace binwake::avro {
namespace {

using debezium::ConnectSchema;

// Connect only: a pipeline always adjusts its names.
void require_legal(std::string_view name, std::string_view setting) {
  static const Pattern legal(R"([\p{L}_][\p{L}\p{Nd}_]*)");
  if (!legal.matches(name)) {
    throw Error(
        "Avro does not allow the name \"{}\". Set {}.name.adjustment.mode=avro. For a name in an "
        "outbox's payload, set it under transforms.NAME",
        name, setting);
  }
}

// In a default, Avro spells each byte as the character of that number.
Json default_of(const ConnectSchema& schema) {
  if (schema.type != "bytes") {
    return Json::parse(schema.default_json);
  }
  plan::Arena arena;
  Buffer text;
  for (const char byte : plan::datum_of_json(schema, schema.default_json, arena).bytes) {
    append_utf8(text, static_cast<uint8_t>(byte));
  }
  return text.str();
}

std::string primitive_of(const std::string& type) {
  if (type == "int64") {
    return "long";
  }
  return type.starts_with("int") ? "int" : type;
}

void add_connect_attributes(const ConnectSchema& schema, Json& type) {
  if (!schema.doc.empty()) {
    type["connect.doc"] = schema.doc;
  }
  if (schema.version != 0) {
    type["connect.version"] = schema.version;
  }
  for (const auto& [name, text] : schema.parameters) {
    type["connect.parameters"][name] = text;
  }
  if (!schema.default_json.empty()) {
    type["connect.default"] = default_of(schema);
  }
  if (!schema.name.empty()) {
    type["connect.name"] = schema.name;
  }
  if (schema.type == "int8" || schema.type == "int16") {
    type["connect.type"] = schema.type;
  }
}

class Translation {
 public:
  explicit Translation(bool with_attributes) : with_attributes_(with_attributes) {}

  Json of(const ConnectSchema& schema, const std::string& space) {
    Json type = required(schema, space);
    if (!schema.optional) {
      return type;
    }
    // A union's default is of its first branch.
    return schema.default_json.empty() ? Json::array({"null", type}) : Json::array({type, "null"});
  }

 private:
  Json required(const ConnectSchema& schema, const std::string& space) {
    constexpr int kDefaultPrecision = 64;
    Json type = {{"type", primitive_of(schema.type)}};
    if (schema.type == "struct") {
      type = record(schema, space);
    } else if (schema.type == "array" || schema.type == "map") {
      type[schema.type == "map" ? "values" : "items"] = of(schema.parts.back(), space);
    } else if (schema.name == debezium::kDecimalName) {
      type["scale"] = debezium::scale_of(schema);
      type["precision"] = parse_number<int>(schema.parameter("connect.decimal.precision"))
                              .value_or(kDefaultPrecision);
    }
    if (type.is_string()) {
      return type;
    }
    if (with_attributes_) {
      add_connect_attributes(schema, type);
    }
    if (schema.name == debezium::kDecimalName) {
      type["logicalType"] = "decimal";
    } else if (debezium::is_java_date(schema)) {
      type["logicalType"] = unit_of(schema);
    }
    return type.size() == 1 ? type["type"] : type;
  }

  // A record that is already defined is referred to by name.
  Json record(const ConnectSchema& schema, const std::string& outer_space) {
    std::string whole = schema.name;
    if (whole.empty()) {
      whole = std::string(kUnnamedRecord) + (++unnamed_ == 1 ? "" : std::to_string(unnamed_));
    }
    const size_t dot = whole.rfind('.');
    const std::string space = dot == std::string::npos ? "" : whole.substr(0, dot);
    const std::string name = whole.substr(dot + 1);
    if (!defined_.insert(whole).second) {
      return space == outer_space ? name : whole;
    }
    require_legal(name, "schema");
    Json type = {{"type", "record"}, {"name", name}};
    if (space != outer_space) {
      type["namespace"] = space;
    }
    Json fields = Json::array();
    for (const ConnectSchema& part : schema.parts) {
      require_legal(part.field, "field");
      Json field = {{"name", part.field}, {"type", of(part, space)}};
      if (!part.default_json.empty() || part.optional) {
        field["default"] = part.default_json.empty() ? Json() : default_of(part);
      }
      fields.push_back(std::move(field));
    }
    type["fields"] = std::move(fields);
    return type;
  }

  bool with_attributes_;
  std::set<std::string> defined_;
  int unnamed_ = 0;
};

}  // namespace

std::string_view unit_of(const ConnectSchema& schema) {
  static const std::map<std::string_view, std::string_view> units = {
      {"io.debezium.time.Date", "date"},
      {"io.debezium.time.Time", "time-millis"},
      {"io.debezium.time.MicroTime", "time-micros"},
      {"io.debezium.time.NanoTime", "time-nanos"},
      {"io.debezium.time.Timestamp", "timestamp-millis"},
      {"io.debezium.time.MicroTimestamp", "timestamp-micros"},
      {"io.debezium.time.NanoTimestamp", "timestamp-nanos"},
      {"io.debezium.time.Year", "year"},
      {debezium::kDateName, "date"},
      {debezium::kTimeName, "time-millis"},
      {debezium::kTimestampName, "timestamp-millis"},
  };
  const auto found = units.find(schema.name);
  return found == units.end() ? "" : found->second;
}

std::string schema_text(const ConnectSchema& schema, bool with_connect_attributes) {
  return Translation(with_connect_attributes)
      .of(schema, "")
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace binwake::avro
