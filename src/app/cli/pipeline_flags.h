#pragma once

#include <set>

#include "app/cli/syntax.h"
#include "config/native/pipeline.h"

namespace binwake::cli {

// Adds the flags of a pipeline, which parsing puts in `request.flags`. It leaves out those that
// `app` already has, and with `only`, all others. A command that does not run the pipeline takes
// them too, so that run's line can be reused, but its help does not list them.
enum class InHelp : uint8_t { kListed, kHidden };
void add_pipeline_flags(CLI::App& app, config::ConfigRequest& request, InHelp in_help,
                        const std::set<std::string>& only = {});

// If the request's operands name a pipeline: reads it into `request.pipeline`, asks for a missing
// password, takes the state folder from it unless that is set, and has `log` speak in its terms.
// Otherwise refuses the flags that only a pipeline has. Call it first in each command.
void read_pipeline(config::ConfigRequest& request, std::string& state_folder, Log& log,
                   const std::stop_token& stop);

}  // namespace binwake::cli
