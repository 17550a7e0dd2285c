#include <unistd.h>

#include "app/cli/pipeline_flags.h"
#include "base/text.h"
#include "config/redaction.h"
#include "config/time_parser.h"
#include "destination/sink.h"
#include "destination/stdout/line_sink.h"
#include "net/mysql/connection.h"
#include "runtime/operations/options.h"
#include "runtime/pipeline/connector.h"
#include "source/locate/server_archive.h"

namespace binwake::cli {
namespace {

struct TailArguments {
  std::string url;
  config::ConfigRequest config;
  std::string from = "now";
  std::optional<std::string> until;
  std::string zone;
  bool until_caught_up = false;
};

FormatOptions readable_format() {
  FormatOptions format{.topic_prefix = "binwake", .skipped_operations = ""};
  format.types.readable = format.types.omits_absent = true;
  format.value.with_schema = false;
  format.keys = false;
  format.schema_changes = false;
  return format;
}

destination::Outputs standard_output() {
  return {
      std::make_unique<destination::LineSink>(STDOUT_FILENO, destination::LineSink::Shape::kValue)};
}

// These start as they are. Only a time has to be searched for.
struct StartAt {
  StartPoint operator()(locate::Now /*unused*/) const { return FromNow{}; }
  StartPoint operator()(locate::Earliest /*unused*/) const { return FromEarliest{}; }
  StartPoint operator()(locate::Time /*unused*/) const { return FromNow{}; }
  StartPoint operator()(const FilePosition& place) const { return Position{place}; }
  StartPoint operator()(const GtidSet& gtids) const { return Position{.gtids = gtids}; }
};

// Otherwise nothing would be printed, which reads as "nothing has changed".
void require_order(const locate::Point& from, const locate::Point& until,
                   locate::Locator& locator) {
  const auto* start = std::get_if<locate::Time>(&from);
  const auto* end = std::get_if<locate::Time>(&until);
  bool is_reversed = false;
  if (end != nullptr && (start != nullptr || std::holds_alternative<locate::Now>(from))) {
    is_reversed =
        (start != nullptr ? start->epoch_micros : Clock().epoch_micros()) >= end->epoch_micros;
  } else {
    is_reversed = locator.locate(from).position.in_log > locator.locate(until).position.in_log;
  }
  if (is_reversed) {
    throw UsageError("--from has to be earlier than --until. Without it, tail starts now");
  }
}

void locate_points(const std::optional<locate::Point>& from,
                   const std::optional<locate::Point>& until, SourceOptions& options, Log& log,
                   const std::stop_token& stop) {
  const bool starts_at_time = from && std::holds_alternative<locate::Time>(*from);
  if (!starts_at_time && !until) {
    return;
  }
  locate::ServerLog server(options, log, stop);
  if (from && until) {
    require_order(*from, *until, server.locator);
  }
  if (starts_at_time) {
    const locate::Located start = server.locator.locate(*from);
    if (!start.next) {
      log.info(
          "no transaction has committed at or after that time, so this starts at the end of the "
          "log");
    }
    options.start = start.position;
  }
  if (const auto* time = until ? std::get_if<locate::Time>(&*until) : nullptr) {
    options.limit.epoch_micros = time->epoch_micros;
  } else if (until) {
    options.limit.position = Position{server.locator.locate(*until).position.in_log};
  }
}

void tail_command(const TailArguments& arguments, Log& log, const std::stop_token& stop) {
  log.set_front_end(FrontEnd::kTail);
  if (!config::is_url(arguments.url)) {
    throw UsageError(
        "the URL has to start with mysql://. Its form is mysql://user:password@host:port/database. "
        "To print the changes of a pipeline file, use binwake run --stdout");
  }
  config::native::Pipeline named =
      setup::load_pipeline({.paths = {arguments.url}, .flags = arguments.config.flags}, log, false);
  // The log may have changes of tables that are gone, or that are yet to be created.
  named.capture.accept_absent_tables();
  PipelineSpec options{.format = readable_format()};
  named.capture.add_to_events(options.format);

  options.source.replica_id = config::native::random_replica_id();
  options.source.shows_json_diffs = true;
  options.source.cascades.mode = CascadeOptions::Mode::kWarn;
  options.source.selection = named.capture.selection;
  const auto times = config::TimeContext::current(arguments.zone);
  std::optional<locate::Point> from;
  if (!equal_ignoring_case(trim(arguments.from), "snapshot")) {
    from =
        config::parse_point(arguments.from, times, "no point to start from. Give snapshot,").point;
    options.source.start = std::visit(StartAt(), *from);
  }
  std::optional<locate::Point> until;
  if (arguments.until) {
    until = config::parse_point(*arguments.until, times).point;
  }
  options.source.until_caught_up = arguments.until_caught_up;
  options.source.only_captured_table_ddl = true;
  options.source.spill_folder = operations::spill_folder();

  options.source.endpoint = with_password(named.source, log, stop);
  options.source.addresses = named.source.addresses;
  locate_points(from, until, options.source, log, stop);
  Clock clock;
  pipeline::run_connector(options, standard_output, clock, log, stop);
}

}  // namespace

void add_tail_command(CLI::App& app, Command& chosen) {
  CLI::App& tail = *app.add_subcommand(
      "tail", "Print a server's row changes as JSON lines, without saving a position");
  auto& arguments = bind_command(tail, chosen, tail_command, OnStop::kEnd);
  tail.add_option("URL", arguments.url, "mysql://user:password@host:port[/database]")
      ->required()
      ->type_name("");
  add_pipeline_flags(
      tail, arguments.config, InHelp::kListed,
      {"table", "exclude-table", "mask", "skip-column", "unmask", "pending", "defaults-file"});
  tail.add_option("--from", arguments.from,
                  "Start at this point (default: now), or with a snapshot: --from snapshot")
      ->type_name("POINT");
  add_optional(tail, "--until", arguments.until, "POINT", "End at this point");
  tail.add_flag("--until-caught-up", arguments.until_caught_up, kCaughtUpHelp);
  add_zone(tail, arguments.zone);
  tail.footer(
      std::string(kPointHelp) +
      "The password may also come from MYSQL_PWD or a prompt.\n"
      "For TLS, end the URL with ?ssl-mode=verify_identity&ssl-ca=ca.pem\n\n"
      "Examples:\n"
      "  binwake tail mysql://cdc@127.0.0.1:3306/shop --from \"15m ago\"\n"
      "  binwake tail mysql://cdc@db1 --table shop.orders --from snapshot --until-caught-up");
}

}  // namespace binwake::cli
