#include <algorithm>

#include "app/cli/target.h"
#include "commands/apply/from_kafka.h"
#include "config/connect/config_files.h"
#include "config/connect/sections.h"
#include "encode/avro/registry.h"
#include "runtime/monitor/monitor_server.h"
#include "runtime/operations/replica_run.h"
#include "runtime/operations/stores.h"
#include "runtime/pipeline/column_rules.h"
#include "runtime/setup/load_config.h"
#include "state/stored_state.h"

namespace binwake::cli {
namespace {

struct ApplyArguments {
  config::ConfigRequest config;
  std::optional<size_t> writers;
  bool accepts_gap = false;
  bool is_strict = false;
};

// The listener's logins and certificates may stand in a connector's files.
http::Options read_listen_option(const TopicReplica& named, const std::string& address, Log& log) {
  const config::ConfigRequest& stream = named.stream;
  if (stream.pipeline) {
    return setup::read_listen_address(address, named.options, log);
  }
  config::Diagnostics diagnostics;
  const config::Settings settings =
      config::load_settings(stream.paths, stream.overrides, diagnostics);
  diagnostics.warnings.clear();  // the config's own reader has given them
  config::Reader reader(settings, diagnostics);
  http::Options options = config::read_listener_settings(reader, address);
  diagnostics.report(log);
  options.access.is_open |= named.options.listens_without_login;
  return options;
}

// What a pipeline blanks in its topics is blank on the replica too.
void inherit_blanks(const config::native::Capture& stream, replica::Spec& spec) {
  // A blank wins over a hash, so it stands first.
  std::ranges::copy_if(stream.masks, std::inserter(spec.masks, spec.masks.begin()),
                       [](const ColumnRule& rule) { return !rule.hashes(); });
  std::ranges::copy(stream.unmasked, std::back_inserter(spec.unmasked_columns));
  std::ranges::copy(stream.pending, std::back_inserter(spec.pending_rules));
}

void follow_stream(const config::TopicSourceConfig& config, TopicReplica& named) {
  replica::Spec& spec = named.spec;
  if (named.stream.pipeline) {
    inherit_blanks(named.stream.pipeline->capture, spec);
  }
  spec.only_tables = spec.selection.tables;
  spec.selection = pipeline::with_column_rules(config.selection, config.format);
  // A pipeline's history may name hashes that no flag repeats.
  if (!spec.selection.lineage && (named.stream.pipeline || !spec.skipped_columns.empty() ||
                                  !spec.masks.empty() || !spec.only_tables.exclude.empty())) {
    spec.selection.lineage = std::make_shared<Lineage>();
  }
}

void apply_from_topics(const ApplyArguments& arguments, Log& log, const std::stop_token& stop) {
  TopicReplica named = TopicReplica::read(arguments.config, log);
  if (named.options.logs_json) {
    log.use_json();
  }
  const config::TopicSourceConfig config = setup::load_topic_source_config(named.stream, log);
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
                                  .until_caught_up = named.options.until_caught_up,
                                  .accepts_gap = arguments.accepts_gap};
  topic_source.writers = arguments.writers.value_or(topic_source.writers);
  named.spec.is_strict = arguments.is_strict;
  follow_stream(config, named);
  const std::unique_ptr<replica::Target> target = named.open_target(stop);
  std::optional<monitor::MonitorServer> server;
  if (const std::optional<std::string>& listen = named.options.listen) {
    server.emplace(read_listen_option(named, *listen, log), named.spec.name, *topic_source.metrics,
                   log);
  }
  operations::supervise_replica(apply::apply_from_kafka(topic_source, *target, log, stop),
                                named.spec, *topic_source.metrics, log, stop);
}

[[noreturn]] void ask_for_replica() {
  throw UsageError(
      "apply needs a replica to write to. Give --to mysql://USER@HOST. To write to Kafka, use "
      "binwake run");
}

void apply_command(const ApplyArguments& arguments, Log& log, const std::stop_token& stop) {
  if (TopicReplica::is_named_by(arguments.config)) {
    apply_from_topics(arguments, log, stop);
    return;
  }
  config::ConfigRequest request = arguments.config;
  if (!setup::names_pipeline(request)) {
    ask_for_replica();
  }
  if (arguments.writers || arguments.accepts_gap || !request.overrides.empty()) {
    throw UsageError(
        "--writers, --accept-gap and --set are for a replica that reads Kafka's topics, not for a "
        "URL of MySQL");
  }
  log.set_front_end(FrontEnd::kApply);
  config::native::Pipeline pipeline = setup::load_pipeline(request, log, false);
  if (pipeline.destination != config::native::Destination::kReplica) {
    ask_for_replica();
  }
  if (pipeline.logs_json) {
    log.use_json();
  }
  std::string state_folder;
  adopt_pipeline(std::move(pipeline), request, state_folder, log, stop);
  keep_replica(request, false, log, stop);
}

std::set<std::string> replica_option_names() {
  std::set<std::string> names;
  for (const config::native::Option& option : setup::pipeline_options()) {
    if (option.applies_to(config::native::Destination::kReplica) && option.name != "state-dir") {
      names.insert(option.name);
    }
  }
  return names;
}

}  // namespace

void add_apply_command(CLI::App& app, Command& chosen) {
  constexpr size_t kWritersMax = 64;
  CLI::App& apply = *app.add_subcommand(
      "apply", "Keep a MySQL replica, straight from a server or from Kafka's topics");
  auto& arguments = bind_command(apply, chosen, apply_command, OnStop::kEnd);
  apply
      .add_option("SOURCE", arguments.config.paths,
                  "mysql://user@host:port[/database], or a pipeline file, or a Debezium "
                  "connector's files")
      ->required()
      ->type_name("");
  add_pipeline_flags(apply, arguments.config, InHelp::kListed, replica_option_names());
  apply.get_option("--to")->description(
      "The replica: mysql://user@host:port. With a /database, the tables go there");
  apply.get_option("--name")->description(
      "Names the saved position (default: direct[:DATABASE], or the name of what writes the "
      "topics)");
  apply.get_option("--until-caught-up")
      ->description("Exit once the replica has what the server or the topics had at the start");
  apply
      .add_option_function<size_t>(
          "--writers", [&arguments](size_t count) { arguments.writers = count; },
          "From Kafka: how many topics are applied at once (default: 4)")
      ->check(CLI::Range(size_t{1}, kWritersMax).description(""))
      ->type_name("N");
  apply.add_flag(
      "--accept-gap", arguments.accepts_gap,
      "From Kafka: continue without the records that Kafka deleted before they were read");
  apply.add_flag("--strict", arguments.is_strict,
                 "From Kafka: refuse topics that leave out TRUNCATE");
  add_list(apply, "--set", arguments.config.overrides, "KEY=VALUE",
           "From Kafka: override a setting of a Debezium connector");
  add_pipeline_flags(apply, arguments.config, InHelp::kHidden);
  apply.footer(
      "Columns are matched by name. The position is stored on the replica, with the rows.\n"
      "If SOURCE is a pipeline or a connector that writes to Kafka, apply reads its topics.\n\n"
      "Examples:\n"
      "  binwake apply mysql://cdc@db1/shop --to mysql://writer@db2 --mask shop.customers.email\n"
      "  binwake apply replica.yaml\n"
      "  binwake apply shop.yaml --to mysql://writer@db2\n"
      "  binwake apply worker.properties connector.json --to mysql://writer@db2 --allow-drop");
}

}  // namespace binwake::cli
