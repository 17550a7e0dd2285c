#pragma once

#include "base/log.h"
#include "config/native/pipeline.h"
#include "destination/registry/registry.h"

namespace binwake::setup {

// The options of a pipeline, with those of each type of replica.
config::native::Options pipeline_options();
std::vector<config::native::Option> pipeline_options_with(replica::Registry types);

// Whether the request's operands are a URL or a pipeline file, and not Kafka Connect's files.
bool names_pipeline(const config::ConfigRequest& request);

// Reads the pipeline of a command: a pipeline file, or the source's URL and perhaps the
// destination's, and then the flags. A flag replaces the file's value, or adds to its list. Throws
// one UsageError that lists every error.
config::native::Pipeline load_pipeline(const config::ConfigRequest& request, Log& log,
                                       bool needs_name = true);

// Whether the operands alone, with no flag, name a pipeline that writes to Kafka.
bool names_kafka_pipeline(const config::ConfigRequest& request);

// Reads a replica that gets its changes from topics, so that flags alone describe it. `database`
// completes the names that have none.
config::native::Pipeline load_replica_flags(const config::ConfigRequest& request,
                                            const std::string& database, Log& log);

// Checks `values`, whose references are filled in, and completes the source's login.
config::native::Pipeline read_checked_pipeline(config::native::Values values,
                                               const config::native::Environment& environment,
                                               config::Diagnostics& diagnostics,
                                               bool needs_name = true);

}  // namespace binwake::setup
