#include "config/native/stream_settings.h"

#include "base/binary_text.h"
#include "base/text.h"
#include "base/url.h"
#include "config/key_store.h"
#include "config/native/kafka_url.h"

namespace binwake::config::native {
namespace {

FromSnapshot read_start(OptionReader& reader) {
  const std::string word = reader.choice("snapshot");
  const bool rebuilds = word == "rebuild-history";
  return {.with_rows = word != "never" && !rebuilds,
          .when_log_is_gone = word == "when-needed",
          .rebuilds_history = rebuilds,
          .needs_offset = rebuilds};
}

SourceOptions read_source_options(OptionReader& reader) {
  const FromSnapshot start = read_start(reader);
  SourceOptions source{.start = start};
  source.snapshot.locking = Locking::kNone;
  source.snapshot.backfills_new_tables = start.with_rows;
  source.snapshot.threads = static_cast<size_t>(reader.number("snapshot-threads").value_or(1));
  source.snapshot.rows_per_second =
      static_cast<uint64_t>(reader.number("snapshot-rate").value_or(0));
  source.cascades.mode = reader.choice("cascades") == "publish" ? CascadeOptions::Mode::kPublish
                                                                : CascadeOptions::Mode::kIgnore;
  source.trusts_printed_labels = reader.choice("enum-labels") == "printed";
  return source;
}

FormatOptions read_format(OptionReader& reader, const Pipeline& pipeline) {
  FormatOptions format{.topic_prefix = pipeline.name,
                       .topic_naming = TopicNaming::kEscaped,
                       .key = {.with_schema = false},
                       .value = {.with_schema = false},
                       .has_value_schema = false,
                       .skipped_operations = "",
                       .context_headers = false,
                       .schema_changes = false};
  format.types.readable = true;
  pipeline.capture.add_to_events(format);
  reader.each("republish-table", [&](const Value& value) {
    format.republished_tables.push_back(table_pattern(value.text, pipeline.source.database));
  });
  return format;
}

RegistryOptions read_registry(OptionReader& reader, const Environment& environment) {
  RegistryOptions registry;
  reader.each("avro", [&](const Value& value) {
    std::string url = value.text;
    const std::string login = take_login(url);
    if (!HttpUrl::parse(url) || url.find_first_of("?#") != std::string::npos ||
        login.find('/') != std::string::npos) {
      throw UsageError("has to be the schema registry's URL, such as http://HOST:8081");
    }
    registry.urls = {url.erase(url.find_last_not_of('/') + 1)};
    registry.login = percent_decoded(login);
    if (!login.empty() && login.find(':') == std::string::npos) {
      const std::string password = environment.implied_secret("SCHEMA_REGISTRY_PASSWORD");
      if (password.empty()) {
        throw UsageError("has a user but no password. Put it in {}",
                         environment.place_for("SCHEMA_REGISTRY_PASSWORD"));
      }
      registry.login += ':' + password;
    }
  });
  reader.each("avro-ssl-ca", [&](const Value& value) {
    const std::string path = value.path_of(value.text);
    environment.check_path(path);
    registry.authorities = open_key_store(path, {}, registry.files);
  });
  return registry;
}

void read_converters(OptionReader& reader, const Environment& environment, PipelineSpec& spec) {
  ConverterSpec converter{.style = spec.format.value};
  converter.avro.registry = read_registry(reader, environment);
  if (reader.find("avro") != nullptr) {
    converter.kind = ConverterSpec::Kind::kAvro;
    spec.format.has_value_schema = true;
    spec.format.schema_names = spec.format.types.field_names = NameMode::kAvro;
  }
  spec.encoding.key = spec.encoding.value = converter;
  spec.encoding.key.avro.is_key = true;
}

StateTopics state_topics_of(const std::string& name, const kafka::ClientSettings& client,
                            int replicas) {
  const auto topic = [&](std::string_view kind, std::map<std::string, std::string> settings) {
    return kafka::StateTopicOptions{.name = fmt::format("binwake-{}-{}", name, kind),
                                    .spec = {1, replicas, std::move(settings)},
                                    .replicas_setting = "--replication-factor",
                                    .writer = client,
                                    .reader = client};
  };
  return {.offsets = topic("offsets", {{"cleanup.policy", "compact"}}),
          .history = topic("history", {{"cleanup.policy", "delete"},
                                       {"retention.ms", std::to_string(INT64_MAX)},
                                       {"retention.bytes", "-1"}})};
}

void use_transactions(KafkaSettings& kafka, PipelineSpec& spec) {
  constexpr Millis kTimeout{60'000};
  kafka::ClientSettings& client = kafka.sink.client;
  client["transactional.id"] = fmt::format("binwake-{}-0", spec.name);
  client["transaction.timeout.ms"] = client["message.timeout.ms"] =
      std::to_string(kTimeout.count());
  // A failure aborts the whole transaction, so no gap can be committed.
  client["enable.gapless.guarantee"] = "false";
  kafka.sink.transactions = {kTimeout, kafka.state.offsets->name};
  spec.transaction_timeout = kTimeout;
}

KafkaSettings read_kafka(OptionReader& reader, const Environment& environment, PipelineSpec& spec) {
  kafka::ClientSettings client;
  reader.each("to", [&](const Value& url) {
    client = is_kafka_url(url.text) ? read_kafka_url(url, environment) : client;
  });
  kafka::TopicSpec topics{
      static_cast<int>(reader.number("partitions").value_or(kafka::kBrokerDefault)),
      static_cast<int>(reader.number("replication-factor").value_or(kafka::kSafeReplicas))};
  KafkaSettings kafka{.sink = {.client = client},
                      .state = state_topics_of(spec.name, client, topics.replicas),
                      .reader = client,
                      .workers = {.link = client}};
  kafka.sink.client["compression.type"] = reader.choice("compression");
  if (const std::optional<int64_t> bytes = reader.number("max-record-bytes")) {
    kafka.sink.client["message.max.bytes"] = topics.settings["max.message.bytes"] =
        std::to_string(*bytes);
  }
  kafka.sink.creation.groups = {{{}, topics}};
  kafka.sink.creation.compacts_keyed_tables = true;
  if (const std::string word = reader.choice("on-kafka-loss"); word != "fail") {
    kafka.on_loss = word == "recover" ? LossMode::kRecover : LossMode::kIgnore;
  }
  if (reader.flag("exactly-once")) {
    use_transactions(kafka, spec);
  }
  spec.record_bytes_max = kafka::record_bytes_max(kafka.sink.client);
  spec.encoding.reserved_topics = {kafka.state.offsets->name, kafka.state.history->name};
  return kafka;
}

}  // namespace

ConnectorConfig read_stream_settings(OptionReader& reader, const Pipeline& pipeline,
                                     const Environment& environment) {
  ConnectorConfig config{.pipeline = {.name = pipeline.name,
                                      .source = read_source_options(reader),
                                      .format = read_format(reader, pipeline),
                                      .removed_rows = RemovedRows::kUnset,
                                      .tolerated = {BadEvent::Kind::kUnreadDdl}}};
  PipelineSpec& spec = config.pipeline;
  if (reader.find("removed-rows") != nullptr) {
    spec.removed_rows =
        reader.choice("removed-rows") == "keep" ? RemovedRows::kKeep : RemovedRows::kDelete;
  }
  read_converters(reader, environment, spec);
  if (pipeline.destination == Destination::kKafka) {
    config.kafka = read_kafka(reader, environment, spec);
    config.consumer = config.kafka->reader;
  }
  spec.encoding.as_lines = !config.kafka;
  return config;
}

}  // namespace binwake::config::native
