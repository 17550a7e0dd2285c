#include "app/cli/command_line.h"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>

#include "app/cli/syntax.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/ranges.h"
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

// A sentence with the one of `words` that `typed` is a slip or an abbreviation for. Empty if none
// is.
std::string did_you_mean(const std::string& typed, const std::vector<std::string>& words) {
  constexpr size_t kLettersPerSlip = 3;
  const std::string nearest = nearest_word(typed, words);
  const auto letters_of = [](const std::string& word) {
    return to_lower(word.substr(std::min(word.find_first_not_of('-'), word.size())));
  };
  const std::string given = letters_of(typed);
  const std::string meant = letters_of(nearest);
  const bool is_part = given.size() >= kLettersPerSlip &&
                       (meant.find(given) != std::string::npos || given.starts_with(meant));
  const bool is_near = is_part || edit_distance(given, meant) * kLettersPerSlip <= meant.size();
  return is_near ? fmt::format(" Did you mean {}?", nearest) : "";
}

std::vector<std::string> subcommands_of(const CLI::App& command) {
  return map_to_vector(command.get_subcommands(nullptr), &CLI::App::get_name);
}

std::string describe_missing_command(const CLI::App& app, const std::string& given) {
  std::string hint = did_you_mean(given, subcommands_of(app));
  if (config::is_url(given) || given.ends_with(".yaml") || given.ends_with(".yml")) {
    hint = " Did you mean binwake run with it?";
  }
  return fmt::format("{}.{} binwake --help lists the commands",
                     given.empty() ? "a command is needed"
                                   : '"' + config::without_secrets(given) + "\" is not a command",
                     hint);
}

// A sentence for a flag that people expect, and whose value goes elsewhere. Empty for any other.
std::string_view advice_on_absent_flag(const std::string& command, const std::string& flag) {
  static const Pattern address("--(?:listen|listeners|host|port)", false);
  static const Pattern salt("--(?:mask[-_])?salt", false);
  static const Pattern password("-p|--(?:pass(?:word|wd)?|pwd)", false);
  static const Pattern part_of_url("-[uPD]|--(?:user(?:name)?|host(?:name)?|port|database|db)",
                                   false);
  if (command == "serve") {
    return address.matches(flag) ? " Write --set listeners=http://127.0.0.1:PORT." : "";
  }
  // These take no URL.
  if (command == "compare" || command == "keys") {
    return "";
  }
  if (salt.matches(flag)) {
    return " Put the salt in the variable BINWAKE_MASK_SALT, or in a pipeline file's mask-salt.";
  }
  if (password.matches(flag)) {
    return " Put MySQL's password in the variable MYSQL_PWD, and Kafka's in KAFKA_PASSWORD.";
  }
  return part_of_url.matches(flag) ? " That goes in the URL: mysql://user@host:port/database." : "";
}

// Empty if `command` has no such argument. What follows an option's name may be a secret.
std::string describe_unknown_option(const CLI::App& command,
                                    const std::vector<std::string>& extras) {
  const auto extra = std::ranges::find_if(
      extras, [](const std::string& each) { return each.starts_with('-') && each != "--"; });
  if (extra == extras.end()) {
    return "";
  }
  const std::string typed = extra->substr(0, extra->find('='));
  std::vector<std::string> flags;
  for (const CLI::Option* option : command.get_options()) {
    for (const std::string& word : option->get_lnames()) {
      flags.push_back("--" + word);
    }
  }
  const bool is_long = typed.starts_with("--");
  const bool lacks_dash = std::ranges::count(flags, '-' + typed) > 0;
  const std::string flag = is_long ? config::without_secrets(typed) : typed.substr(0, 2);
  std::string hint(lacks_dash ? "" : advice_on_absent_flag(command.get_name(), flag));
  if (hint.empty() && (is_long || lacks_dash)) {
    hint = did_you_mean(typed, flags);
  }
  return fmt::format("there is no option {}.{}", flag, hint);
}

// The library's message quotes arguments, which may be secrets.
std::string describe_parse_error(const CLI::App& app, const CLI::ParseError& error,
                                 const std::vector<std::string>& arguments) {
  if (app.get_subcommands().empty()) {
    return describe_missing_command(app, arguments.empty() ? "" : arguments[0]);
  }
  const CLI::App* command = &app;
  std::string words = app.get_name();
  while (!command->get_subcommands().empty()) {
    command = command->get_subcommands()[0];
    words += ' ' + command->get_name();
  }
  const std::vector<std::string> extras = app.remaining(true);
  // A misspelled option comes first, since it may be the cause of any other error.
  std::string problem = describe_unknown_option(*command, extras);
  if (command->get_require_subcommand_min() > 0) {
    const std::vector<std::string> verbs = subcommands_of(*command);
    problem = fmt::format("{} needs one of {} and {}.{}", command->get_name(),
                          join(std::span(verbs).first(verbs.size() - 1), ", "), verbs.back(),
                          extras.empty() ? "" : did_you_mean(extras[0], verbs));
  } else if (problem.empty()) {
    problem = dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr
                  ? "there is one argument too many. Put quotes around a value with spaces."
                  : config::without_secrets(error.what()) + '.';
  }
  return fmt::format("{} See {} --help", problem, words);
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

void add_keys_command(CLI::App& app, Command& chosen) {
  CLI::App* keys = app.add_subcommand("keys", "List the Debezium config keys that binwake accepts");
  const CLI::Option* schema =
      keys->add_flag("--schema")->description("Print the JSON Schema of a pipeline file instead");
  keys->callback([&chosen, schema] {
    chosen =
        print(schema->count() > 0 ? config::native::write_json_schema(setup::pipeline_options())
                                  : config::write_key_reference());
  });
}

void add_all_commands(CLI::App& app, Command& chosen) {
  app.name("binwake");
  app.description("Stream every change in a MySQL database to Kafka, to a replica or to stdout");
  app.set_version_flag("--version", fmt::format("binwake {}", version()),
                       "Print the version, the commit and the libraries");
  app.require_subcommand(1);
  const auto add_group = [&](const std::string& title,
                             std::initializer_list<void (*)(CLI::App&, Command&)> commands) {
    for (const auto add : commands) {
      add(app, chosen);
      app.get_subcommands(nullptr).back()->group("Commands to " + title);
    }
  };
  add_group("stream changes",
            {add_run_command, add_tail_command, add_apply_command, add_serve_command});
  add_group("check a setup or a copy", {add_doctor_command, add_verify_command});
  add_group("send data again", {add_snapshot_command, add_rewind_command, add_recover_command});
  add_group("look at positions and the binlog",
            {add_offsets_command, add_history_command, add_locate_command, add_inspect_command});
  add_group("move from Debezium", {add_compare_command, add_keys_command});
  app.footer(
      "binwake reads the rows that your tables have, and then follows MySQL's binary log (the\n"
      "binlog). binwake run saves its position, so the same command continues where it stopped.\n"
      "binwake COMMAND --help describes a command.\n\n"
      "Examples:\n"
      "  binwake run mysql://cdc@db1/shop --to kafka://broker:9092 --mask shop.customers.email\n"
      "  binwake run mysql://cdc@db1/shop --to mysql://writer@db2");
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
