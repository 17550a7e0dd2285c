#pragma once

#include "app/cli/syntax.h"
#include "destination/registry/registry.h"

namespace binwake::cli {

// The options that say which replica is meant, and what it holds. A command may have only some.
struct TargetArguments {
  std::string url;
  std::string name;
  std::string state_database = "binwake";
  std::string option_file;
  replica::OptionValues options;
  std::vector<std::string> renamed_databases;
  std::vector<std::string> renamed_tables;
  std::vector<std::string> renamed_columns;
  std::vector<std::string> skipped_columns;
  std::vector<std::string> accepted_risks;
  bool allows_overwrite = false;

  // The name of an apply that reads from this server.
  [[nodiscard]] std::string name_for(const MySqlUrl& source) const;
  // See Spec::skip_command. `source` is a URL or a connector's files.
  [[nodiscard]] std::string skip_command(const std::vector<std::string>& source,
                                         const std::string& apply_name) const;
  // The next two methods throw UsageError.
  [[nodiscard]] replica::Spec read_spec() const;
  [[nodiscard]] std::unique_ptr<replica::Target> parse(const replica::Spec& spec) const;
};

// A command line for the user to copy. It has no secrets.
std::string shell_command(std::string command, const std::vector<std::string>& words);

// Parses the target, and logs in.
std::unique_ptr<replica::Target> open_target(const TargetArguments& arguments,
                                             const replica::Spec& spec,
                                             const std::stop_token& stop);
// The state of the apply that `to` names, or else of the connector that `arguments` names.
operations::StoredConnector open_state(const operations::StateArguments& arguments,
                                       const TargetArguments& to, Log& log,
                                       const std::stop_token& stop);

void add_naming(CLI::App& app, TargetArguments& target);
// Adds the options that let apply go on where it would refuse.
void add_overrides(CLI::App& app, TargetArguments& target);
// Adds --defaults-file, and the options of each type of destination.
void add_target_options(CLI::App& app, TargetArguments& target,
                        replica::Registry types = replica::registry());
// For a command that also takes a connector: adds --to, and the options that go with it.
void add_apply_target(CLI::App& app, TargetArguments& target);

}  // namespace binwake::cli
