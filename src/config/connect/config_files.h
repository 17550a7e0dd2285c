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

// Renames Debezium 1.x's keys to their current names. If both names are set, the current one wins.
Settings rename_legacy_keys(const Settings& settings, Diagnostics& diagnostics);

// Whether the config was written for Debezium 1.x.
bool has_legacy_keys(const Reader& reader);

// Merges `file` over `merged`. Keys that Connect scopes to the worker or to the connector keep that
// scope.
void merge_file(Settings file, Settings& merged, Diagnostics& diagnostics);

// These parsers add to `settings` and replace existing keys. `path` is only for messages.
void read_properties(std::string_view text, const std::string& path, Settings& settings,
                     Diagnostics& diagnostics);
void read_connector_json(std::string_view text, const std::string& path, Settings& settings,
                         Diagnostics& diagnostics);

// Returns the settings of the file's KafkaConnect resource, then of its KafkaConnector. Either may
// be missing. `name` selects one of several connectors. Throws UsageError.
std::vector<Settings> read_strimzi(const std::string& text, const std::string& path,
                                   const std::string& name, Diagnostics& diagnostics);

// Merges the files from left to right, then the `key=value` overrides. The `CONNECT_*` environment
// variables are read only if none of these sets `bootstrap.servers`, and have the lowest
// precedence.
Settings load_settings(std::span<const std::string> paths, std::span<const std::string> overrides,
                       Diagnostics& diagnostics, Settings settings = {});

}  // namespace binwake::config
