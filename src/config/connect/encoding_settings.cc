#include <algorithm>
#include <array>
#include <set>

#include "base/text.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

using enum ConverterSpec::Kind;

constexpr std::string_view kJsonClass = "org.apache.kafka.connect.json.JsonConverter";
constexpr std::string_view kStringClass = "org.apache.kafka.connect.storage.StringConverter";
constexpr std::string_view kHeaderClass = "org.apache.kafka.connect.storage.SimpleHeaderConverter";
constexpr std::string_view kAvroClass = "io.confluent.connect.avro.AvroConverter";

// Why a converter is unsupported, by a lower-case substring of its class name.
constexpr auto kAdvice = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"amazonaws", "binwake does not have Glue's registry or framing"},
    {"protobuf", "binwake does not write Protobuf"},
    {"jsonschema", "binwake does not write JSON Schema"},
    {"cloudevents", "binwake does not write CloudEvents"},
    {"", "binwake cannot load a Java class"},
});

bool names(std::string_view name, std::string_view full_name) {
  return names_class(name, full_name, "Converter");
}

// Unless `key` is set, only Debezium's own fields take their defaults.
NullPolicy read_null_policy(Reader& reader, const std::string& key, bool true_takes_default) {
  using enum NullPolicy;
  if (!reader.text(key)) {
    return kKeepInColumns;
  }
  return reader.flag(key, true_takes_default) == true_takes_default ? kDefault : kKeep;
}

JsonStyle read_json_style(Reader& reader, const std::string& key, bool with_schema) {
  return {
      .with_schema = with_schema,
      .nulls = read_null_policy(reader, key + ".replace.null.with.default", true),
      .numeric_decimals =
          reader.choice<bool>(key + ".decimal.format", {{"BASE64", false}, {"NUMERIC", true}}),
  };
}

std::optional<ConverterSpec> read_header_converter(Reader& reader) {
  const std::string key = "header.converter";
  const std::string name = reader.text(key, kHeaderClass);
  if (names(name, kJsonClass) || names(name, kStringClass)) {
    return read_converter(reader, key);
  }
  if (!names(name, kHeaderClass)) {
    reader.error(key, fmt::format("is {}, and binwake has only {}, {} and {}", name, kHeaderClass,
                                  kStringClass, kJsonClass));
  }
  return std::nullopt;
}

std::vector<ConverterSpec> read_delegate(Reader& reader, const std::string& key) {
  if (!reader.text(key)) {
    return {};
  }
  ConverterSpec delegate = read_converter(reader, key);
  // Debezium gives its delegate no headers, so Apicurio puts the id before the data.
  delegate.avro.has_id_in_header = false;
  return {delegate};
}

// `key` is `transforms` or `predicates`.
std::vector<PluginSpec> read_plugins(Reader& reader, const std::string& key) {
  constexpr size_t kAliasesMax = 100;
  const std::vector<std::string> aliases = reader.list(key);
  if (aliases.size() > kAliasesMax) {
    reader.error(key, fmt::format("has over {} names, which is the limit", kAliasesMax));
    return {};
  }
  if (std::set(aliases.begin(), aliases.end()).size() < aliases.size()) {
    reader.error(key, "has a name twice. Give each its own");
  }
  std::vector<PluginSpec> plugins;
  for (const std::string& alias : aliases) {
    PluginSpec& plugin = plugins.emplace_back(PluginSpec{alias});
    const std::string prefix = fmt::format("{}.{}.", key, alias);
    for (const std::string& name : reader.keys_under(prefix)) {
      if (const auto value = name == "plugin.version" ? std::nullopt : reader.raw(prefix + name)) {
        plugin.settings[name] = trim(*value);
      }
    }
  }
  return plugins;
}

// The only decimals among readable values are unsigned integers, which stay numbers wherever a
// transform moves them.
void print_decimals_as_numbers(ConverterSpec& converter) {
  converter.style.numeric_decimals = true;
  std::ranges::for_each(converter.delegate, print_decimals_as_numbers);
}

void check_unlisted(Reader& reader, const std::vector<PluginSpec>& transforms) {
  constexpr std::string_view kEnding = ".type";
  for (const std::string& rest : reader.keys_under("transforms.")) {
    const bool is_listed = std::ranges::any_of(
        transforms, [&](const PluginSpec& each) { return rest.starts_with(each.alias + '.'); });
    if (is_listed || !rest.ends_with(kEnding)) {
      continue;
    }
    const std::string key = "transforms." + rest;
    const std::string type = reader.text(key, "");
    const bool removes_fields = std::ranges::any_of(
        std::array{"exclude", "include", "blacklist", "whitelist"}, [&](const char* name) {
          return reader.text(key.substr(0, key.rfind('.') + 1) + name).has_value();
        });
    if (type.find("MaskField") != std::string::npos ||
        (type.find("ReplaceField") != std::string::npos && removes_fields)) {
      reader.error(key,
                   "would hide nothing, since transforms does not list its name. List it there, or "
                   "remove its settings");
    } else {
      reader.warn(key, "is not applied, since transforms does not list its name");
    }
  }
}

}  // namespace

std::vector<std::string> converter_classes() {
  return {std::string(kAvroClass), std::string(kJsonClass), std::string(kStringClass)};
}

ConverterSpec read_converter(Reader& reader, const std::string& key) {
  const std::string name = reader.text(key, kJsonClass);
  if (names(name, kJsonClass)) {
    return {kJson, read_json_style(reader, key, reader.flag(key + ".schemas.enable", true))};
  }
  if (names(name, "io.apicurio.registry.utils.converter.ExtJsonConverter")) {
    // The schema is in the registry, and the values have to fit it.
    return {kApicurioJson, read_json_style(reader, key, true), read_apicurio_json(reader, key)};
  }
  if (names(name, kStringClass)) {
    reader.choice<bool>(key + ".converter.encoding", {{"UTF-8", true}, {"UTF8", true}});
    return {kString};
  }
  if (names(name, "org.apache.kafka.connect.converters.ByteArrayConverter")) {
    return {kBytes};
  }
  if (names(name, "io.debezium.converters.BinaryDataConverter") ||
      name == "io.debezium.converters.ByteArrayConverter" ||
      name == "io.debezium.converters.ByteBufferConverter") {
    return {.kind = kBytes, .delegate = read_delegate(reader, key + ".delegate.converter.type")};
  }
  const bool is_confluent = names(name, kAvroClass);
  if (is_confluent || name == "io.apicurio.registry.utils.converter.AvroConverter") {
    const NullPolicy nulls = read_null_policy(reader, key + ".ignore.default.for.nullables", false);
    return {kAvro,
            {.with_schema = false, .nulls = nulls},
            (is_confluent ? read_confluent_avro : read_apicurio_avro)(reader, key)};
  }
  for (const auto& [part, reason] : kAdvice) {
    if (to_lower(name).find(part) != std::string::npos) {
      reader.error(key, fmt::format("is {}, and {}. The nearest are {} and {}", name, reason,
                                    kAvroClass, kJsonClass));
      break;
    }
  }
  return {};
}

EncodingSpec read_encoding_settings(Reader& reader) {
  EncodingSpec encoding{
      .transforms = read_plugins(reader, "transforms"),
      .predicates = read_plugins(reader, "predicates"),
      .key = read_converter(reader, "key.converter"),
      .value = read_converter(reader, "value.converter"),
      .header = read_header_converter(reader),
      .tolerates_errors = to_lower(reader.text("errors.tolerance", "")) == "all",
  };
  check_unlisted(reader, encoding.transforms);
  if (has_readable_values(reader)) {
    print_decimals_as_numbers(encoding.key);
    print_decimals_as_numbers(encoding.value);
    if (encoding.header) {
      print_decimals_as_numbers(*encoding.header);
    }
  }
  return encoding;
}

}  // namespace binwake::config
