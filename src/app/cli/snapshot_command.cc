#include <algorithm>

#include "app/cli/target.h"
#include "app/cli/terminal.h"
#include "base/error.h"
#include "base/text.h"
#include "config/redaction.h"
#include "model/setting_ids.h"
#include "runtime/operations/snapshot_requester.h"
#include "state/stored_history.h"

namespace binwake::cli {
namespace {

struct SnapshotArguments {
  operations::StateArguments state;
  std::vector<std::string> tables;
  std::optional<std::string> where;
  bool blocking = false;
  bool stop = false;
  bool no_wait = false;
};

std::optional<JobEnd> find_end(const rewind::ConnectorStores& state, const std::string& uid) {
  for (const SnapshotNote& note : state::read_new_notes(*state.history, state.topic_prefix)) {
    if (const auto* end = std::get_if<JobEnd>(&note.body); end != nullptr && end->uid == uid) {
      return *end;
    }
  }
  return std::nullopt;
}

std::string describe_progress(const operations::StoredConnector& connector,
                              const SnapshotJob& job) {
  if (!connector.is_run_by_binwake()) {
    return "binwake run is not running. It continues this snapshot at its next start";
  }
  const auto current = rewind::CurrentOffset::load(connector.state());
  const auto all =
      current.stored ? current.stored->offset.snapshots : std::vector<SnapshotProgress>();
  const auto own = std::ranges::find(all, job.uid, &SnapshotProgress::uid);
  if (own == all.end()) {
    return all.empty() ? "waiting for the snapshot to start"
                       : "waiting for another snapshot to end";
  }
  const size_t table = std::min(own->table, job.tables.size() - 1);
  return fmt::format(
      "{}{}, table {}/{} {}{}", counted(own->rows, "row"),
      job.estimated_rows > own->rows ? " of about " + with_commas(job.estimated_rows) : "",
      table + 1, job.tables.size(), job.tables[table].to_string(),
      own->is_paused ? ", paused by a signal" : "");
}

JobEnd await_end(const operations::StoredConnector& connector, const SnapshotJob& job, Log& log,
                 const std::stop_token& stop) {
  const Millis report_period(log.has_status_line() ? 500 : 3000);
  Clock clock;
  Instant reported = clock.now();
  std::string last_line;
  while (!stop.stop_requested()) {
    if (std::optional<JobEnd> end = find_end(connector.state(), job.uid)) {
      return *end;
    }
    if (clock.now() - reported >= report_period) {
      const std::string line = describe_progress(connector, job);
      if (log.has_status_line()) {
        log.status(line);
      } else if (std::exchange(last_line, line) != line) {
        log.info("{}", line);
      }
      reported = clock.now();
    }
    clock.sleep(Millis(100), stop);
  }
  throw Stopped();
}

// Shows a job's progress, by the connector's stored state, until it ends. Throws unless it is done.
void watch_snapshot(const operations::StoredConnector& connector, const SnapshotJob& job, Log& log,
                    const std::stop_token& stop) {
  JobEnd end;
  try {
    end = await_end(connector, job, log, stop);
  } catch (const Stopped&) {
    throw Error(
        "interrupted, but the snapshot continues. To cancel it, run binwake snapshot CONFIG... "
        "--stop");
  }
  log.clear_status();
  if (end.outcome == JobEnd::Outcome::kStopped) {
    throw Error("the snapshot was stopped before its end");
  }
  if (end.outcome == JobEnd::Outcome::kFailed) {
    throw Error("the snapshot is incomplete, with {} published: {}", counted(end.rows, "row"),
                end.problem);
  }
  write_to_stdout(fmt::format("Done: {} published.\n", counted(end.rows, "row")));
}

// Reads the arguments that name the pipeline, and refuses what a replica cannot do.
operations::StateArguments read_snapshot_source(const SnapshotArguments& arguments, Log& log,
                                                const std::stop_token& stop) {
  operations::StateArguments state = without_unused_option_file(arguments.state);
  if (TopicReplica::is_named_by(state.config)) {
    throw UsageError(
        "an apply from Kafka takes a snapshot's rows from the topics. Leave out --to, to ask what "
        "writes them");
  }
  // Here --table does not say what run's did, which may have named tables of other databases.
  if (config::is_url(state.config.paths.at(0)) && !arguments.tables.empty()) {
    state.config.flags["table"] = arguments.tables;
  }
  state = with_pipeline(std::move(state), log, stop);
  if (keeps_replica(state.config) && (arguments.where || arguments.blocking)) {
    throw UsageError(
        "a replica reads whole tables, while its stream continues. Leave out --where and "
        "--blocking");
  }
  return state;
}

// Asks through the connector's history, which it reads as it runs.
void snapshot_command(const SnapshotArguments& arguments, Log& log, const std::stop_token& stop) {
  if (arguments.tables.empty() && !arguments.stop) {
    throw UsageError("snapshot needs --table DATABASE.TABLE. See binwake snapshot --help");
  }
  if (arguments.where && trim(*arguments.where).empty()) {
    throw UsageError("--where is empty. Give a condition, or leave the option out");
  }
  const operations::StateArguments named = read_snapshot_source(arguments, log, stop);
  const std::vector<std::string> tables = with_database(arguments.tables, named.config);
  const operations::StoredConnector connector = open_state(named, log, stop);
  const rewind::ConnectorStores& state = connector.state();
  operations::SnapshotRequester requests(connector);
  if (arguments.stop) {
    const size_t count = requests.cancel(tables);
    write_to_stdout(count == 0 ? "No such request is open.\n"
                               : fmt::format("Gave up {}.\n", counted(count, "request")));
    return;
  }
  const bool is_running = connector.is_run_by_binwake();
  if (!is_running && !arguments.no_wait) {
    throw Error(
        "{} {} is not running. Start it, or add --no-wait to leave the request for its next start",
        setting::kConnector, state.name);
  }
  // The watch goes on from the end of what has been read.
  state::read_notes(*state.history, state.topic_prefix);
  const SnapshotJob job =
      requests.submit({tables, arguments.where, arguments.blocking, "--where"}, log, stop);
  write_to_stdout(printable(log.text("Asked {} {} for {}{}.", setting::kConnector, state.name,
                                     job.tables.size() == 1 ? job.tables[0].to_string()
                                                            : counted(job.tables.size(), "table"),
                                     is_running ? "" : ", at its next start")) +
                  '\n');
  if (!arguments.no_wait) {
    watch_snapshot(connector, job, log, stop);
  }
}

}  // namespace

void add_snapshot_command(CLI::App& app, Command& chosen) {
  CLI::App& snapshot =
      *app.add_subcommand("snapshot", "Make a running pipeline send a table's rows again");
  auto& arguments = bind_command(snapshot, chosen, snapshot_command);
  add_tables(snapshot, arguments.tables);
  CLI::Option* where = add_optional(snapshot, "--where", arguments.where, "SQL",
                                    "Only the rows that match this SQL condition");
  CLI::Option* blocking = snapshot.add_flag("--blocking", arguments.blocking,
                                            "Pause the stream of changes until the rows are read");
  snapshot.add_flag("--no-wait", arguments.no_wait, "Store the request, and exit without waiting");
  snapshot
      .add_flag("--stop", arguments.stop,
                "Cancel the requested snapshots: all of them, or those with a --table")
      ->excludes(where, blocking);
  snapshot.add_flag("--stdout", arguments.state.config.to_stdout,
                    "Ask the binwake run that was given --stdout");
  add_pipeline_flags(snapshot, arguments.state.config, InHelp::kListed, {"to", "name"});
  snapshot.get_option("--to")->description("The pipeline's destination: Kafka, or a replica");
  add_pipeline_operands(snapshot, arguments.state)->required();
  snapshot.footer(
      std::string(kPipelineHelp) +
      "Examples:\n"
      "  binwake snapshot shop.yaml --table shop.orders --where \"id > 1000\"\n"
      "  binwake snapshot mysql://cdc@db1/shop --to mysql://writer@db2 --table shop.orders\n"
      "  binwake snapshot worker.properties connector.json --table shop.orders");
}

}  // namespace binwake::cli
