#include "config/connect/partial_configs.h"

#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/converter_settings.h"
#include "config/connect/format_settings.h"
#include "config/connect/source_settings.h"
#include "config/connect/unread_keys.h"
#include "config/redaction.h"

namespace binwake::config {
namespace {

StateConfig read_connector(Reader& reader) {
  return {
      .name = reader.required("name", "the connector's name, which keys its offset"),
      .topic_prefix =
          reader.required("topic.prefix", "the prefix that keys the connector's offset"),
      .description = read_description_style(reader),
      .source = read_server_and_filters(reader),
  };
}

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

void refuse_custom_formats(Reader& reader) {
  for (const char* key : {"transforms", "post.processors"}) {
    if (reader.text(key)) {
      reader.error(key, "changes the events, and apply reads only Debezium's own");
    }
  }
  const std::string naming = "topic.naming.strategy";
  const std::optional<std::string> strategy = reader.text(naming);
  if (strategy && !strategy->ends_with(".DefaultTopicNamingStrategy") &&
      !strategy->ends_with(".SchemaTopicNamingStrategy") &&
      !strategy->ends_with(".DefaultUnicodeTopicNamingStrategy")) {
    reader.error(naming, "changes the topics' names, and apply finds only the default ones");
  }
}

std::shared_ptr<avro::Registry> read_registry(Reader& reader) {
  const ConverterSettings value = read_converter(reader, "value.converter");
  if (value.kind != ConverterSettings::Kind::kJson && !value.registry) {
    reader.error("value.converter", "writes neither JSON nor Avro, which apply reads");
  }
  return value.registry;
}

}  // namespace

StateConfig read_state_config(Reader& reader, bool to_stdout) {
  StateConfig config = read_connector(reader);
  config.topics = read_state_topics(reader, to_stdout);
  if (config.topics) {
    config.workers = read_worker_options(reader);
  }
  return config;
}

DoctorConfig read_doctor_config(Reader& reader, StateConfig stored, bool to_stdout) {
  DoctorConfig config{std::move(stored)};
  const ConnectorConfig whole = read_connector_config(reader, to_stdout);
  SourceOptions& source = config.stored.source;
  source.replica_id = whole.pipeline.source.replica_id;
  source.start = whole.pipeline.source.start;
  source.snapshot = whole.pipeline.source.snapshot;
  config.format = whole.pipeline.format;
  config.transform_chain = whole.pipeline.transform_chain;
  if (whole.kafka) {
    config.producer = whole.kafka->sink.client;
  }
  return config;
}

StateConfig load_state_config(const ConfigRequest& request, Log& log) {
  Diagnostics diagnostics;
  const Settings settings = load_settings(request.paths, request.overrides, diagnostics);
  Reader reader(settings, diagnostics);
  StateConfig config = read_state_config(reader, request.to_stdout);
  diagnostics.report(log);
  return config;
}

DoctorConfig load_doctor_config(const ConfigRequest& request, Log& log) {
  StateConfig stored = load_state_config(request, log);
  Diagnostics diagnostics;
  const Settings settings = load_settings(request.paths, request.overrides, diagnostics);
  refuse_masked_salts(settings, diagnostics);
  Reader reader(settings, diagnostics);
  DoctorConfig config = read_doctor_config(reader, std::move(stored), request.to_stdout);
  check_unread_keys(settings, reader, false);
  config.refusals = std::move(diagnostics.errors);
  return config;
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
  StateConfig config = read_connector(reader);
  diagnostics.report(log);
  config.topics = StateTopics{.history = read_usable_history(settings, log)};
  return config;
}

std::string read_connector_name(const ConfigRequest& request, Log& log) {
  Diagnostics diagnostics;
  const Settings settings = load_settings(request.paths, request.overrides, diagnostics);
  std::string name = Reader(settings, diagnostics).text("name").value_or("");
  diagnostics.warnings.clear();
  diagnostics.report(log);
  return name;
}

TopicSourceConfig load_topic_source_config(const ConfigRequest& request, Log& log) {
  Diagnostics diagnostics;
  const Settings settings = load_settings(request.paths, request.overrides, diagnostics);
  Reader reader(settings, diagnostics);
  reader.required("bootstrap.servers", "Kafka's address. Pass the worker's properties file too");
  reader.required("schema.history.internal.kafka.topic", "the topic that holds the DDL");
  TopicSourceConfig config{
      .name = reader.required("name", "the connector's name, which keys its offset"),
      .format = read_format_settings(reader),
      .state = read_state_topics(reader, false).value_or(StateTopics()),
      .consumer = read_consumer(reader),
      .is_exactly_once =
          to_lower(reader.text("exactly.once.source.support").value_or("")) == "enabled",
      .registry = read_registry(reader),
  };
  if (!config.state.offsets) {
    reader.required("offset.storage.topic",
                    "the topic with the connector's offset, which shows when DDL may be applied");
  }
  refuse_custom_formats(reader);

  // Nothing connects to the source, so its address and login are optional.
  Settings scope = settings;
  scope.try_emplace("database.hostname", Setting{"unused"});
  scope.try_emplace("database.user", Setting{"unused"});
  Reader scope_reader(scope, diagnostics);
  config.selection = read_server_and_filters(scope_reader).selection;
  diagnostics.report(log);
  return config;
}

}  // namespace binwake::config
