#pragma once

#include "encode/plan/transform_chain.h"
#include "model/encoding_spec.h"

namespace binwake::avro {
class Registry;
}

namespace binwake::converters {

using plan::Converter;

Converter json_converter(const JsonStyle& style);
// For both, `registry` is the client of the spec's registry.
Converter avro_converter(const ConverterSpec& spec, std::shared_ptr<avro::Registry> registry);
Converter apicurio_json_converter(const ConverterSpec& spec,
                                  std::shared_ptr<avro::Registry> registry);
Converter string_converter();
Converter simple_header_converter();
// ByteArrayConverter or, with a delegate for all that is not bytes, BinaryDataConverter.
Converter bytes_converter(Converter delegate);

// For a line of JSON output: wraps the converter's bytes as a string or as quoted base64. The
// converter's own headers become base64.
Converter quoted(Converter converter, bool is_text);

// The name under which a registry keeps the schema. Throws Error if the schema gives none.
std::string subject_of(const AvroOptions& settings, const std::string& topic,
                       const debezium::ConnectSchema& schema);

}  // namespace binwake::converters
