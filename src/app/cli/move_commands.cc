#include "app/cli/pipeline_flags.h"
#include "app/cli/position_printer.h"
#include "app/cli/terminal.h"
#include "base/error.h"
#include "base/text.h"
#include "config/settings.h"
#include "config/time_parser.h"
#include "model/setting_ids.h"
#include "runtime/rewind/planner.h"
#include "source/locate/server_archive.h"

namespace binwake::cli {
namespace {

struct MoveArguments {
  operations::StateArguments state;
  std::optional<std::string> to;
  std::optional<std::string> offset;
  // "binwake", "debezium", or empty.
  std::string program;
  bool new_server = false;
  bool dry_run = false;
  bool yes = false;
  bool assume_stopped = false;
};

// Interactive offset move: prints the plan, asks for confirmation, makes sure that the connector is
// stopped, and writes.
class MoveSession {
 public:
  using Plan = std::function<rewind::Move()>;

  MoveSession(const MoveArguments& arguments, operations::StoredConnector& connector,
              PositionPrinter printer, Log& log, std::stop_token stop)
      : arguments_(arguments),
        connector_(connector),
        printer_(std::move(printer)),
        log_(log),
        stop_(std::move(stop)) {}

  void run(const Plan& plan);

 private:
  // Returns the reason why the offset cannot be written now, if there is one.
  [[nodiscard]] std::optional<std::string> find_blocker() const;
  void require_stopped() const;
  void confirm() const;
  void write_directly(const rewind::Move& move);
  void write_through_cluster(rewind::Move move, const Plan& plan);
  void restore(const connect::Status& before) const;

  const MoveArguments& arguments_;
  operations::StoredConnector& connector_;
  PositionPrinter printer_;
  Log& log_;
  std::stop_token stop_;
};

void MoveSession::run(const Plan& plan) {
  if (!arguments_.dry_run) {
    require_stopped();
  }
  const rewind::Move move = plan();
  printer_.print_move(connector_.state(), move, log_);
  if (arguments_.dry_run) {
    if (const auto blocker = find_blocker()) {
      print_field("Warning", *blocker);
    }
    write_to_stdout("Dry run: nothing was written.\n");
    return;
  }
  confirm();
  if (connector_.cluster() != nullptr) {
    write_through_cluster(move, plan);
  } else {
    write_directly(move);
  }
}

std::optional<std::string> MoveSession::find_blocker() const {
  if (connector_.cluster() != nullptr) {
    return std::nullopt;
  }
  const operations::RunState run_state = connector_.run_state();
  const std::string& name = connector_.state().name;
  if (run_state.kind == operations::RunState::Kind::kRunning) {
    return log_.text("{} {} is running: {}", setting::kConnector, name, run_state.reason);
  }
  if (run_state.kind == operations::RunState::Kind::kUnknown && !arguments_.assume_stopped) {
    return log_.text(
        "{} {} may be running: {}. If you are sure that it is stopped, add --assume-stopped",
        setting::kConnector, name, run_state.reason);
  }
  return std::nullopt;
}

void MoveSession::require_stopped() const {
  if (const auto blocker = find_blocker()) {
    throw Error("{}", *blocker);
  }
}

void MoveSession::confirm() const {
  if (!arguments_.yes) {
    const bool stops = connector_.cluster() != nullptr;
    require_confirmation(
        stops ? "Stop the connector, and change its offset?" : "Change the offset?", stop_);
  }
}

void MoveSession::write_directly(const rewind::Move& move) {
  // Check again, since the user may have taken long to confirm.
  require_stopped();
  connector_.open_for_writing();
  if (rewind::CurrentOffset::load(connector_.state()).text != move.from.text) {
    throw Error(
        "the offset has changed meanwhile, so the {} has been running. Nothing was written; stop "
        "it, and try again",
        setting::kConnector);
  }
  rewind::execute(connector_.state(), move, Clock());
  write_to_stdout(log_.text("Done. Start the {}; binwake offsets undo takes the last move back.\n",
                            setting::kConnector));
}

void MoveSession::write_through_cluster(rewind::Move move, const Plan& plan) {
  const connect::ClusterConnector& cluster = *connector_.cluster();
  const connect::Status before = cluster.read_status();
  connector_.open_for_writing();
  try {
    log_.info("stopping connector {}", connector_.state().name);
    cluster.stop(stop_);
    // The connector kept running after the plan was made, and stored a last offset as it stopped.
    if (rewind::CurrentOffset::load(connector_.state()).text != move.from.text) {
      const std::optional<std::string> confirmed = move.to.text;
      const bool was_backward = move.is_backward;
      move = plan();
      write_to_stdout("Now that it has stopped:\n");
      printer_.print_move(connector_.state(), move, log_);
      if (!move.is_backward && (was_backward || move.to.text != confirmed)) {
        confirm();
      }
    }
  } catch (const std::exception&) {
    try {
      restore(before);
    } catch (const Error& error) {
      log_.warn("the connector may have been left stopped: {}", error.message());
    }
    throw;
  }
  rewind::execute(connector_.state(), move, Clock());
  restore(before);
  write_to_stdout(
      fmt::format("Done. {}; binwake offsets undo takes the last move back.\n",
                  before.connector == "STOPPED" || before.connector == "PAUSED"
                      ? "The connector is " + before.connector + " as before, so resume it"
                      : "The connector is resumed"));
}

void MoveSession::restore(const connect::Status& before) const {
  if (before.connector == "PAUSED") {
    connector_.cluster()->pause();
  } else if (before.connector != "STOPPED") {
    connector_.cluster()->resume();
  }
}

operations::StoredConnector open_movable(const MoveArguments& arguments, Log& log,
                                         const std::stop_token& stop) {
  const operations::StateArguments named = with_pipeline(arguments.state, log, stop);
  if (keeps_replica(named.config)) {
    throw UsageError(
        "a replica's position is stored with its rows, so it cannot be moved. To read a table "
        "again, use binwake snapshot --table. To find and repair differences, use binwake verify "
        "--repair-sql. To start over, empty the replica's tables and give another --name");
  }
  if (named.config.pipeline && arguments.program == "debezium") {
    throw UsageError("Debezium cannot resume from a pipeline's state. Leave out --for");
  }
  return {named, log, stop};
}

// Here --to is a point, while run's names the destination.
config::ParsedPoint read_move_point(const std::string& text, const config::TimeContext& times) {
  if (text.find("://") != std::string::npos) {
    throw UsageError(
        "here --to takes the point to move to, such as \"15m ago\". Give the destination's URL "
        "right after the source's, with no --to before it");
  }
  return config::parse_target(text, times);
}

using PlanWithServer = std::function<rewind::Move(rewind::Planner&)>;

void move_with_server(const MoveArguments& arguments, const std::optional<config::TimeZone>& zone,
                      const PlanWithServer& plan, Log& log, const std::stop_token& stop) {
  operations::StoredConnector connector = open_movable(arguments, log, stop);
  const std::optional<bool> is_for_debezium =
      arguments.program.empty() && log.front_end() != FrontEnd::kPipeline
          ? connector.is_debezium()
          : arguments.program == "debezium";
  MoveSession(arguments, connector, PositionPrinter(zone), log, stop).run([&] {
    locate::ServerLog server(connector.source(), log, stop);
    rewind::Planner planner(connector.state(), server, is_for_debezium);
    return plan(planner);
  });
}

// `argument` is JSON, the path of a JSON file, or - for stdin.
std::string read_offset_argument(const std::string& argument) {
  const bool is_json = trim(argument).starts_with('{');
  const std::string text =
      is_json ? argument : config::read_text_file(argument == "-" ? "/dev/stdin" : argument);
  try {
    return state::normalise_offset(text);
  } catch (const Error& error) {
    throw UsageError("that is no offset: {}. binwake locate --json prints one", error.message());
  }
}

config::TimeContext times_of(const MoveArguments& arguments) {
  return config::TimeContext::current(arguments.state.zone);
}

rewind::Move explained(rewind::Move move, const locate::Point& point, Log& log) {
  explain_time(point, *move.to_location, log);
  return move;
}

void rewind_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop) {
  const config::ParsedPoint to = read_move_point(*arguments.to, times_of(arguments));
  const auto plan = [&](rewind::Planner& planner) {
    return explained(planner.rewind(to.point), to.point, log);
  };
  move_with_server(arguments, to.zone, plan, log, stop);
}

void set_offset_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop) {
  if (arguments.to.has_value() == arguments.offset.has_value()) {
    throw UsageError("offsets set takes either --offset JSON or --to POINT");
  }
  if (arguments.to) {
    const config::ParsedPoint to = read_move_point(*arguments.to, times_of(arguments));
    const auto plan = [&](rewind::Planner& planner) {
      return explained(planner.set(to.point, arguments.new_server), to.point, log);
    };
    move_with_server(arguments, to.zone, plan, log, stop);
    return;
  }
  const std::string offset = read_offset_argument(*arguments.offset);
  const auto plan = [&](rewind::Planner& planner) {
    return planner.set(offset, arguments.new_server);
  };
  move_with_server(arguments, times_of(arguments).zone, plan, log, stop);
}

void reset_offset_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop) {
  operations::StoredConnector connector = open_movable(arguments, log, stop);
  MoveSession(arguments, connector, PositionPrinter(std::nullopt), log, stop).run([&] {
    return rewind::plan_reset(connector.state());
  });
}

void undo_offset_command(const MoveArguments& arguments, Log& log, const std::stop_token& stop) {
  move_with_server(arguments, times_of(arguments).zone, &rewind::Planner::undo, log, stop);
}

void add_confirmation(CLI::App& app, MoveArguments& arguments) {
  app.add_flag("--dry-run", arguments.dry_run, "Show what would change, and write nothing");
  app.add_flag("-y,--yes", arguments.yes, "Do not ask for confirmation");
  app.add_flag("--assume-stopped", arguments.assume_stopped,
               "Continue if binwake cannot tell whether the connector is stopped");
  add_state(app, arguments.state);
}

void add_program(CLI::App& app, MoveArguments& arguments) {
  app.add_option("--for", arguments.program,
                 "The program that will resume from the new offset (default: the one that wrote "
                 "the offset)")
      ->transform(CLI::IsMember({"binwake", "debezium"}, CLI::ignore_case).description(""))
      ->type_name("binwake|debezium");
}

}  // namespace

void add_rewind_command(CLI::App& app, Command& chosen) {
  CLI::App& rewind = *app.add_subcommand(
      "rewind", "Move a stopped pipeline back in time, so that it sends those changes again");
  auto& arguments = bind_command(rewind, chosen, rewind_command);
  add_optional(rewind, "--to", arguments.to, "POINT", "Send the changes again from this point")
      ->required();
  add_program(rewind, arguments);
  add_confirmation(rewind, arguments);
  rewind.footer(
      std::string(kPointHelp) + kPipelineHelp +
      "Examples:\n"
      "  binwake rewind shop.yaml --to \"90m ago\"\n"
      "  binwake rewind mysql://cdc@db1/shop kafka://broker:9092 --to \"90m ago\"\n"
      "  binwake rewind orders --connect http://connect:8083 --to \"2030-04-30 12:15 KST\"\n"
      "  binwake rewind worker.properties connector.json --to \"90m ago\" --dry-run");
}

void add_move_commands(CLI::App& offsets, Command& chosen) {
  CLI::App& set = *offsets.add_subcommand("set", "Set the position that the next run starts from");
  auto& given = bind_command(set, chosen, set_offset_command);
  add_optional(set, "--offset", given.offset, "JSON",
               "Debezium's offset object, a file that holds it, or - for stdin");
  add_optional(set, "--to", given.to, "POINT", "Start from this point");
  set.add_flag("--new-server", given.new_server,
               "The source is now another server, with the same tables");
  add_program(set, given);
  add_confirmation(set, given);
  set.footer(std::string(kPointHelp) +
             "Examples:\n"
             "  binwake offsets set shop.yaml --to now\n"
             "  binwake offsets set worker.properties connector.json --new-server --to "
             "green-bin.000007:157");

  CLI::App& reset = *offsets.add_subcommand(
      "reset", "Erase the offset, so that the next run takes a new snapshot");
  add_confirmation(reset, bind_command(reset, chosen, reset_offset_command));

  CLI::App& undo = *offsets.add_subcommand(
      "undo", "Restore the offset from before the last rewind, set or reset");
  add_confirmation(undo, bind_command(undo, chosen, undo_offset_command));
}

}  // namespace binwake::cli
