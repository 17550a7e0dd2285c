#pragma once

#include "config/connect/reader.h"
#include "model/format_options.h"

namespace binwake::config {

// Reads the masking, truncation and source type propagation keys.
std::vector<ColumnRule> read_column_rules(Reader& reader);

// Reads Debezium's custom converters, which the key `converters` lists.
std::vector<BooleanRule> read_boolean_rules(Reader& reader);

// Reads topic names, type mappings, converters, and which kinds of record are published.
FormatOptions read_format_settings(Reader& reader);

DescriptionStyle read_description_style(Reader& reader);

// Reports an error for `key` unless `name` is a legal topic name.
void check_topic_name(Reader& reader, const std::string& key, const std::string& name);

}  // namespace binwake::config
