#pragma once

#include <span>
#include <string>
#include <string_view>

#include "config/connect/reader.h"
#include "config/settings.h"

namespace binwake::config {

// Translates the environment variables of Confluent's and Debezium's container images into worker
// settings. Empty unless the variables set `bootstrap.servers`.
Settings settings_of_variables(const Settings& variables);

// Translates an env file that was parsed as properties. Any other file is returned unchanged.
Settings from_variables_file(Settings file);

// Renames Debezium 1.x's keys to their current names. If both names are set, the current one wins.
Settings rename_legacy_keys(const Settings& settings, Diagnostics& diagnostics);

// Whether the config was written for Debezium 1.x.
bool has_legacy_keys(const Reader& reader);

// A connector's converter settings override its worker's, whichever file is named first. So this
// moves the converter settings of later worker files in front of the connector's file. Everything
// else keeps its order.
std::vector<Settings> in_merge_order(std::vector<Settings> files);

// Merges `file` over `merged`. Keys that Connect scopes to the worker or to the connector keep that
// scope.
void merge_file(Settings file, Settings& merged, Diagnostics& diagnostics);

constexpr size_t kConfigBytesMax = size_t{4} << 20;

// Reads a UTF-8 file, drops its byte order mark and turns CRLF and CR into LF. Throws UsageError if
// the file is unreadable or in another encoding.
std::string read_text_file(const std::string& path);
std::string decode_text(std::string_view bytes, const std::string& path);

// These parsers add to `settings` and replace existing keys. `path` is only for messages.
void read_properties(std::string_view text, const std::string& path, Settings& settings,
                     Diagnostics& diagnostics);
void read_connector_json(std::string_view text, const std::string& path, Settings& settings,
                         Diagnostics& diagnostics);

// Merges the files from left to right, then the `key=value` overrides. The `CONNECT_*` environment
// variables are read only if none of these sets `bootstrap.servers`, and have the lowest
// precedence.
Settings load_settings(std::span<const std::string> paths, std::span<const std::string> overrides,
                       Diagnostics& diagnostics, Settings settings = {});

}  // namespace binwake::config
