#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "config/settings.h"

namespace binwake::config {

bool is_kubernetes_manifest(std::string_view text);

// Returns the settings of the file's KafkaConnect resource, then of its KafkaConnector. Either may
// be missing. `name` selects one of several connectors. Throws UsageError.
std::vector<Settings> read_strimzi(const std::string& text, const std::string& path,
                                   const std::string& name, Diagnostics& diagnostics);

}  // namespace binwake::config
