#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <string>
#include <vector>

#include "app/cli/command_line.h"
#include "app/cli/environment.h"
#include "base/log.h"
#include "config/connector_config.h"
#include "runtime/operations/stored_connector.h"

namespace binwake::cli {

// Each stands in its command's file, and adds the command to `app`. Parsing then sets `chosen`.
void add_tail_command(CLI::App& app, Command& chosen);
void add_run_command(CLI::App& app, Command& chosen);
void add_serve_command(CLI::App& app, Command& chosen);
void add_compare_command(CLI::App& app, Command& chosen);
void add_inspect_command(CLI::App& app, Command& chosen);
void add_apply_command(CLI::App& app, Command& chosen);
void add_locate_command(CLI::App& app, Command& chosen);
void add_rewind_command(CLI::App& app, Command& chosen);
void add_offsets_command(CLI::App& app, Command& chosen);
void add_history_command(CLI::App& app, Command& chosen);
void add_snapshot_command(CLI::App& app, Command& chosen);
void add_recover_command(CLI::App& app, Command& chosen);
void add_doctor_command(CLI::App& app, Command& chosen);
void add_verify_command(CLI::App& app, Command& chosen);
// Adds set, reset and undo.
void add_move_commands(CLI::App& offsets, Command& chosen);

// A stop is the normal end of a streaming command. For any other command it is a failure.
enum class OnStop : uint8_t { kFail, kEnd };

Command failing_when_stopped(Command command);

// Returns the arguments that `command` will run with, which live as long as `app`.
template <typename Arguments>
Arguments& bind_command(CLI::App& app, Command& chosen,
                        void (*command)(const Arguments&, Log&, const std::stop_token&),
                        OnStop on_stop = OnStop::kFail) {
  const auto arguments = std::make_shared<Arguments>();
  app.callback([&chosen, command, arguments, on_stop] {
    const Command bound = std::bind_front(command, *arguments);
    chosen = on_stop == OnStop::kEnd ? bound : failing_when_stopped(bound);
  });
  return *arguments;
}

// The options that several commands have.
CLI::Option* add_config(CLI::App& app, config::ConfigRequest& request, std::string& state_folder);
void add_tables(CLI::App& app, std::vector<std::string>& tables);
void add_list(CLI::App& app, const std::string& name, std::vector<std::string>& values,
              const std::string& type, const std::string& help);
// Call it after the command's own options.
void add_state(CLI::App& app, operations::StateArguments& arguments);
void add_log_format(CLI::App& app, bool& logs_json);
void add_zone(CLI::App& app, std::string& zone);
void add_option_file(CLI::App& app, std::string& path);
CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& type, const std::string& help);

constexpr const char* kCaughtUpHelp =
    "End at the position that the server had reached at the start";
constexpr const char* kPointHelp =
    "A POINT is now, earliest, a time (\"2030-04-30 12:15 KST\", 2030-04-30T03:15:00Z, \"90m "
    "ago\",\n"
    "epoch seconds), FILE:POS, or the set of GTIDs that come before it.\n\n";

}  // namespace binwake::cli
