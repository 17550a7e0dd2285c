#include "cli/tail_command.h"

#include <unistd.h>

#include <random>

#include "base/text.h"
#include "cli/environment.h"
#include "config/start_point.h"
#include "mysql/connection.h"
#include "mysql/failure.h"
#include "pipeline/connector.h"
#include "sink/line_sink.h"

namespace binwake::cli {
namespace {

// `*` stands for any text, and all else for itself.
Pattern wildcard_pattern(std::string_view name) {
  std::string expression;
  for (const char c : name) {
    const bool is_plain = is_letter(c) || is_digit(c) || (c & 0x80) != 0;
    expression += c == '*' ? "." : (is_plain ? "" : "\\");
    expression += c;
  }
  return Pattern(expression, false);
}

Selection select_tables(const std::vector<std::string>& names, const std::string& database) {
  Selection selection;
  selection.system_databases = is_system_database(database);
  if (names.empty() && !database.empty()) {
    selection.databases.include = {Pattern::literal(database, false)};
  }
  for (const std::string& name : names) {
    const size_t dot = name.find('.');
    if (dot == std::string::npos && database.empty()) {
      throw UsageError("--table {0} names no database. Write --table DATABASE.{0}", name);
    }
    selection.tables.include.push_back(
        wildcard_pattern(dot == std::string::npos ? fmt::format("{}.{}", database, name) : name));
    selection.system_databases |=
        dot != std::string::npos && is_system_database(name.substr(0, dot));
  }
  return selection;
}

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
