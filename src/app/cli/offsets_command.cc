#include <array>

#include "app/cli/position_printer.h"
#include "app/cli/target.h"
#include "app/cli/terminal.h"
#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "config/time_parser.h"
#include "model/setting_ids.h"
#include "runtime/operations/replica_run.h"
#include "source/locate/server_archive.h"
#include "state/stored_history.h"

namespace binwake::cli {
namespace {

struct ShowOffsetArguments {
  operations::StateArguments state;
  bool json = false;
};

struct SkipArguments {
  operations::StateArguments state;
  bool dry_run = false;
  bool yes = false;
};

// In the order of operations::RunState::Kind.
constexpr std::array<std::string_view, 3> kRunStateNames = {"stopped", "running", "unknown"};

// Whether the server still has an offset, and how far behind the offset is.
struct OffsetStatus {
  // Absent if the server could not be queried.
  std::optional<bool> is_retained;
  std::string problem;
  // The time of the first unread transaction.
  std::optional<int64_t> next_epoch_micros;
  std::optional<uint64_t> bytes_behind;
  std::optional<int64_t> seconds_behind;
};

OffsetStatus query_offset_status(const operations::StoredConnector& connector,
                                 const Position& position, Log& log, const std::stop_token& stop) {
  try {
    locate::ServerLog server(connector.source(), log, stop);
    const locate::Located place = server.locator.locate_stored(position);
    if (!place.next) {
      return {.is_retained = true, .bytes_behind = 0, .seconds_behind = 0};
    }
    const Position end = *server.archive.end();
    return {
        .is_retained = true,
        .next_epoch_micros = place.next->epoch_micros,
        .bytes_behind = server.archive.bytes_between(place.position.in_log, end.in_log),
        .seconds_behind = std::max<int64_t>(end.epoch_seconds - place.position.epoch_seconds, 0)};
  } catch (const locate::NotInLog& error) {
    return {.is_retained = false, .problem = error.what()};
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

std::vector<std::string> notes_on(const rewind::CurrentOffset& current, bool is_pipeline) {
  std::vector<std::string> notes;
  if (!current.stored) {
    // Connect only, where it names a key.
    const std::string start = is_pipeline
                                  ? "the pipeline starts as a new one"
                                  : "the connector starts as a new one, by its snapshot.mode";
    notes.push_back(current.text ? "it cannot be read: " + current.parse_error : start);
    return notes;
  }
  const state::StoredOffset& stored = *current.stored;
  if (stored.offset.snapshot_unfinished) {
    notes.emplace_back("its snapshot is unfinished");
  }
  for (const SnapshotProgress& each : stored.offset.snapshots) {
    notes.push_back(fmt::format("snapshot {} {} in its table {}, after {}", each.uid,
                                each.is_paused ? "is paused" : "is running", each.table + 1,
                                counted(each.rows, "row")));
  }
  if (stored.offset.partly) {
    notes.push_back("the first rows of the transaction " + stored.offset.partly->transaction +
                    " are published");
  }
  if (stored.has_incremental_snapshot) {
    notes.emplace_back("an incremental snapshot is under way");
  }
  if (stored.offset.published) {
    notes.push_back("it waits before a prepared XA transaction; others are published up to " +
                    stored.offset.published->to_string());
  }
  if (stored.skips()) {
    notes.emplace_back(
        "by its row and event, Debezium skips the start of the first transaction. That is right if "
        "it wrote them, and loses rows if a person did");
  }
  return notes;
}

// Returns nothing if the history is unreadable, so that the offset is still shown.
std::optional<size_t> count_skips(const rewind::ConnectorStores& state) {
  size_t count = 0;
  try {
    state::read_history(*state.history, state.topic_prefix, [&](const HistoryRecord& record) {
      count += record.role == HistoryRole::kSkip && record.skip.state == SkipNote::State::kSkipped
                   ? 1
                   : 0;
    });
  } catch (const Error&) {
    return std::nullopt;
  }
  return state.has_history ? std::optional(count) : std::nullopt;
}

void print_offset_status(const OffsetStatus& status, const PositionPrinter& printer) {
  if (status.next_epoch_micros) {
    print_field("Next", "the transaction of " + printer.time(*status.next_epoch_micros));
    print_field("Behind", fmt::format("{}, {} of log",
                                      rough_duration(static_cast<double>(*status.seconds_behind)),
                                      rough_size(*status.bytes_behind)));
  } else if (status.is_retained == true) {
    print_field("Behind", "nothing: it is at the end of the log");
  }
  if (status.is_retained == true) {
    print_field("On the server", "yes");
  } else {
    print_field("On the server", (status.is_retained ? "no: " : "unknown: ") + status.problem);
  }
}

std::optional<HistoryRecord> find_latest_block(const rewind::ConnectorStores& state) {
  std::optional<HistoryRecord> latest;
  state::read_history(*state.history, state.topic_prefix, [&](const HistoryRecord& record) {
    if (record.role == HistoryRole::kSkip) {
      latest =
          record.skip.state == SkipNote::State::kBlocked ? std::optional(record) : std::nullopt;
    }
  });
  return latest;
}

// A replica's place has its name in it already.
std::string name_and_place(const rewind::ConnectorStores& state) {
  const std::string place = state.offsets->place();
  const std::string own = fmt::format("the position of {} in ", state.name);
  return fmt::format("{}, in {}", state.name,
                     place.substr(place.starts_with(own) ? own.size() : 0));
}

void show_offset_command(const ShowOffsetArguments& arguments, Log& log,
                         const std::stop_token& stop) {
  const PositionPrinter printer(config::TimeContext::current(arguments.state.zone).zone);
  if (TopicReplica::is_named_by(arguments.state.config)) {
    throw UsageError(
        "an apply from Kafka has a position in each topic, and no offset in the binlog. Leave out "
        "--to, to see the offset of what writes the topics");
  }
  const operations::StateArguments named = with_pipeline(arguments.state, log, stop);
  const bool is_pipeline = named.config.pipeline != nullptr;
  const operations::StoredConnector connector = open_state(named, log, stop);
  const rewind::ConnectorStores& state = connector.state();
  const auto current = rewind::CurrentOffset::load(state);
  const operations::RunState run_state = connector.run_state();
  const std::string_view run_state_name = kRunStateNames.at(static_cast<size_t>(run_state.kind));
  const OffsetStatus status = current.stored
                                  ? query_offset_status(connector, *current.position(), log, stop)
                                  : OffsetStatus();
  const std::optional<size_t> skipped = count_skips(state);
  const int64_t epoch_micros =
      current.position().value_or(Position()).epoch_seconds * kMicrosPerSecond;
  if (arguments.json) {
    const auto time_or_null = [](int64_t micros) {
      return micros == 0 ? Json() : Json(iso_time(micros));
    };
    const Json tree = {
        {"name", state.name},
        {"store", state.offsets->place()},
        {"key", connector.is_replica() ? state.name : state.key()},
        {"offset", current.stored ? parse_object(*current.text) : Json()},
        {"state", run_state_name},
        {"time", time_or_null(epoch_micros)},
        {"next_time", time_or_null(status.next_epoch_micros.value_or(0))},
        {"behind_seconds", or_null(status.seconds_behind)},
        {"behind_bytes", or_null(status.bytes_behind)},
        {"on_server", or_null(status.is_retained)},
        {"problem", status.problem.empty() ? Json() : Json(status.problem)},
        {"notes", notes_on(current, is_pipeline)},
        {"skipped", or_null(skipped)},
    };
    write_to_stdout(to_text(tree) + '\n');
    return;
  }
  print_field(is_pipeline ? "Pipeline" : "Connector", name_and_place(state));
  print_field("State", fmt::format("{}: {}", run_state_name,
                                   run_state.reason.substr(0, run_state.reason.find(". "))));
  if (!connector.is_replica()) {
    print_field("Key", state.key());
  }
  print_field("Offset", current.text.value_or("no offset"));
  if (epoch_micros != 0) {
    print_field("Time", printer.time(epoch_micros));
  }
  if (current.stored) {
    print_offset_status(status, printer);
  }
  if (skipped > size_t{0}) {
    print_field("Skipped", counted(*skipped, "event") + ", which binwake history lists");
  }
  for (const std::string& note : notes_on(current, is_pipeline)) {
    print_field("Note", note);
  }
}

operations::StoredConnector open_stopped(const operations::StateArguments& arguments, Log& log,
                                         const std::stop_token& stop) {
  if (TopicReplica::is_named_by(arguments.config)) {
    const auto target = TopicReplica::read(arguments.config, log).open_target(stop);
    return operations::open_replica_state(*target, {}, log, stop);
  }
  return open_state(with_pipeline(without_unused_option_file(arguments), log, stop), log, stop);
}

// Allows the skip of the event that a connector or an apply last stopped at.
void skip_command(const SkipArguments& arguments, Log& log, const std::stop_token& stop) {
  const operations::StoredConnector connector = open_stopped(arguments.state, log, stop);
  const rewind::ConnectorStores& state = connector.state();
  const std::optional<Position> offset = rewind::CurrentOffset::load(state).position();
  std::optional<HistoryRecord> block = find_latest_block(state);
  const bool is_apply = connector.is_replica();
  // An apply from Kafka has no offset.
  if (!block || (offset ? !block->position.has_reached(*offset) : !is_apply)) {
    throw Error(
        "{} {} is not stopped at an event, according to {}. When an event can be skipped, the "
        "error that stops the run says so{}",
        setting::kConnector, state.name, state.history->place(),
        is_apply ? "" : ". If it is an apply that has stopped, give its target with --to");
  }
  print_name(state.name, log);
  print_field("Event", block->skip.place);
  print_field("Cause", block->skip.cause);
  print_field(
      "Warning",
      is_apply
          ? "what it changed is never applied. binwake verify --repair-sql repairs the target"
          : "what it changed is never published. binwake snapshot --table reads a table again");
  if (arguments.dry_run) {
    write_to_stdout("Dry run: nothing was written.\n");
    return;
  }
  if (!arguments.yes) {
    require_confirmation("Skip it?", stop);
  }
  block->skip.state = SkipNote::State::kAllowed;
  state.history->append_history(std::array{state::write_skip_record(
      block->skip, block->position, {state.topic_prefix, Clock().epoch_millis()})});
  write_to_stdout(is_apply ? "Done. Start the apply.\n"
                           : log.text("Done. Start the {}.\n", setting::kConnector));
}

}  // namespace

void add_offsets_command(CLI::App& app, Command& chosen) {
  CLI::App& offsets =
      *app.add_subcommand("offsets", "Show or change the offset: the saved position in the binlog");
  offsets.require_subcommand(1);

  CLI::App& show = *offsets.add_subcommand(
      "show", "Show the offset, its time and lag, and whether the server still has it");
  auto& shown = bind_command(show, chosen, show_offset_command);
  show.add_flag("--json", shown.json, "Print one JSON object");
  add_state(show, shown.state);
  show.footer(std::string(kPipelineHelp) +
              "Examples:\n"
              "  binwake offsets show shop.yaml\n"
              "  binwake offsets show mysql://cdc@db1/shop --to kafka://broker:9092");

  add_move_commands(offsets, chosen);

  CLI::App& skip = *offsets.add_subcommand(
      "skip", "Let the next run skip the one event that the last run stopped at");
  auto& skipped = bind_command(skip, chosen, skip_command);
  skip.add_flag("--dry-run", skipped.dry_run, "Show the event, and write nothing");
  skip.add_flag("-y,--yes", skipped.yes, "Do not ask for confirmation");
  skip.add_flag("--stdout", skipped.state.config.to_stdout,
                "Use the state that binwake run --stdout keeps");
  add_pipeline_flags(skip, skipped.state.config, InHelp::kListed, {"to", "name"});
  skip.get_option("--to")->description("The pipeline's destination: Kafka, or a replica");
  add_pipeline_operands(skip, skipped.state)->required();
  skip.footer(std::string(kPipelineHelp) + "Example:\n  binwake offsets skip shop.yaml --dry-run");
}

}  // namespace binwake::cli
