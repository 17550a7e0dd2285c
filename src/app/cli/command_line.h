#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/log.h"

namespace binwake::cli {

using Command = std::function<void(Log&, const std::stop_token&)>;

// Returns the command to run, which may be printing the help. Throws UsageError.
Command parse_command_line(const std::vector<std::string>& arguments);

// A line for the release, one for the commit, and one for each library that is loaded.
std::string write_version_report();

// The command line as plain data, for generating the man pages and shell completions.

struct Parameter {
  // Such as -y and --yes. Empty for an operand.
  std::vector<std::string> spellings;
  // Such as FILE or text|json. Empty for a flag.
  std::string value;
  std::string help;
  bool is_required = false;
  bool is_repeatable = false;
};

struct CommandInfo {
  // The command's path, such as {"binwake", "offsets", "show"}.
  std::vector<std::string> words;
  std::string summary;
  std::string footer;
  std::vector<Parameter> operands;
  std::vector<Parameter> options;
  std::vector<CommandInfo> commands;
};

CommandInfo describe_command_line();

}  // namespace binwake::cli
