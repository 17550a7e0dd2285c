#include <algorithm>
#include <set>

#include "base/text.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

std::string read_name(Reader& reader) {
  return reader.required("name", "the connector's name, which keys its offset");
}

std::set<std::string> read_channels(Reader& reader, const std::string& key,
                                    const std::string& fallback,
                                    const std::vector<std::string>& known) {
  std::set<std::string> channels;
  for (const std::string& name : split(to_lower(reader.text(key, fallback)), ',')) {
    if (name == "jmx" || name == "in-process") {
      reader.warn(
          key, fmt::format("has {}, which only a Java program has. The other channels work", name));
    } else if (std::ranges::count(known, name) == 0) {
      reader.error(key,
                   fmt::format("has \"{}\": it takes {}, with commas", name, join(known, ", ")));
    }
    channels.insert(name);
  }
  return channels;
}

kafka::SignalTopicOptions read_signal_topic(Reader& reader, const std::string& topic_prefix) {
  kafka::SignalTopicOptions topic{reader.text("signal.kafka.topic", topic_prefix + "-signal"),
                                  topic_prefix,
                                  read_inheriting_client(reader, "signal.kafka.bootstrap.servers",
                                                         {"signal.kafka.", "signal.consumer."})};
  topic.reader["group.id"] =
      reader.text("signal.kafka.groupId", reader.text("signal.consumer.group.id", "kafka-signal"));
  topic.is_creation_enabled = reader.flag("topic.creation.enable", true);
  return topic;
}

void warn_if_unread(Reader& reader, const std::string& key, const std::set<std::string>& channels,
                    const std::string& channel) {
  if (reader.text(key) && !channels.contains(channel)) {
    reader.warn(key, fmt::format("gives no signals until signal.enabled.channels has {}", channel));
  }
}

SignalSettings read_signal_settings(Reader& reader, PipelineSpec& options, bool to_stdout) {
  const auto channels =
      read_channels(reader, "signal.enabled.channels", "source", {"source", "kafka", "file"});
  warn_if_unread(reader, "signal.data.collection", channels, "source");
  warn_if_unread(reader, "signal.kafka.topic", channels, "kafka");
  warn_if_unread(reader, "signal.file", channels, "file");
  // binwake never writes watermarks, so it satisfies either value.
  reader.flag("read.only", false);

  options.source.snapshot.reads_signal_table = channels.contains("source");
  SignalSettings settings;
  if (channels.contains("file")) {
    settings.file = reader.text("signal.file", "file-signals.txt");
    reader.may_open("signal.file", *settings.file);
  }
  if (channels.contains("kafka") && !to_stdout) {
    settings.topic = read_signal_topic(reader, options.format.topic_prefix);
    check_topic_name(reader, "signal.kafka.topic", settings.topic->name);
    if (settings.topic->reader["bootstrap.servers"].empty()) {
      reader.required("signal.kafka.bootstrap.servers", "the address of the signal topic's Kafka");
    }
  }
  return settings;
}

void read_notification_settings(Reader& reader, PipelineSpec& options) {
  const std::string topic_key = "notification.sink.topic.name";
  const auto channels = read_channels(reader, "notification.enabled.channels", "", {"sink", "log"});
  if (channels.contains("sink")) {
    options.format.notification_topic = reader.required(topic_key, "a topic for the notifications");
    check_topic_name(reader, topic_key, options.format.notification_topic);
  } else if (reader.text(topic_key)) {
    reader.warn(topic_key, "gets nothing until notification.enabled.channels has sink");
  }
  options.logs_notifications = channels.contains("log");
  options.source.snapshot.notifies = channels.contains("sink") || channels.contains("log");
}

// Returns max.queue.size.
size_t read_batch_settings(Reader& reader, PipelineSpec& options) {
  constexpr int64_t kDebeziumQueueSize = 8192;
  const auto queue_records =
      static_cast<size_t>(reader.number("max.queue.size", kDebeziumQueueSize, 1));
  const auto batch_records = static_cast<size_t>(
      reader.number("max.batch.size", static_cast<int64_t>(options.batch_records_max), 1));
  options.batch_records_max = std::min(batch_records, queue_records);
  options.batch_wait_max = reader.millis("poll.interval.ms", options.batch_wait_max, 1);
  options.heartbeat_interval = reader.millis("heartbeat.interval.ms", Millis(0));
  options.heartbeat_query = reader.text("heartbeat.action.query", "");
  if (!options.heartbeat_query.empty() && options.heartbeat_interval == Millis(0)) {
    reader.warn("heartbeat.action.query", "is not run until heartbeat.interval.ms is set");
  }
  options.checkpoint_interval =
      std::min(options.checkpoint_interval,
               Millis(reader.number("offset.flush.interval.ms", INT32_MAX, 0, INT64_MAX)));
  if (const int64_t bytes = reader.number("max.queue.size.in.bytes", 0, 0, INT64_MAX); bytes > 0) {
    options.batch_bytes_max = std::min(options.batch_bytes_max, static_cast<size_t>(bytes) / 2 + 1);
  }
  return queue_records;
}

std::set<BadEvent::Kind> read_tolerated(Reader& reader) {
  using enum BadEvent::Kind;
  const auto continues = [&](const std::string& key) {
    return reader.choice<bool>(key,
                               {{"fail", false}, {"warn", true}, {"skip", true}, {"ignore", true}});
  };
  std::set<BadEvent::Kind> kinds = {kUnreadDdl};
  if (continues("event.processing.failure.handling.mode")) {
    kinds.insert({kMissingRows, kUndecodable, kUnwritable});
  }
  if (continues("event.deserialization.failure.handling.mode")) {
    kinds.insert(kUndecodable);
  }
  if (continues("inconsistent.schema.handling.mode")) {
    kinds.insert(kUnknownDefinition);
  }
  if (reader.choice<bool>("errors.tolerance", {{"none", false}, {"all", true}})) {
    kinds.insert({kUnwritable, kTooLarge});
  }
  return kinds;
}

void read_exactly_once(Reader& reader, ConnectorConfig& config) {
  const std::string key = "exactly.once.source.support";
  const bool is_on =
      reader.choice<bool>(key, {{"disabled", false}, {"preparing", false}, {"enabled", true}});
  if (reader.choice<bool>("exactly.once.support", {{"requested", false}, {"required", true}}) &&
      !is_on) {
    reader.error("exactly.once.support", fmt::format("is required, so set {}=enabled", key));
  }
  const Millis timeout = reader.millis(
      reader.effective_key({"producer.", "producer.override."}, "transaction.timeout.ms"),
      Millis(60'000), 1000);
  if (!is_on) {
    return;
  }
  if (!config.kafka) {
    reader.warn(key, "has no effect on stdout, where records may come twice");
    return;
  }
  const StateTopics& state = config.kafka->state;
  const auto& offsets = state.own_offsets ? state.own_offsets : state.offsets;
  kafka::ClientSettings& client = config.kafka->sink.client;
  if (!offsets || offsets->writer.at("bootstrap.servers") != client["bootstrap.servers"]) {
    reader.error(key,
                 "needs the offset on the cluster of the records: set offset.storage.topic, or "
                 "offsets.storage.topic for the producer's own");
    return;
  }
  // Connect uses the same id for the task, so each program fences the other.
  client["transactional.id"] =
      fmt::format("{}-{}-0", reader.text("group.id", "binwake"), config.pipeline.name);
  client["transaction.timeout.ms"] = client["message.timeout.ms"] = std::to_string(timeout.count());
  // A failure aborts the whole transaction, so no gap can be committed.
  client["enable.gapless.guarantee"] = "false";
  config.kafka->sink.transactions = {timeout, offsets->name};
  config.pipeline.transaction_timeout = timeout;
}

std::set<std::string> state_topics_of(Reader& reader, const ConnectorConfig& config) {
  if (!config.kafka) {
    return {};
  }
  std::set<std::string> names = {config.kafka->workers.status_topic,
                                 reader.text("config.storage.topic", "")};
  const StateTopics& state = config.kafka->state;
  for (const auto* topic : {&state.offsets, &state.own_offsets, &state.history}) {
    if (*topic) {
      names.insert((*topic)->name);
    }
  }
  if (config.signals.topic) {
    names.insert(config.signals.topic->name);
  }
  return names;
}

RemovedRows read_removed_rows(Reader& reader) {
  using enum RemovedRows;
  const std::string key = "ddl.removed.rows";
  return reader.text(key) ? reader.choice<RemovedRows>(key, {{"delete", kDelete}, {"keep", kKeep}})
                          : kUnset;
}

bool has_truncate_setting(Reader& reader) {
  return reader.text("skipped.operations").has_value();
}

// The settings for the changes whose rows the log does not hold.
void read_unlogged_settings(Reader& reader, PipelineSpec& options) {
  options.removed_rows = read_removed_rows(reader);
  options.has_truncate_setting = has_truncate_setting(reader);

  using enum CascadeOptions::Mode;
  CascadeOptions& cascades = options.source.cascades;
  cascades.mode = reader.choice<CascadeOptions::Mode>("foreign.key.cascades",
                                                      {{"publish", kPublish}, {"ignore", kIgnore}});
  cascades.publishes_every_change =
      options.format.skipped_operations.find_first_of("cu") == std::string::npos &&
      !options.format.skip_unchanged_updates;
}

// Any statement may contain a masked value, since a trigger can copy it from another table.
void refuse_unmasked_queries(Reader& reader, const PipelineSpec& options) {
  const NameFilter& columns = options.source.selection.columns;
  const bool hides_columns = !columns.include.empty() || !columns.exclude.empty() ||
                             std::ranges::any_of(options.format.column_rules, &ColumnRule::hides);
  if (options.source.include_query && hides_columns) {
    reader.error(
        "include.query",
        "would publish each statement, with the values of masked and excluded columns. Set it "
        "to false");
  }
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

}  // namespace

ConnectorConfig read_connector_config(Reader& reader, bool to_stdout) {
  ConnectorConfig config;
  config.pipeline.name = read_name(reader);
  config.pipeline.source = read_source_settings(reader);
  config.pipeline.source.trusts_printed_labels =
      reader.choice<bool>("enum.label.handling.mode", {{"exact", false}, {"printed", true}});
  config.pipeline.format = read_format_settings(reader);
  read_unlogged_settings(reader, config.pipeline);
  config.kafka = read_kafka_settings(reader, to_stdout);
  config.signals = read_signal_settings(reader, config.pipeline, to_stdout);
  config.pipeline.encoding = read_encoding_settings(reader);
  config.pipeline.encoding.as_lines = !config.kafka;
  config.pipeline.encoding.reserved_topics = state_topics_of(reader, config);
  refuse_unmasked_queries(reader, config.pipeline);
  read_notification_settings(reader, config.pipeline);
  const size_t queue_records = read_batch_settings(reader, config.pipeline);
  read_exactly_once(reader, config);
  config.pipeline.tolerated = read_tolerated(reader);
  if (config.kafka) {
    config.pipeline.record_bytes_max = kafka::record_bytes_max(config.kafka->sink.client);
    config.kafka->sink.queue_records_max = queue_records;
  }
  config.pipeline.is_history_private = read_history_kind(reader) == HistoryKind::kMemory;
  return config;
}

StateConfig read_connector_identity(Reader& reader) {
  return {
      .name = read_name(reader),
      .topic_prefix =
          reader.required("topic.prefix", "the prefix that keys the connector's offset"),
      .description = read_description_style(reader),
      .source = read_server_and_filters(reader),
  };
}

StateConfig read_state_config(Reader& reader, bool to_stdout) {
  StateConfig config = read_connector_identity(reader);
  config.topics = read_state_topics(reader, to_stdout);
  if (config.topics) {
    config.workers = read_worker_options(reader);
  }
  return config;
}

TopicSourceConfig read_topic_source_config(Reader& reader) {
  reader.required("bootstrap.servers", "Kafka's address. Pass the worker's properties file too");
  reader.required("schema.history.internal.kafka.topic", "the topic that holds the DDL");
  TopicSourceConfig config{
      .name = read_name(reader),
      .format = read_format_settings(reader),
      .state = read_state_topics(reader, false).value_or(StateTopics()),
      .consumer = read_consumer(reader),
      .is_exactly_once = to_lower(reader.text("exactly.once.source.support", "")) == "enabled",
      .has_truncate_setting = has_truncate_setting(reader),
      .removed_rows = read_removed_rows(reader),
      .key = read_converter(reader, "key.converter"),
      .value = read_converter(reader, "value.converter"),
  };
  if (config.value.kind > ConverterSpec::Kind::kAvro) {
    reader.error("value.converter", "writes neither JSON nor Avro, which apply reads");
  }
  if (!config.state.offsets) {
    reader.required("offset.storage.topic",
                    "the topic with the connector's offset, which shows when DDL may be applied");
  }
  refuse_custom_formats(reader);
  return config;
}

}  // namespace binwake::config
