#include "app/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "app/cli/syntax.h"
#include "base/error.h"
#include "base/text.h"
#include "base/version.h"
#include "config/connect/key_table.h"
#include "config/redaction.h"
#include "runtime/setup/load_pipeline.h"

namespace binwake::cli {
namespace {

Command print(std::string text) {
  return [text = std::move(text)](Log& /*log*/, const std::stop_token& /*stop*/) {
    std::cout << text << std::flush;
  };
}

// The library's message quotes arguments, which may be secrets.
std::string describe_parse_error(const CLI::App& app, const CLI::ParseError& error,
                                 const std::vector<std::string>& arguments) {
  if (app.get_subcommands().empty()) {
    const std::string given = arguments.empty() ? "" : config::without_secrets(arguments[0]);
    return (given.empty() ? "a command is needed" : '"' + given + "\" is not a command") +
           ". Try binwake tail URL, binwake run CONFIG..., or binwake --help";
  }
  std::string problem = config::without_secrets(error.what());
  if (dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr) {
    const std::string extra = app.remaining(true).at(0);
    const size_t name_size = extra.starts_with("--") ? extra.find('=') : 2;
    problem = extra.starts_with('-')
                  ? "there is no option " + extra.substr(0, name_size)
                  : "there is one argument too many. Put quotes around a value with spaces";
  }
  const CLI::App& command = *app.get_subcommands()[0];
  if (command.get_require_subcommand_min() > 0 && command.get_subcommands().empty()) {
    std::vector<std::string> verbs;
    for (const CLI::App* each : command.get_subcommands(nullptr)) {
      verbs.push_back(each->get_name());
    }
    problem = fmt::format("{} needs one of {} and {}", command.get_name(),
                          join(std::span(verbs).first(verbs.size() - 1), ", "), verbs.back());
  }
  const std::string verb =
      command.get_subcommands().empty() ? "" : ' ' + command.get_subcommands()[0]->get_name();
  return fmt::format("{}. See binwake {}{} --help", problem, command.get_name(), verb);
}

// An option's value may end up in a log line, a file name or the stored state, so only options that
// expect a URL accept one with a password. Each command checks its positional arguments itself.
void refuse_misplaced_urls(const CLI::App& app) {
  for (const CLI::App* command = &app; !command->get_subcommands().empty();) {
    command = command->get_subcommands()[0];
    for (const CLI::Option* option : command->get_options()) {
      const std::string type = option->get_type_name();
      const bool may_have_url =
          option->get_positional() || type == "URL" || type == "KEY=VALUE" || type == "SQL";
      if (!may_have_url && std::ranges::any_of(option->results(), config::has_url_password)) {
        throw UsageError("{} takes {}, not a URL. See binwake {} --help", option->get_name(), type,
                         app.get_subcommands()[0]->get_name());
      }
    }
  }
}

Parameter describe_parameter(const CLI::Option& option) {
  Parameter parameter{.help = option.get_description(), .is_required = option.get_required()};
  for (const std::string& letter : option.get_snames()) {
    parameter.spellings.push_back('-' + letter);
  }
  for (const std::string& word : option.get_lnames()) {
    parameter.spellings.push_back("--" + word);
  }
  if (option.get_items_expected_max() > 0) {
    parameter.value = option.get_positional() ? option.get_name(true) : option.get_type_name();
    parameter.is_repeatable = option.get_expected_max() > 1;
  }
  return parameter;
}

CommandInfo describe_command(const CLI::App& app, std::vector<std::string> words) {
  words.push_back(app.get_name());
  CommandInfo info{.words = words, .summary = app.get_description(), .footer = app.get_footer()};
  for (const CLI::Option* option : app.get_options()) {
    if (option->get_group().empty()) {
      continue;  // hidden
    }
    (option->get_positional() ? info.operands : info.options)
        .push_back(describe_parameter(*option));
  }
  for (const CLI::App* command : app.get_subcommands(nullptr)) {
    info.commands.push_back(describe_command(*command, words));
  }
  return info;
}

void add_all_commands(CLI::App& app, Command& chosen) {
  app.name("binwake");
  app.description("MySQL change data capture, with Debezium's config files, events and offsets.");
  app.set_version_flag("--version", fmt::format("binwake {}", version()),
                       "Print the version, the commit and the libraries");
  app.require_subcommand(1);
  for (const auto add :
       {add_tail_command, add_run_command, add_serve_command, add_compare_command,
        add_inspect_command, add_apply_command, add_locate_command, add_rewind_command,
        add_offsets_command, add_history_command, add_snapshot_command, add_recover_command,
        add_doctor_command, add_verify_command}) {
    add(app, chosen);
  }
  CLI::App* keys =
      app.add_subcommand("keys", "List the keys of a Debezium config that binwake takes");
  const CLI::Option* schema =
      keys->add_flag("--schema")->description("Print the JSON Schema of a pipeline file instead");
  keys->callback([&chosen, schema] {
    chosen =
        print(schema->count() > 0 ? config::native::write_json_schema(setup::pipeline_options())
                                  : config::write_key_reference());
  });
}

}  // namespace

Command parse_command_line(const std::vector<std::string>& arguments) {
  CLI::App app;
  Command chosen;
  add_all_commands(app, chosen);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::CallForVersion&) {
    return print(write_version_report());
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", describe_parse_error(app, error, arguments));
  }
  refuse_misplaced_urls(app);
  return chosen;
}

CommandInfo describe_command_line() {
  CLI::App app;
  Command unused;
  add_all_commands(app, unused);
  return describe_command(app, {});
}

}  // namespace binwake::cli
