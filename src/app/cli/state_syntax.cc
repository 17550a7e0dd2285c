#include "app/cli/doctor_command.h"
#include "app/cli/history_command.h"
#include "app/cli/locate_command.h"
#include "app/cli/offset_commands.h"
#include "app/cli/recover_command.h"
#include "app/cli/snapshot_command.h"
#include "app/cli/syntax.h"

namespace binwake::cli {
namespace {

void add_state(CLI::App& app, operations::StateArguments& arguments) {
  add_config(app, arguments.config, arguments.state_folder);
  app.add_option("--connect", arguments.connect_url,
                 "Go through Kafka Connect's REST API; CONFIG may then be the connector's name")
      ->type_name("URL");
  app.add_flag("--stdout", arguments.config.to_stdout, "The state that run --stdout keeps");
  add_zone(app, arguments.zone);
}

void add_apply_target(CLI::App& app, TargetArguments& target) {
  CLI::Option* to = app.add_option("--to", target.url,
                                   "For an apply: its target. CONFIG is then its source's URL")
                        ->type_name("URL");
  app.add_option("--name", target.name, "As given to apply")->type_name("NAME")->needs(to);
  app.add_option("--state-database", target.state_database, "As given to apply")
      ->type_name("DB")
      ->needs(to);
  add_target_options(app, target);
}

void add_confirmation(CLI::App& app, MoveArguments& arguments) {
  app.add_flag("--dry-run", arguments.dry_run, "Show the move, and write nothing");
  app.add_flag("-y,--yes", arguments.yes, "Do not ask");
  app.add_flag("--assume-stopped", arguments.assume_stopped,
               "Go on where nothing can tell whether the connector runs");
  add_state(app, arguments.state);
}

void add_program(CLI::App& app, MoveArguments& arguments) {
  app.add_option("--for", arguments.program,
                 "Which will read on (default: the one that wrote the offset)")
      ->transform(CLI::IsMember({"binwake", "debezium"}, CLI::ignore_case).description(""))
      ->type_name("binwake|debezium");
}

void add_locate(CLI::App& app, Command& chosen) {
  CLI::App& locate = *app.add_subcommand("locate", "Find the offset for a point in time");
  auto& arguments = bind_command(locate, chosen, locate_command);
  locate
      .add_option("URL", arguments.sources,
                  "mysql://user:password@host:port, or binlog files, or their folder")
      ->required()
      ->type_name("");
  locate.add_option("--at", arguments.at, "Just before the first transaction at or after this")
      ->required()
      ->type_name("POINT");
  locate.add_flag("--json", arguments.json, "Only Debezium's offset");
  add_zone(locate, arguments.zone);
  add_option_file(locate, arguments.option_file);
  locate.footer(std::string(kPointHelp) +
                "Examples:\n"
                "  binwake locate mysql://cdc@db1 --at \"2030-04-30 12:15 KST\"\n"
                "  binwake locate backup/mysql-bin.0* --at \"90m ago\" --json");
}

void add_rewind(CLI::App& app, Command& chosen) {
  CLI::App& rewind = *app.add_subcommand(
      "rewind", "Move a connector, binwake's or Debezium's, to a point in time");
  auto& arguments = bind_command(rewind, chosen, rewind_command);
  add_optional(rewind, "--to", arguments.to, "POINT", "Replay from here")->required();
  add_program(rewind, arguments);
  add_confirmation(rewind, arguments);
  rewind.footer(
      std::string(kPointHelp) +
      "Examples:\n"
      "  binwake rewind orders --connect http://connect:8083 --to \"2030-04-30 12:15 KST\"\n"
      "  binwake rewind worker.properties connector.json --to \"90m ago\" --dry-run");
}

void add_offsets(CLI::App& app, Command& chosen) {
  CLI::App& offsets = *app.add_subcommand("offsets", "Show or change a connector's stored offset");
  offsets.require_subcommand(1);

  CLI::App& show = *offsets.add_subcommand(
      "show", "Explain the offset: its time, its lag, whether the server has it");
  auto& shown = bind_command(show, chosen, show_offset_command);
  show.add_flag("--json", shown.json, "One JSON object");
  add_state(show, shown.state);

  CLI::App& set =
      *offsets.add_subcommand("set", "Store an offset, having checked it against the server");
  auto& given = bind_command(set, chosen, set_offset_command);
  add_optional(set, "--offset", given.offset, "JSON",
               "Debezium's offset object, a file that holds it, or - for stdin");
  add_optional(set, "--to", given.to, "POINT", "The offset for this point");
  set.add_flag("--new-server", given.new_server,
               "The config now names another server with the same tables");
  add_program(set, given);
  add_confirmation(set, given);
  set.footer(std::string(kPointHelp) +
             "Example:\n"
             "  binwake offsets set worker.properties connector.json --new-server --to "
             "green-bin.000007:157");

  CLI::App& reset = *offsets.add_subcommand(
      "reset", "Erase the offset, so that the connector takes a new snapshot");
  add_confirmation(reset, bind_command(reset, chosen, reset_offset_command));

  CLI::App& undo = *offsets.add_subcommand(
      "undo", "Restore the offset from before the last rewind, set or reset");
  add_confirmation(undo, bind_command(undo, chosen, undo_offset_command));

  CLI::App& skip =
      *offsets.add_subcommand("skip", "Let the connector pass the one event that it stopped at");
  auto& skipped = bind_command(skip, chosen, skip_command);
  skip.add_flag("--dry-run", skipped.dry_run, "Show the event, and write nothing");
  skip.add_flag("-y,--yes", skipped.yes, "Do not ask");
  add_config(skip, skipped.state.config, skipped.state.state_folder)->required();
  skip.add_flag("--stdout", skipped.state.config.to_stdout, "The state that run --stdout keeps");
  add_apply_target(skip, skipped.target);
}

void add_history(CLI::App& app, Command& chosen) {
  CLI::App& history = *app.add_subcommand(
      "history", "List a connector's DDL, or print its tables as they were at a point");
  auto& arguments = bind_command(history, chosen, history_command);
  add_tables(history, arguments.tables);
  add_optional(history, "--at", arguments.at, "POINT", "Print the definitions at this point");
  history.add_flag("--json", arguments.json, "One JSON object a line");
  add_state(history, arguments.state);
  history.footer(
      std::string(kPointHelp) +
      "Example:\n"
      "  binwake history worker.properties connector.json --table shop.orders --at \"2d ago\"");
}

void add_doctor(CLI::App& app, Command& chosen) {
  CLI::App& doctor = *app.add_subcommand(
      "doctor", "Check MySQL, Kafka and the stored state, and say how to mend them");
  auto& arguments = bind_command(doctor, chosen, doctor_command);
  doctor
      .add_option("--longest-outage", arguments.longest_outage,
                  "What the binlog has to outlast (default: 3d)")
      ->type_name("DURATION");
  doctor.add_flag("--json", arguments.json, "One JSON object for each check");
  add_config(doctor, arguments.state.config, arguments.state.state_folder)->required();
  doctor.add_flag("--stdout", arguments.state.config.to_stdout,
                  "The connector is one of run --stdout");
  add_option_file(doctor, arguments.option_file);
  doctor.footer(
      "In place of CONFIG, a URL checks only that server. Nothing is changed.\n\n"
      "Examples:\n"
      "  binwake doctor worker.properties connector.json --longest-outage 7d\n"
      "  binwake doctor mysql://cdc@db1/shop");
}

void add_recover(CLI::App& app, Command& chosen) {
  CLI::App& recover = *app.add_subcommand("recover", "Publish again what Kafka has lost");
  auto& arguments = bind_command(recover, chosen, recover_command);
  recover.add_flag("--dry-run", arguments.dry_run, "Show the loss and the plan, and write nothing");
  recover.add_flag("-y,--yes", arguments.yes, "Do not ask");
  CLI::Option* accept = recover.add_flag("--accept", arguments.accept,
                                         "The loss was meant: record that, and mend nothing");
  recover
      .add_flag("--snapshot", arguments.snapshot, "Read the tables, and nothing from the binlog")
      ->excludes(accept);
  add_config(recover, arguments.config, arguments.state_folder)->required();
  recover.footer(
      "Run it where the connector runs, with the same files and --state-dir.\n\n"
      "Examples:\n"
      "  binwake recover worker.properties connector.json --dry-run\n"
      "  binwake recover worker.properties connector.json --accept");
}

void add_snapshot(CLI::App& app, Command& chosen) {
  CLI::App& snapshot =
      *app.add_subcommand("snapshot", "Have a running connector publish a table's rows again");
  auto& arguments = bind_command(snapshot, chosen, snapshot_command);
  add_tables(snapshot, arguments.tables);
  CLI::Option* where = add_optional(snapshot, "--where", arguments.where, "SQL",
                                    "Only the rows for which this holds");
  CLI::Option* blocking = snapshot.add_flag("--blocking", arguments.blocking,
                                            "Hold the stream until the rows are read");
  snapshot.add_flag("--no-wait", arguments.no_wait, "Leave the request, and end");
  snapshot
      .add_flag("--stop", arguments.stop,
                "Give up what was asked for: all, or each request with that table")
      ->excludes(where, blocking);
  add_config(snapshot, arguments.state.config, arguments.state.state_folder)->required();
  snapshot.add_flag("--stdout", arguments.state.config.to_stdout,
                    "The connector is one of run --stdout");
  add_apply_target(snapshot, arguments.target);
  snapshot.footer(
      "Examples:\n"
      "  binwake snapshot worker.properties connector.json --table shop.orders\n"
      "  binwake snapshot connector.json --table shop.orders --where \"id > 1000\"\n"
      "  binwake snapshot mysql://cdc@db1/shop --to mysql://writer@db2 --table shop.orders");
}

}  // namespace

void add_state_commands(CLI::App& app, Command& chosen) {
  add_locate(app, chosen);
  add_rewind(app, chosen);
  add_offsets(app, chosen);
  add_history(app, chosen);
  add_snapshot(app, chosen);
  add_recover(app, chosen);
  add_doctor(app, chosen);
}

}  // namespace binwake::cli
