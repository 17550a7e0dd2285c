#include "runtime/setup/load_config.h"

#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/key_table.h"
#include "config/connect/sections.h"
#include "config/native/pipeline.h"
#include "encode/transforms/catalog.h"

namespace binwake::setup {
namespace {

using namespace config;

// A request's merged settings, and their reader.
struct Input {
  explicit Input(const ConfigRequest& request)
      : settings(load_settings(request.paths, request.overrides, diagnostics)) {}

  Diagnostics diagnostics;
  Settings settings;
  Reader reader{settings, diagnostics};
};

std::optional<kafka::StateTopicOptions> read_usable_history(const Settings& settings, Log& log) {
  Diagnostics diagnostics;
  Reader reader(settings, diagnostics);
  std::optional<kafka::StateTopicOptions> topic = read_history_topic(reader);
  for (const std::string& error : diagnostics.errors) {
    log.warn("{}", error);
  }
  const bool is_usable =
      topic && diagnostics.errors.empty() && !topic->writer["bootstrap.servers"].empty();
  return is_usable ? topic : std::nullopt;
}

StateConfig state_config_of(const ConnectorConfig& whole) {
  StateConfig stored{.name = whole.pipeline.name,
                     .topic_prefix = whole.pipeline.format.topic_prefix,
                     .source = whole.pipeline.source};
  if (whole.kafka) {
    stored.topics = whole.kafka->state;
    stored.workers = whole.kafka->workers;
  }
  return stored;
}

TopicSourceConfig topic_source_of(const ConnectorConfig& whole) {
  if (!whole.kafka) {
    throw UsageError("the pipeline has no topics to read. Give it to: kafka://HOST:PORT");
  }
  const PipelineSpec& spec = whole.pipeline;
  return {.name = spec.name,
          .format = spec.format,
          .selection = spec.source.selection,
          .state = whole.kafka->state,
          .consumer = whole.consumer,
          .is_exactly_once = spec.transaction_timeout.has_value(),
          .removed_rows = spec.removed_rows,
          .key = spec.encoding.key,
          .value = spec.encoding.value};
}

}  // namespace

http::Options read_listen_address(const std::string& address, const native::Pipeline& pipeline,
                                  Log& log) {
  if (to_lower(address).starts_with("https:")) {
    throw UsageError("a pipeline has no settings for a certificate. Give --listen HOST:PORT");
  }
  const Settings none;
  Diagnostics diagnostics;
  Reader reader(none, diagnostics);
  http::Options options = read_listener_settings(reader, address);
  diagnostics.report(log);
  options.access.is_open = pipeline.listens_without_login;
  return options;
}

ConnectorConfig read_checked_config(Reader& reader, bool to_stdout) {
  ConnectorConfig connector = read_connector_config(reader, to_stdout);
  const transforms::Findings findings =
      transforms::make_chain(connector.pipeline.encoding, connector.pipeline.format.types.release)
          .findings;
  for (const auto& [key, problem] : findings.errors) {
    reader.error(key, problem);
  }
  for (const auto& [key, problem] : findings.warnings) {
    reader.warn(key, problem);
  }
  for (const std::string& key : findings.known_settings) {
    reader.mark_read(key);
  }
  return connector;
}

DoctorConfig doctor_config_of(StateConfig stored, const ConnectorConfig& whole) {
  const PipelineSpec& spec = whole.pipeline;
  stored.source.replica_id = spec.source.replica_id;
  stored.source.start = spec.source.start;
  stored.source.snapshot = spec.source.snapshot;
  stored.source.cascades = spec.source.cascades;
  const KafkaSettings kafka = whole.kafka.value_or(KafkaSettings());
  return {.stored = std::move(stored),
          .format = spec.format,
          .encoding = spec.encoding,
          .removed_rows = spec.removed_rows,
          .has_truncate_setting = spec.has_truncate_setting,
          .producer = kafka.sink.client,
          .reader = kafka.reader,
          .creation = kafka.sink.creation};
}

ConnectorConfig load_connector_config(const ConfigRequest& request, Log& log) {
  if (request.pipeline) {
    return request.pipeline->stream_config();
  }
  Input input(request);
  refuse_masked_salts(input.settings, input.diagnostics);
  ConnectorConfig connector = read_checked_config(input.reader, request.to_stdout);
  if (request.needs_consumer) {
    connector.consumer = read_consumer(input.reader);
  }
  if (request.listen) {
    connector.http = read_listener_settings(input.reader, *request.listen);
  }
  const std::vector<std::string> ignored_keys =
      check_unread_keys(input.settings, input.reader, request.strict);

  input.diagnostics.report(log);
  if (const auto servers = input.settings.find("bootstrap.servers");
      servers != input.settings.end() && !servers->second.written_as.empty()) {
    log.info("the worker's settings come from variables, such as {}", servers->second.written_as);
  }
  if (!ignored_keys.empty()) {
    log.info("these settings have no meaning here: {}", join(ignored_keys, ", "));
  }
  return connector;
}

StateConfig load_state_config(const ConfigRequest& request, Log& log) {
  if (request.pipeline) {
    return state_config_of(request.pipeline->stream_config());
  }
  Input input(request);
  StateConfig stored = read_state_config(input.reader, request.to_stdout);
  input.diagnostics.report(log);
  return stored;
}

TopicSourceConfig load_topic_source_config(const ConfigRequest& request, Log& log) {
  if (request.pipeline) {
    return topic_source_of(request.pipeline->stream_config());
  }
  Input input(request);
  TopicSourceConfig source = read_topic_source_config(input.reader);
  // Nothing connects to the source, so its address and login are optional.
  input.settings.try_emplace("database.hostname", Setting{"unused"});
  input.settings.try_emplace("database.user", Setting{"unused"});
  source.selection = read_server_and_filters(input.reader).selection;
  input.diagnostics.report(log);
  return source;
}

WorkerConfig load_worker_config(const ConfigRequest& request, Log& log) {
  Input input(request);
  if (input.settings.contains("connector.class") || input.settings.contains("topic.prefix")) {
    throw UsageError(
        "serve takes a worker's file, and this is a connector's. Send it to POST /connectors, or "
        "use binwake run");
  }
  WorkerConfig worker = read_worker_config(input.reader);
  check_unread_keys(input.settings, input.reader, request.strict);
  input.diagnostics.report(log);
  worker.shared = input.settings;
  return worker;
}

DoctorConfig load_doctor_config(const ConfigRequest& request, Log& log) {
  if (request.pipeline) {
    const ConnectorConfig whole = request.pipeline->stream_config();
    return doctor_config_of(state_config_of(whole), whole);
  }
  StateConfig stored = load_state_config(request, log);
  Input input(request);
  refuse_masked_salts(input.settings, input.diagnostics);
  DoctorConfig doctor =
      doctor_config_of(std::move(stored), read_checked_config(input.reader, request.to_stdout));
  check_unread_keys(input.settings, input.reader, false);
  doctor.refusals = input.diagnostics.errors;
  return doctor;
}

StateConfig load_cluster_config(const ConfigRequest& request, const std::string& name,
                                const std::map<std::string, std::string>& cluster, Log& log) {
  Settings settings;
  for (const auto& [key, value] : cluster) {
    settings[key] = {value, "Kafka Connect"};
  }
  Diagnostics diagnostics;
  const Settings own = rename_legacy_keys(settings, diagnostics);
  settings = load_settings(request.paths, request.overrides, diagnostics, own);
  // The name and the prefix form the offset's key, so they must be the cluster's.
  settings["name"] = {name, "Kafka Connect"};
  if (const auto prefix = own.find("topic.prefix"); prefix != own.end()) {
    settings[prefix->first] = prefix->second;
  }
  Reader reader(settings, diagnostics);
  StateConfig stored = read_connector_identity(reader);
  diagnostics.report(log);
  stored.topics = StateTopics{.history = read_usable_history(settings, log)};
  return stored;
}

std::string load_connector_name(const ConfigRequest& request, Log& log) {
  if (request.pipeline) {
    return request.pipeline->name;
  }
  Input input(request);
  std::string name = input.reader.text("name", "");
  input.diagnostics.warnings.clear();
  input.diagnostics.report(log);
  return name;
}

}  // namespace binwake::setup
