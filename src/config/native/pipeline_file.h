#pragma once

#include "config/native/environment.h"
#include "config/native/options.h"
#include "config/settings.h"

namespace binwake::config::native {

// Whether `path` is meant as a pipeline file, and not as one of Kafka Connect's or Strimzi's.
bool is_pipeline_file(const std::string& path);

// Reads the YAML of a pipeline, and leaves its references as they are. `path` is for messages, and
// its folder for relative paths. Throws UsageError for text that is not YAML.
Values parse_pipeline_file(const std::string& text, const std::string& path, Options options,
                           Diagnostics& diagnostics);

// Fills in ${VARIABLE} and ${file:PATH}. `$${` stands for `${`. In a URL's login, what a reference
// gives is plain text, so a password needs no escapes.
void resolve_references(Values& values, const Environment& environment, Diagnostics& diagnostics);

}  // namespace binwake::config::native
