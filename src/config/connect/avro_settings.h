#pragma once

#include "config/connect/reader.h"
#include "encode/avro/registry.h"
#include "encode/converters/avro_converter.h"

namespace binwake::config {

// Read a schema registry's URLs, login and key stores. `converter` is a key such as
// `value.converter`.
avro::RegistryAddress read_confluent_registry(Reader& reader, const std::string& converter);
avro::RegistryAddress read_apicurio_registry(Reader& reader, const std::string& converter);

// `key` names the converter's class, as `value.converter` does.
converters::AvroSettings read_confluent_avro(Reader& reader, const std::string& key);
converters::AvroSettings read_apicurio_avro(Reader& reader, const std::string& key);

}  // namespace binwake::config
