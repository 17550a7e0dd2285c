#include <algorithm>

#include "app/cli/position_printer.h"
#include "app/cli/syntax.h"
#include "app/cli/terminal.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "runtime/operations/options.h"
#include "source/locate/archive.h"
#include "source/locate/server_archive.h"

namespace binwake::cli {
namespace {

struct LocateArguments {
  // One URL, or files.
  std::vector<std::string> sources;
  std::string at;
  std::string zone;
  bool json = false;
  std::string option_file;
};

locate::Located find(const LocateArguments& arguments, const locate::Point& point, Log& log,
                     const std::stop_token& stop) {
  if (std::ranges::none_of(arguments.sources, config::is_url)) {
    locate::FileArchive files(arguments.sources, stop);
    const Clock clock;
    return locate::Locator(files, clock, log, operations::spill_folder()).locate(point);
  }
  if (arguments.sources.size() > 1) {
    throw UsageError("locate takes one URL, or binlog files. Put quotes around a time with spaces");
  }
  SourceOptions options{.endpoint = with_password(
                            resolve_url(arguments.sources[0], arguments.option_file), log, stop)};
  options.spill_folder = operations::spill_folder();
  return locate::ServerLog(options, log, stop).locator.locate(point);
}

void locate_command(const LocateArguments& arguments, Log& log, const std::stop_token& stop) {
  const auto [point, zone] =
      config::parse_point(arguments.at, config::TimeContext::current(arguments.zone));
  const locate::Located found = find(arguments, point, log, stop);
  explain_time(point, found, log);
  if (arguments.json) {
    write_to_stdout(state::write_debezium_offset(found.position) + '\n');
  } else {
    PositionPrinter(zone).print_point(found);
  }
}

}  // namespace

void add_locate_command(CLI::App& app, Command& chosen) {
  CLI::App& locate = *app.add_subcommand("locate", "Find the binlog position of a point in time");
  auto& arguments = bind_command(locate, chosen, locate_command);
  locate
      .add_option("URL", arguments.sources,
                  "mysql://user:password@host:port, or binlog files, or their folder")
      ->required()
      ->type_name("");
  locate.add_option("--at", arguments.at, "Find the first transaction at or after this point")
      ->required()
      ->type_name("POINT");
  locate.add_flag("--json", arguments.json, "Print only the offset, as JSON in Debezium's format");
  add_zone(locate, arguments.zone);
  add_option_file(locate, arguments.option_file);
  locate.footer(std::string(kPointHelp) +
                "Examples:\n"
                "  binwake locate mysql://cdc@db1 --at \"2030-04-30 12:15 KST\"\n"
                "  binwake locate backup/mysql-bin.0* --at \"90m ago\" --json");
}

}  // namespace binwake::cli
