#pragma once

#include "base/log.h"
#include "config/native/pipeline.h"

namespace binwake::setup {

// The options of a pipeline, with those of each type of replica.
config::native::Options pipeline_options();

// Whether the request's operands are a URL or a pipeline file, and not Kafka Connect's files.
bool names_pipeline(const config::ConfigRequest& request);

// Reads the pipeline of a command: a pipeline file, or the source's URL and perhaps the
// destination's, and then the flags. A flag replaces the file's value, or adds to its list. Throws
// one UsageError that lists every error.
config::native::Pipeline load_pipeline(const config::ConfigRequest& request, Log& log,
                                       bool needs_name = true);

// Checks `values`, whose references are filled in, and completes the source's login.
config::native::Pipeline read_checked_pipeline(config::native::Values values,
                                               const config::native::Environment& environment,
                                               config::Diagnostics& diagnostics,
                                               bool needs_name = true);

}  // namespace binwake::setup
