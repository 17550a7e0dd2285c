#pragma once

#include <string>

#include "encode/debezium/connect_schema.h"

namespace binwake::avro {

constexpr std::string_view kUnnamedRecord = "io.confluent.connect.avro.ConnectDefault";

// Avro's logical type for a Connect time that is a number. Empty for anything else.
std::string_view unit_of(const debezium::ConnectSchema& schema);

// The Avro schema that Connect's converters make of a Connect schema. Throws Error for a name that
// Avro forbids.
std::string schema_text(const debezium::ConnectSchema& schema, bool with_connect_attributes);

}  // namespace binwake::avro
