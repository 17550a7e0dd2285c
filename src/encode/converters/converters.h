#pragma once

#include "encode/plan/transform_chain.h"
#include "model/encoding_spec.h"

namespace binwake::avro {
class Registry;
}

namespace binwake::converters {

using plan::Converter;

Converter json_converter(const JsonStyle& style);
// `registry` is the client of the spec's registry.
Converter avro_converter(const ConverterSpec& spec, std::shared_ptr<avro::Registry> registry);
Converter string_converter();
Converter simple_header_converter();
// ByteArrayConverter or, with a delegate for all that is not bytes, BinaryDataConverter.
Converter bytes_converter(Converter delegate);

// For a line of JSON output: wraps the converter's bytes as a string or as quoted base64.
Converter quoted(Converter converter, bool is_text);

}  // namespace binwake::converters
