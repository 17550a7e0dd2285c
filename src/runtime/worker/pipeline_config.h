#pragma once

#include "base/json_tree.h"
#include "config/native/pipeline.h"
#include "config/redaction.h"

// A worker holds a pipeline as a connector of binwake's own class, so that placement, states and
// metrics are the same for both. Its config has the pipeline's keys as they were written.
namespace binwake::worker {

// A pipeline that the operator has put on this worker. It is never stored.
struct PipelineFile {
  std::string path;
  config::Properties config;
  // Of the latest version that had no error. Empty if there has been none.
  config::native::Values values;
  // What is wrong with the file now.
  std::string problem;
};

[[nodiscard]] bool is_pipeline(const config::Properties& config);
// A pipeline, or a MySQL or MariaDB source.
[[nodiscard]] bool is_runnable(const config::Properties& config);
// kafka, stdout or replica. Empty for a connector, and for a file that could not be read.
std::string destination_of(const config::Properties& config);
// kPipeline or kApply for a pipeline, and `of_connector` for any other.
FrontEnd front_end_of(const config::Properties& config, FrontEnd of_connector);

// For a file that could not be read.
config::Properties empty_pipeline_config(const std::string& name);
// `written` still has its references, and `pipeline` was read from it.
config::Properties pipeline_config(const std::string& name, const config::native::Values& written,
                                   const config::native::Pipeline& pipeline);
// Throws UsageError for what a later release has stored.
config::native::Values stored_values(const config::Properties& config);

// The pipeline's keys, as a pipeline file in JSON, with its secrets masked.
Json masked_pipeline(const config::Properties& config);
// A connector's or a pipeline's config, for Kafka Connect's routes.
config::Properties shown_config(const config::Properties& config);

}  // namespace binwake::worker
