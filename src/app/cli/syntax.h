#pragma once

#include <CLI/CLI.hpp>
#include <memory>
#include <string>
#include <vector>

#include "app/cli/command_line.h"
#include "app/cli/environment.h"
#include "config/connector_config.h"
#include "destination/registry/registry.h"
#include "model/naming.h"

namespace binwake::cli {

struct NamingArguments {
  std::vector<std::string> renamed_databases;
  std::vector<std::string> renamed_tables;
  std::vector<std::string> renamed_columns;
  std::vector<std::string> skipped_columns;
};

// Throws UsageError.
Naming read_naming(const NamingArguments& arguments);

// Each adds commands to `app`. Parsing then sets `chosen`.
void add_all_commands(CLI::App& app, Command& chosen);
void add_apply_command(CLI::App& app, Command& chosen);
void add_stream_commands(CLI::App& app, Command& chosen);
void add_state_commands(CLI::App& app, Command& chosen);
void add_verify_command(CLI::App& app, Command& chosen);

// Returns the arguments that `command` will run with, which live as long as `app`.
template <typename Arguments>
Arguments& bind_command(CLI::App& app, Command& chosen,
                        void (*command)(const Arguments&, Log&, const std::stop_token&)) {
  const auto arguments = std::make_shared<Arguments>();
  app.callback([&chosen, command, arguments] { chosen = std::bind_front(command, *arguments); });
  return *arguments;
}

// The options that several commands have.
CLI::Option* add_config(CLI::App& app, config::ConfigRequest& request, std::string& state_folder);
void add_tables(CLI::App& app, std::vector<std::string>& tables);
void add_list(CLI::App& app, const std::string& name, std::vector<std::string>& values,
              const std::string& type, const std::string& help);
void add_naming(CLI::App& app, NamingArguments& naming);
void add_zone(CLI::App& app, std::string& zone);
void add_option_file(CLI::App& app, std::string& path);
// Adds --defaults-file, and the options of each type of destination.
void add_target_options(CLI::App& app, TargetArguments& target,
                        replica::Registry types = replica::registry());
CLI::Option* add_optional(CLI::App& app, const std::string& name, std::optional<std::string>& value,
                          const std::string& type, const std::string& help);

constexpr const char* kPointHelp =
    "A POINT is now, earliest, a time (\"2030-04-30 12:15 KST\", 2030-04-30T03:15:00Z, \"90m "
    "ago\",\n"
    "epoch seconds), FILE:POS, or the set of GTIDs that come before it.\n\n";

}  // namespace binwake::cli
