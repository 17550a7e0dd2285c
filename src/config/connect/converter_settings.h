#pragma once

#include "config/connect/reader.h"
#include "encode/converters/avro_converter.h"

namespace binwake::config {

// The converter that `key.converter` or `value.converter` names.
struct ConverterSettings {
  enum class Kind : uint8_t { kJson, kAvro, kString, kBytes };

  Kind kind = Kind::kJson;
  plan::Converter converter;
  // The style of the JSON output. For Avro, the style of the equivalent JSON.
  JsonStyle style;
  // Only for Avro.
  std::shared_ptr<avro::Registry> registry;
};

// The full class names of the converters that the REST API lists.
std::vector<std::string> converter_classes();
ConverterSettings read_converter(Reader& reader, const std::string& key);

// A connector's transforms and converters.
struct EncodingSettings {
  // Null if records are Debezium's JSON, untransformed.
  std::shared_ptr<const plan::TransformChain> transform_chain;
  ConverterSettings key;
  ConverterSettings value;
};

// With `as_lines`, output that is not JSON is quoted, so that it fits in a JSON line.
EncodingSettings read_encoding_settings(Reader& reader, Release release, bool as_lines,
                                        std::set<std::string> reserved_topics);

}  // namespace binwake::config
