#include "cli/tail_command.h"

#include <unistd.h>

#include <random>

#include "cli/environment.h"
#include "cli/table_option.h"
#include "config/start_point.h"
#include "mysql/connection.h"
#include "mysql/failure.h"
#include "pipeline/connector.h"
#include "sink/line_sink.h"

namespace binwake::cli {
namespace {

// High up, where people do not number their replicas.
uint32_t random_replica_id() {
  std::random_device random;
  return std::uniform_int_distribution<uint32_t>(1U << 30, INT32_MAX)(random);
}

format::Options readable_format() {
  format::Options format{.topic_prefix = "binwake", .skipped_operations = ""};
  format.types.readable = true;
  format.value.with_schema = false;
  format.keys = false;
  format.schema_changes = false;
  return format;
}

pipeline::Destination standard_output() {
  return {std::make_unique<sink::LineSink>(STDOUT_FILENO, sink::LineSink::Shape::kValue)};
}

}  // namespace

void tail_command(const TailArguments& arguments, Log& log, const std::stop_token& stop) {
  const config::MySqlUrl url = resolve_url(arguments.url, arguments.option_file);
  pipeline::Options options{.format = readable_format()};
  options.source.endpoint = url.endpoint;
  options.source.replica_id = random_replica_id();
  options.source.selection = select_tables(arguments.tables, url.database);
  options.source.start = config::parse_start_point(arguments.from);
  options.source.until_caught_up = arguments.until_caught_up;
  options.source.only_captured_table_ddl = true;
  options.source.spill_folder = spill_folder();

  if (!url.has_password) {
    try {
      const mysql::Connection trial(url.endpoint, url.endpoint.connect_timeout, stop);
    } catch (const mysql::Refusal& refusal) {
      const auto typed = refusal.is_denial() ? ask_for_password(url.endpoint) : std::nullopt;
      options.source.endpoint.password = typed.value_or("");
    }
  }
  Clock clock;
  pipeline::run_connector(options, standard_output, clock, log, stop);
}

}  // namespace binwake::cli
