#pragma once

#include <set>

#include "app/cli/syntax.h"
#include "runtime/setup/load_pipeline.h"

namespace binwake::cli {

// Adds the flags of a pipeline, which parsing puts in `request.flags`. It leaves out those that
// `app` already has, and with `only`, all others. A command that does not run the pipeline takes
// them too, so that run's line can be reused, but its help does not list them.
enum class InHelp : uint8_t { kListed, kHidden };
void add_pipeline_flags(CLI::App& app, config::ConfigRequest& request, InHelp in_help,
                        const std::set<std::string>& only = {},
                        config::native::Options options = setup::pipeline_options());
// For a command that finds a pipeline by the arguments of `run`: adds CONFIG, and those flags.
// Call it after the command's own options.
CLI::Option* add_pipeline_operands(CLI::App& app, operations::StateArguments& arguments);

// If the request's operands name a pipeline: reads it into `request.pipeline`, asks for a missing
// password, takes the state folder from it unless that is set, and has `log` speak in its terms.
// Otherwise refuses the flags that only a pipeline has. Call it first in each command.
void read_pipeline(config::ConfigRequest& request, std::string& state_folder, Log& log,
                   const std::stop_token& stop);
// The steps of read_pipeline after the reading, for a command that loads the pipeline itself.
void adopt_pipeline(config::native::Pipeline pipeline, config::ConfigRequest& request,
                    std::string& state_folder, Log& log, const std::stop_token& stop);
// `arguments`, after read_pipeline. With --connect, the operands are never a pipeline.
operations::StateArguments with_pipeline(operations::StateArguments arguments, Log& log,
                                         const std::stop_token& stop);

// False before read_pipeline, and for a Debezium connector.
bool keeps_replica(const config::ConfigRequest& request);
// The names of a command's own --table, each with the pipeline's database if it has none.
std::vector<std::string> with_database(std::vector<std::string> tables,
                                       const config::ConfigRequest& request);

constexpr const char* kPipelineHelp =
    "Name the pipeline as for binwake run: by its file, or by its URLs and the same flags.\n\n";

}  // namespace binwake::cli
