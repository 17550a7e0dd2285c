#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "app/cli/syntax.h"
#include "app/cli/terminal.h"
#include "base/error.h"
#include "base/text.h"
#include "commands/inspect/inspector.h"
#include "config/native/capture.h"
#include "config/redaction.h"
#include "config/time_parser.h"

namespace binwake::cli {
namespace {

struct InspectArguments {
  std::vector<std::string> paths;
  bool json = false;
  bool summary = false;
  bool table_metadata = false;
  std::vector<std::string> tables;
  std::string since;
  std::string until;
  std::string zone;
  std::optional<std::string> gtids;
};

inspect::Options read_inspect_options(const InspectArguments& arguments) {
  inspect::Options options{arguments.json, arguments.summary, arguments.table_metadata};
  const auto times = config::TimeContext::current(arguments.zone);
  if (!arguments.tables.empty()) {
    options.tables = config::native::select_tables(arguments.tables, "");
  }
  if (!arguments.since.empty()) {
    options.since_micros = config::parse_time(arguments.since, times).epoch_micros;
  }
  if (!arguments.until.empty()) {
    options.until_micros = config::parse_time(arguments.until, times).epoch_micros;
  }
  if (options.since_micros >= options.until_micros) {
    throw UsageError("--since has to be earlier than --until");
  }
  if (arguments.gtids && split(*arguments.gtids, ',').empty()) {
    throw UsageError("--gtid is empty. Give a GTID set, or leave the option out");
  }
  for (const std::string& member : split(arguments.gtids.value_or(""), ',')) {
    const std::optional<GtidSet> set = GtidSet::parse(member);
    if (!set) {
      throw UsageError("\"{}\" is not a GTID set. Write uuid:1-5,uuid:9, or 0-1-42 for MariaDB",
                       member);
    }
    options.gtids.push_back(*set);
  }
  return options;
}

void inspect_command(const InspectArguments& arguments, Log& log, const std::stop_token& stop) {
  for (const std::string& path : arguments.paths) {
    config::refuse_secret_as_file(path, "binlog files");
  }
  const inspect::Options options = read_inspect_options(arguments);
  // With no state to save, inspect exits at once on Ctrl-C or a closed pipe, like any Unix filter.
  const std::stop_callback on_stop(stop, [] { std::_Exit(1); });
  (void)std::signal(SIGPIPE, SIG_DFL);
  inspect::Inspector inspector(options, write_to_stdout, log);
  try {
    for (const std::string& path : arguments.paths) {
      File file = path == "-" ? File::duplicate(STDIN_FILENO) : File::open_to_read(path);
      inspector.read(file, path == "-" ? "stdin" : path);
    }
  } catch (const Error&) {
    inspector.finish();
    throw;
  }
  inspector.finish();
  if (!inspector.has_shown_any()) {
    log.warn("no event passed the filters. --summary without them lists the tables and times");
  }
}

}  // namespace

void add_inspect_command(CLI::App& app, Command& chosen) {
  CLI::App& inspect =
      *app.add_subcommand("inspect", "Print what binlog files contain, without a server");
  auto& arguments = bind_command(inspect, chosen, inspect_command);
  inspect.add_option("FILE", arguments.paths, "Binlog files in order, or - for stdin")
      ->required()
      ->type_name("");
  inspect.add_flag("--json", arguments.json, "Print one JSON object per line");
  inspect.add_flag("--summary", arguments.summary,
                   "Print only each table's rows and bytes, and the largest transactions");
  inspect.add_flag("--print-table-metadata", arguments.table_metadata,
                   "Show every field of each TABLE_MAP event");
  add_tables(inspect, arguments.tables);
  inspect
      .add_option("--since", arguments.since,
                  "Only transactions that committed at or after this time")
      ->type_name("TIME");
  inspect
      .add_option("--until", arguments.until, "Only transactions that committed before this time")
      ->type_name("TIME");
  add_zone(inspect, arguments.zone);
  add_optional(inspect, "--gtid", arguments.gtids, "SET", "Only these transactions");
  inspect.footer(
      "A FILE may also hold the BINLOG '...' blocks that mysqlbinlog prints.\n\n"
      "Examples:\n"
      "  binwake inspect mysql-bin.000042 --table shop.orders --since 2030-01-02T09:30:00Z\n"
      "  binwake inspect mysql-bin.0000* --summary");
}

}  // namespace binwake::cli
