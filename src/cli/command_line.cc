#include "cli/command_line.h"

#include <CLI/CLI.hpp>
#include <iostream>

#include "base/error.h"
#include "base/version.h"
#include "cli/inspect_command.h"
#include "cli/run_command.h"
#include "cli/tail_command.h"
#include "config/mysql_url.h"

namespace binwake::cli {
namespace {

constexpr const char* kCaughtUpHelp =
    "End at the position that the server had reached at the start";

CLI::App* add_tail(CLI::App& app, TailArguments& arguments) {
  CLI::App* tail = app.add_subcommand("tail", "Print a server's row changes, one JSON line each");
  tail->add_option("URL", arguments.url, "mysql://user:password@host:port[/database]")
      ->required()
      ->type_name("");
  tail->add_option("--table", arguments.tables, "Only this table; repeatable, and * is a wildcard")
      ->type_name("DB.TABLE")
      ->allow_extra_args(false);
  tail->add_option("--from", arguments.from,
                   "now (the default), snapshot, earliest, FILE:POS, or the GTID set to pass over")
      ->type_name("POINT");
  tail->add_flag("--until-caught-up", arguments.until_caught_up, kCaughtUpHelp);
  tail->add_option("--defaults-file", arguments.option_file,
                   "A MySQL option file with the user and password, in place of ~/.my.cnf")
      ->type_name("FILE");
  tail->footer(
      "The password may also come from MYSQL_PWD or a prompt.\n"
      "For TLS, end the URL with ?ssl-mode=verify_identity&ssl-ca=ca.pem\n\n"
      "Examples:\n"
      "  binwake tail mysql://cdc@127.0.0.1:3306/shop\n"
      "  binwake tail mysql://cdc@db1 --table shop.orders --from snapshot --until-caught-up");
  return tail;
}

CLI::App* add_run(CLI::App& app, RunArguments& arguments) {
  CLI::App* run = app.add_subcommand("run", "Run a Debezium MySQL connector from its config files");
  run->add_option("CONFIG", arguments.config.paths,
                  "Worker and connector files (.properties or JSON), merged left to right")
      ->required()
      ->type_name("");
  run->add_option("--set", arguments.config.overrides, "Override a setting; repeatable")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  run->add_flag("--until-caught-up", arguments.until_caught_up, kCaughtUpHelp);
  run->add_flag("--stdout", arguments.config.to_stdout,
                "Print the records and leave Kafka alone, whatever the config says");
  run->add_option("--state-dir", arguments.state_folder,
                  "For state that has no topic (default: ~/.local/state/binwake)")
      ->type_name("DIR");
  run->add_flag("--strict", arguments.config.strict, "Treat an unknown key as an error");
  run->footer(
      "Examples:\n"
      "  binwake run worker.properties connector.json\n"
      "  binwake run connector.json --stdout --set snapshot.mode=no_data");
  return run;
}

CLI::App* add_inspect(CLI::App& app, InspectArguments& arguments) {
  CLI::App* inspect = app.add_subcommand("inspect", "Read binlog files, with no server");
  inspect->add_option("FILE", arguments.paths, "Binlog files in order, or - for stdin")
      ->required()
      ->type_name("");
  inspect->add_flag("--json", arguments.json, "One JSON object a line");
  inspect->add_flag("--summary", arguments.summary,
                    "Only rows and bytes by table, and the largest transactions");
  inspect->add_flag("--print-table-metadata", arguments.table_metadata,
                    "Show all that each table map holds");
  inspect
      ->add_option("--table", arguments.tables, "Only this table; repeatable, and * is a wildcard")
      ->type_name("DB.TABLE")
      ->allow_extra_args(false);
  inspect->add_option("--since", arguments.since, "Only what committed at or after this time")
      ->type_name("TIME");
  inspect->add_option("--until", arguments.until, "Only what committed before this time")
      ->type_name("TIME");
  inspect
      ->add_option_function<std::string>(
          "--gtid", [&](const std::string& set) { arguments.gtids = set; },
          "Only these transactions")
      ->type_name("SET");
  inspect->footer(
      "A FILE may also hold the BINLOG '...' blocks that mysqlbinlog prints.\n\n"
      "Examples:\n"
      "  binwake inspect mysql-bin.000042 --table shop.orders --since 2030-01-02T09:30:00Z\n"
      "  binwake inspect mysql-bin.0000* --summary");
  return inspect;
}

Command print(std::string text) {
  return [text = std::move(text)](Log& /*log*/, const std::stop_token& /*stop*/) {
    std::cout << text << std::flush;
  };
}

// The library's message quotes arguments, which may be secrets.
std::string describe(const CLI::App& app, const CLI::ParseError& error,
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
    problem = extra.starts_with('-') ? "there is no option " + extra.substr(0, name_size)
                                     : "there is one argument too many";
  }
  return fmt::format("{}. See binwake {} --help", problem, app.get_subcommands()[0]->get_name());
}

}  // namespace

Command parse_command_line(const std::vector<std::string>& arguments) {
  CLI::App app("MySQL change data capture, with Debezium's config files, events and offsets.",
               "binwake");
  app.set_version_flag("--version", fmt::format("binwake {}", version()));
  app.require_subcommand(1);
  TailArguments tail_arguments;
  RunArguments run_arguments;
  const CLI::App* tail = add_tail(app, tail_arguments);
  add_run(app, run_arguments);
  InspectArguments inspect_arguments;
  const CLI::App* inspect = add_inspect(app, inspect_arguments);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return print(app.help());
  } catch (const CLI::CallForVersion&) {
    return print(app.version() + '\n');
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}", describe(app, error, arguments));
  }
  if (inspect->parsed()) {
    return std::bind_front(inspect_command, inspect_arguments);
  }
  if (tail->parsed()) {
    return std::bind_front(tail_command, tail_arguments);
  }
  return std::bind_front(run_command, run_arguments);
}

}  // namespace binwake::cli
