#include "config/connect/converter_settings.h"

#include <array>

#include "base/text.h"
#include "config/connect/avro_settings.h"
#include "config/connect/transform_settings.h"
#include "encode/converters/converters.h"

namespace binwake::config {
namespace {

using enum ConverterSettings::Kind;

constexpr std::string_view kJsonClass = "org.apache.kafka.connect.json.JsonConverter";
constexpr std::string_view kStringClass = "org.apache.kafka.connect.storage.StringConverter";
constexpr std::string_view kHeaderClass = "org.apache.kafka.connect.storage.SimpleHeaderConverter";
constexpr std::string_view kAvroClass = "io.confluent.connect.avro.AvroConverter";

// Why a converter is unsupported, by a lower-case substring of its class name.
constexpr auto kAdvice = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"amazonaws", "binwake does not have Glue's registry or framing"},
    {"protobuf", "binwake does not write Protobuf"},
    {"jsonschema", "binwake does not write JSON Schema"},
    {"extjson", "binwake does not write Apicurio's JSON"},
    {"cloudevents", "binwake does not write CloudEvents"},
    {"", "binwake cannot load a Java class"},
});

bool names(std::string_view name, std::string_view full_name) {
  return names_class(name, full_name, "Converter");
}

ConverterSettings of_avro(const converters::AvroSettings& settings) {
  return {kAvro,
          converters::avro_converter(settings),
          {.with_schema = false, .nulls = settings.nulls},
          settings.registry};
}

NullPolicy read_null_policy(Reader& reader, const std::string& key) {
  using enum NullPolicy;
  if (!reader.text(key)) {
    return kKeepInColumns;
  }
  return reader.flag(key, true) ? kDefault : kKeep;
}

ConverterSettings read_json(Reader& reader, const std::string& key) {
  const JsonStyle style{
      .with_schema = reader.flag(key + ".schemas.enable", true),
      .nulls = read_null_policy(reader, key + ".replace.null.with.default"),
      .numeric_decimals =
          reader.choice<bool>(key + ".decimal.format", {{"BASE64", false}, {"NUMERIC", true}}),
  };
  return {kJson, converters::json_converter(style), style};
}

// Null for the default, SimpleHeaderConverter.
plan::Converter read_header_converter(Reader& reader) {
  const std::string key = "header.converter";
  const std::string name = reader.text(key).value_or(std::string(kHeaderClass));
  if (names(name, kJsonClass) || names(name, kStringClass)) {
    return read_converter(reader, key).converter;
  }
  if (!names(name, kHeaderClass)) {
    reader.error(key, fmt::format("is {}, and binwake has only {}, {} and {}", name, kHeaderClass,
                                  kStringClass, kJsonClass));
  }
  return nullptr;
}

plan::Converter for_lines(const ConverterSettings& choice) {
  return choice.kind == kJson ? choice.converter
                              : converters::quoted(choice.converter, choice.kind == kString);
}

}  // namespace

std::vector<std::string> converter_classes() {
  return {std::string(kAvroClass), std::string(kJsonClass), std::string(kStringClass)};
}

ConverterSettings read_converter(Reader& reader, const std::string& key) {
  const std::string name = reader.text(key).value_or(std::string(kJsonClass));
  if (names(name, kJsonClass)) {
    return read_json(reader, key);
  }
  if (names(name, kStringClass)) {
    reader.choice<bool>(key + ".converter.encoding", {{"UTF-8", true}, {"UTF8", true}});
    return {kString, converters::string_converter()};
  }
  if (names(name, "org.apache.kafka.connect.converters.ByteArrayConverter")) {
    return {kBytes, converters::bytes_converter(nullptr)};
  }
  if (names(name, "io.debezium.converters.BinaryDataConverter") ||
      name == "io.debezium.converters.ByteArrayConverter" ||
      name == "io.debezium.converters.ByteBufferConverter") {
    const std::string delegate = key + ".delegate.converter.type";
    return {kBytes, converters::bytes_converter(reader.text(delegate)
                                                    ? read_converter(reader, delegate).converter
                                                    : nullptr)};
  }
  if (names(name, kAvroClass)) {
    return of_avro(read_confluent_avro(reader, key));
  }
  if (name == "io.apicurio.registry.utils.converter.AvroConverter") {
    return of_avro(read_apicurio_avro(reader, key));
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

EncodingSettings read_encoding_settings(Reader& reader, Release release, bool as_lines,
                                        std::set<std::string> reserved_topics) {
  EncodingSettings encoding{.key = read_converter(reader, "key.converter"),
                            .value = read_converter(reader, "value.converter")};
  // If the converter replaces nulls with defaults, as Debezium does, so do the transforms.
  const NullPolicy nulls = encoding.value.style.nulls == NullPolicy::kDefault
                               ? NullPolicy::kDefault
                               : NullPolicy::kKeepInColumns;
  plan::TransformChain transform_chain{
      .steps = read_transforms(reader, release, nulls),
      .key = as_lines ? for_lines(encoding.key) : encoding.key.converter,
      .value = as_lines ? for_lines(encoding.value) : encoding.value.converter,
      .header = read_header_converter(reader),
      .nulls = nulls,
      .tolerates_errors = to_lower(reader.text("errors.tolerance").value_or("")) == "all",
      .reserved_topics = std::move(reserved_topics),
  };
  if (!transform_chain.steps.empty() || transform_chain.header || encoding.key.kind != kJson ||
      encoding.value.kind != kJson) {
    transform_chain.header =
        transform_chain.header ? transform_chain.header : converters::simple_header_converter();
    encoding.transform_chain =
        std::make_shared<const plan::TransformChain>(std::move(transform_chain));
  }
  return encoding;
}

}  // namespace binwake::config
