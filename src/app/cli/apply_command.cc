#include <algorithm>

#include "app/cli/target.h"
#include "base/text.h"
#include "commands/apply/from_kafka.h"
#include "config/connect/config_files.h"
#include "config/connect/sections.h"
#include "config/connector_config.h"
#include "config/native/capture.h"
#include "config/native/pipeline.h"
#include "config/redaction.h"
#include "encode/avro/registry.h"
#include "engine/supervisor.h"
#include "runtime/monitor/backlog_monitor.h"
#include "runtime/monitor/monitor_server.h"
#include "runtime/operations/options.h"
#include "runtime/operations/stores.h"
#include "runtime/pipeline/column_rules.h"
#include "runtime/pipeline/connector.h"
#include "runtime/setup/load_config.h"
#include "state/stored_state.h"

namespace binwake::cli {
namespace {

struct ApplyArguments {
  // Its paths may be one URL instead.
  config::ConfigRequest config;
  TargetArguments target;
  std::vector<std::string> tables;
  std::string ddl = "apply";
  std::vector<std::string> skipped_ddl;
  std::optional<size_t> writers;
  bool allows_drop = false;
  bool accepts_gap = false;
  bool is_strict = false;
  bool until_caught_up = false;
};

// All but the selection and the default name.
replica::Spec read_replica_spec(const ApplyArguments& arguments) {
  replica::Spec options = arguments.target.read_spec();
  options.allows_drop = arguments.allows_drop;
  options.is_strict = arguments.is_strict;
  if (arguments.ddl != "apply") {
    options.ddl = arguments.ddl == "skip" ? replica::DdlPolicy::kSkip : replica::DdlPolicy::kStop;
  }
  for (const std::string& place : arguments.skipped_ddl) {
    const size_t colon = place.rfind(':');
    if (colon == std::string::npos || !parse_number<uint64_t>(place.substr(colon + 1))) {
      throw UsageError("--skip-ddl {} is not of the form FILE:POS, as apply names a statement",
                       config::without_secrets(place));
    }
    options.skipped_ddl.insert(place);
  }
  return options;
}

// The listener's logins and certificates may stand in a connector's files.
http::Options read_listen_option(const config::ConfigRequest& request, bool has_files, Log& log) {
  config::Diagnostics diagnostics;
  config::Settings settings;
  if (has_files) {
    settings = config::load_settings(request.paths, request.overrides, diagnostics);
    diagnostics.warnings.clear();  // the config's own reader has given them
  } else if (to_lower(*request.listen).starts_with("https:")) {
    throw UsageError("apply from a URL has no settings for a certificate. Give --listen HOST:PORT");
  }
  config::Reader reader(settings, diagnostics);
  http::Options options = config::read_listener_settings(reader, *request.listen);
  diagnostics.report(log);
  return options;
}

// As in Naming, letter case counts in the table's name, but not in the column's.
Pattern pattern_of(const Naming::ColumnRule& rule) {
  return Pattern(Pattern::literal(rule.table.to_string() + '.', false).expression() + "(?i)" +
                     Pattern::literal(rule.column, true).expression(),
                 false);
}

// Lets --skip-column follow its columns through DDL.
void add_lineage(replica::Spec& options) {
  if (!options.selection.lineage &&
      std::ranges::any_of(options.naming.columns, [](const auto& rule) { return !rule.target; })) {
    options.selection.lineage = std::make_shared<Lineage>();
  }
}

// After the first start, an outage is waited out.
void supervise(const apply::Attempt& attempt, const replica::Spec& options,
               ConnectorMetrics& metrics, Log& log, const std::stop_token& stop) {
  const engine::RestartPolicy policy{.next_step = "Going on from the stored position",
                                     .pause = Millis(1000),
                                     .pause_max = Millis(1000),
                                     .warning_period = Millis(10'000)};
  Clock clock;
  engine::Supervisor supervisor(policy, metrics, clock, log, stop);
  try {
    supervisor.run([&](auto /*failure*/) {
      // A link that a failed attempt has rolled back would otherwise count as stored.
      if (options.selection.lineage) {
        *options.selection.lineage = Lineage();
      }
      attempt([&] { supervisor.mark_started(); });
    });
  } catch (const Error& error) {
    // The position is committed with the rows, so an outage during a stop loses nothing.
    if (!stop.stop_requested() || error.recovery() != Recovery::kReconnect) {
      throw;
    }
  }
}

void apply_from_url(const ApplyArguments& arguments, replica::Spec options, Log& log,
                    const std::stop_token& stop) {
  log.set_front_end(FrontEnd::kApply);
  if (arguments.config.paths.size() > 1) {
    throw UsageError("give either one URL or a connector's config files; the target follows --to");
  }
  if (arguments.writers || arguments.accepts_gap || !arguments.config.overrides.empty()) {
    throw UsageError(
        "--writers, --accept-gap and --set are for a connector's topics, not for a URL");
  }
  const MySqlUrl url = resolve_url(arguments.config.paths[0], arguments.target.option_file);
  options.name = arguments.target.name_for(url);
  options.selection = config::native::select_tables(arguments.tables, url.database);
  add_lineage(options);
  SourceOptions source{.replica_id = config::native::random_replica_id(),
                       .selection = options.selection,
                       .until_caught_up = arguments.until_caught_up,
                       .only_captured_table_ddl = true,
                       .spill_folder = operations::spill_folder()};
  source.selection.databases.exclude.push_back(Pattern::literal(options.state_database, false));
  for (const Naming::ColumnRule& rule : options.naming.columns) {
    (rule.target ? source.selection.uninheriting_columns : source.selection.columns.exclude)
        .push_back(pattern_of(rule));
  }
  source.snapshot.backfills_new_tables = true;
  source.snapshot.needs_exact_passes = true;
  source.endpoint = with_password(url, stop);
  options.skip_command = arguments.target.skip_command(arguments.config.paths, options.name);
  const auto target = open_target(arguments.target, options, stop);
  std::optional<monitor::MonitorServer> server;
  std::optional<monitor::BacklogMonitor> watch;
  if (arguments.config.listen) {
    server.emplace(read_listen_option(arguments.config, false, log), options.name, *source.metrics,
                   log);
    watch.emplace(source, source.metrics, nullptr, log);
  }
  PipelineSpec spec{.name = options.name, .source = source};
  // The destination reports a column that no table has, as the risk unknown-columns.
  spec.format.pending_rules = {Pattern("(?s).*")};
  const auto attempt = [&](const std::function<void()>& on_start) {
    Clock clock;
    const auto destination = target->open_destination(source, clock, log, stop);
    pipeline::run_pipeline(spec, *destination, on_start, clock, log, stop);
    if (!stop.stop_requested()) {
      log.info("caught up, after {}", counted(destination->records_made(), "change"));
    }
  };
  supervise(attempt, options, *source.metrics, log, stop);
}

void apply_from_topics(const ApplyArguments& arguments, replica::Spec options, Log& log,
                       const std::stop_token& stop) {
  const config::TopicSourceConfig config = setup::load_topic_source_config(arguments.config, log);
  const auto read_offset = [&]() -> std::optional<Offset> {
    // Opened anew, since the topic may have been created meanwhile.
    const operations::Stores stores =
        operations::open_topics({config.state.offsets, config.state.own_offsets}, false, log, stop);
    const auto text =
        stores.offsets->load_offset(state::offset_key(config.name, config.format.topic_prefix));
    return text ? std::optional(state::read_offset(*text)) : std::nullopt;
  };
  apply::TopicSource topic_source{.format = config.format,
                                  .consumer = config.consumer,
                                  .history = *config.state.history,
                                  .is_exactly_once = config.is_exactly_once,
                                  .has_truncate_setting = config.has_truncate_setting,
                                  .keeps_removed_rows = config.removed_rows == RemovedRows::kKeep,
                                  .registry = avro::open_registry(config.value),
                                  .key_registry = avro::open_registry(config.key),
                                  .read_offset = read_offset,
                                  .until_caught_up = arguments.until_caught_up,
                                  .accepts_gap = arguments.accepts_gap};
  topic_source.writers = arguments.writers.value_or(topic_source.writers);
  options.name = options.name.empty() ? config.name : options.name;
  options.selection = pipeline::with_column_rules(config.selection, config.format);
  add_lineage(options);
  options.only_tables = config::native::select_tables(arguments.tables, "").tables;
  options.skip_command = arguments.target.skip_command(arguments.config.paths, options.name);
  const auto target = open_target(arguments.target, options, stop);
  std::optional<monitor::MonitorServer> server;
  if (arguments.config.listen) {
    server.emplace(read_listen_option(arguments.config, true, log), options.name,
                   *topic_source.metrics, log);
  }
  supervise(apply::apply_from_kafka(topic_source, *target, log, stop), options,
            *topic_source.metrics, log, stop);
}

void apply_command(const ApplyArguments& arguments, Log& log, const std::stop_token& stop) {
  const bool has_url = std::ranges::any_of(arguments.config.paths, config::is_url);
  (has_url ? apply_from_url : apply_from_topics)(arguments, read_replica_spec(arguments), log,
                                                 stop);
}

}  // namespace

void add_apply_command(CLI::App& app, Command& chosen) {
  constexpr size_t kWritersMax = 64;
  CLI::App& apply = *app.add_subcommand(
      "apply", "Keep a MySQL replica, from a connector's topics or straight from a server");
  auto& arguments = bind_command(apply, chosen, apply_command, OnStop::kEnd);
  apply
      .add_option("SOURCE", arguments.config.paths,
                  "The connector's config files, or mysql://user:password@host:port[/database]")
      ->required()
      ->type_name("");
  apply
      .add_option("--to", arguments.target.url, "The target. With a /database, the tables go there")
      ->required()
      ->type_name("URL");
  apply.add_flag("--until-caught-up", arguments.until_caught_up,
                 "End at what the topics or the server had at the start");
  add_tables(apply, arguments.tables);
  add_naming(apply, arguments.target);
  apply.add_option("--ddl", arguments.ddl, "What to do at the source's DDL (default: apply)")
      ->check(CLI::IsMember({"apply", "skip", "stop"}).description(""))
      ->type_name("apply|skip|stop");
  add_list(apply, "--skip-ddl", arguments.skipped_ddl, "FILE:POS",
           "Pass over the DDL at this place");
  apply.add_flag("--allow-drop", arguments.allows_drop,
                 "Drop the tables and databases that the source drops");
  add_overrides(apply, arguments.target);
  apply.add_flag("--strict", arguments.is_strict,
                 "From Kafka: refuse a connector that leaves out TRUNCATE");
  apply
      .add_option("--name", arguments.target.name,
                  "Keys the position (default: the connector's name, or direct[:DATABASE])")
      ->type_name("NAME");
  apply
      .add_option("--state-database", arguments.target.state_database,
                  "Where the target keeps the position (default: binwake)")
      ->type_name("DB");
  apply
      .add_option_function<size_t>(
          "--writers", [&arguments](size_t count) { arguments.writers = count; },
          "From Kafka: how many topics are applied at once (default: 4)")
      ->check(CLI::Range(size_t{1}, kWritersMax).description(""))
      ->type_name("N");
  apply.add_flag("--accept-gap", arguments.accepts_gap,
                 "From Kafka: go on without the records that it has removed unread");
  add_list(apply, "--set", arguments.config.overrides, "KEY=VALUE",
           "From Kafka: override a setting");
  add_optional(apply, "--listen", arguments.config.listen, "[HOST:]PORT",
               "Serve /metrics, /health/live and /health/ready there");
  add_target_options(apply, arguments.target);
  apply.footer(
      "Columns are matched by name. The position is stored on the target, with the rows.\n\n"
      "Examples:\n"
      "  binwake apply mysql://cdc@db1/shop --to mysql://writer@db2\n"
      "  binwake apply worker.properties connector.json --to mysql://writer@db2 --allow-drop");
}

}  // namespace binwake::cli
