#pragma once

#include "config/connect/worker_config.h"
#include "config/native/pipeline.h"

namespace binwake::worker {

// Who wrote a pipeline. The operator's file may read all that the worker can.
enum class PipelineOrigin : uint8_t { kApi, kFile };

// These throw one UsageError that lists every error. `path` is for messages and relative paths.
config::native::Values parse_served_pipeline(const std::string& text, const std::string& path);
// Fills in the references, and checks the pipeline as one of this worker's. Makes no connection.
config::native::Pipeline read_served_pipeline(config::native::Values values, PipelineOrigin origin,
                                              const config::WorkerConfig& worker, Log& log);

}  // namespace binwake::worker
