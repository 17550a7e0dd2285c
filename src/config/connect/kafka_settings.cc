#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "config/connect/sections.h"

namespace binwake::config {
namespace {

const std::string kHistory = "schema.history.internal";
const Prefixes kProducer = {"", "producer.", "producer.override."};

int read_count(Reader& reader, const std::string& key, int fallback) {
  constexpr int64_t kCountMax = 100'000;
  const auto count = static_cast<int>(reader.number(key, fallback, -1, kCountMax));
  if (count == 0 && reader.text(key)) {
    reader.error(key, "is 0: it has to be positive, or -1 for the broker's default");
  }
  return count;
}

// `spec` supplies the defaults.
kafka::TopicSpec read_topic_spec(Reader& reader, const std::string& prefix, kafka::TopicSpec spec) {
  spec.partitions = read_count(reader, prefix + "partitions", spec.partitions);
  spec.replicas = read_count(reader, prefix + "replication.factor", spec.replicas);
  const std::set<std::string> others = {"partitions", "replication.factor", "include", "exclude",
                                        "topic",      "file.filename"};
  for (const std::string& name : reader.keys_under(prefix)) {
    if (!others.contains(name)) {
      spec.settings[name] = reader.text(prefix + name, "");
    }
  }
  return spec;
}

kafka::TopicCreation read_topic_creation(Reader& reader) {
  const std::string defaults = "topic.creation.default.";
  const bool is_enabled = reader.flag("topic.creation.enable", true);
  const std::vector<std::string> names = reader.list("topic.creation.groups");
  const kafka::TopicSpec fallback = read_topic_spec(reader, defaults, {});
  if (reader.keys_under(defaults).empty() && names.empty()) {
    return {is_enabled};
  }
  reader.required(defaults + "partitions", "a number, or -1 for the broker's default");
  reader.required(defaults + "replication.factor", "a number, or -1 for the broker's default");
  std::vector<kafka::TopicGroup> groups;
  for (const std::string& name : names) {
    const std::string prefix = "topic.creation." + name + '.';
    // As in Connect, a group inherits only the partition and replica counts of the default group.
    kafka::TopicGroup group{
        {reader.patterns(prefix + "include", false), reader.patterns(prefix + "exclude", false)},
        read_topic_spec(reader, prefix, {fallback.partitions, fallback.replicas})};
    if (!group.topics.include.empty()) {
      groups.push_back(std::move(group));
    }
  }
  groups.push_back({{}, fallback});
  return {is_enabled, std::move(groups)};
}

kafka::SinkOptions read_sink(Reader& reader) {
  const Prefixes producer = {"producer.", "producer.override."};
  kafka::SinkOptions sink;
  sink.client = read_connection_settings(reader, kProducer);
  add_producer_settings(reader, producer, sink.client);
  sink.creation = read_topic_creation(reader);
  // `admin.listeners` configures the REST API, not the admin client.
  if (std::ranges::any_of(reader.keys_under("admin."),
                          [](const std::string& key) { return !key.starts_with("listeners"); })) {
    kafka::ClientSettings client = read_admin(reader);
    // Topics have to be created on the producer's cluster.
    if (client["bootstrap.servers"] == sink.client["bootstrap.servers"]) {
      sink.creation.admin = std::move(client);
    }
  }
  const auto bytes = [&](const std::string& key) {
    const auto value = static_cast<size_t>(reader.number(key, 0, 0, INT64_MAX));
    sink.queue_bytes_max =
        value == 0 ? sink.queue_bytes_max : std::min(sink.queue_bytes_max, value);
  };
  bytes("max.queue.size.in.bytes");
  bytes(reader.effective_key(producer, "buffer.memory"));
  return sink;
}

std::optional<kafka::StateTopicOptions> read_offset_topic(Reader& reader, const std::string& key,
                                                          const Prefixes& prefixes) {
  kafka::StateTopicOptions topic =
      read_compacted_topic(reader, reader.text(key, ""), "offset.storage.", kOffsetPartitions);
  if (topic.name.empty()) {
    return std::nullopt;
  }
  topic.reader = topic.writer = read_connection_settings(reader, prefixes);
  check_topic_name(reader, key, topic.name);
  return topic;
}

// Returns no paths if records go to stdout, so that a trial run leaves the real state alone.
StateFiles read_state_files(Reader& reader, bool to_stdout) {
  StateFiles files{reader.text("offset.storage.file.filename", "")};
  if (read_history_kind(reader) == HistoryKind::kFile) {
    files.history = reader.required(kHistory + ".file.filename", "the history's file");
    reader.may_open(kHistory + ".file.filename", files.history);
  }
  const bool is_live = !to_stdout && reader.text("bootstrap.servers");
  if (reader.text("offset.storage.topic") || reader.text("offsets.storage.topic")) {
    files.offsets.clear();
  }
  return is_live ? files : StateFiles();
}

}  // namespace

HistoryKind read_history_kind(Reader& reader) {
  using enum HistoryKind;
  const std::string kind = simple_class_name(reader.text(kHistory, "KafkaSchemaHistory"));
  if (kind == "FileSchemaHistory" || kind == "FileDatabaseHistory") {
    return kFile;
  }
  if (kind == "MemorySchemaHistory" || kind == "MemoryDatabaseHistory") {
    return kMemory;
  }
  if (kind != "KafkaSchemaHistory" && kind != "KafkaDatabaseHistory") {
    reader.error(
        kHistory,
        "names a Java class, which binwake cannot load. Use Debezium's history in Kafka or "
        "in a file, and start once with snapshot.mode=recovery");
  }
  return kKafka;
}

kafka::StateTopicOptions read_compacted_topic(Reader& reader, std::string name,
                                              const std::string& prefix, int partitions) {
  kafka::StateTopicOptions topic{std::move(name), read_topic_spec(reader, prefix, {partitions}),
                                 prefix + "replication.factor"};
  topic.spec.settings["cleanup.policy"] = "compact";
  return topic;
}

std::optional<kafka::StateTopicOptions> read_history_topic(Reader& reader) {
  if (read_history_kind(reader) != HistoryKind::kKafka) {
    return std::nullopt;
  }
  const std::string servers_key = kHistory + ".kafka.bootstrap.servers";
  const auto client = [&](const std::string& role) {
    return read_inheriting_client(reader, servers_key, {kHistory + ".kafka.", kHistory + role});
  };
  kafka::StateTopicOptions topic{
      .name = reader.text(kHistory + ".kafka.topic", ""),
      .spec = {.partitions = 1,
               .replicas =
                   read_count(reader, kHistory + ".kafka.replication.factor", kafka::kSafeReplicas),
               .settings = {{"cleanup.policy", "delete"},
                            {"retention.ms", std::to_string(INT64_MAX)},
                            {"retention.bytes", "-1"}}},
      .replicas_setting = kHistory + ".kafka.replication.factor",
      .writer = client(".producer."),
      .reader = client(".consumer."),
  };
  add_producer_settings(reader, {kHistory + ".producer."}, topic.writer);
  check_topic_name(reader, kHistory + ".kafka.topic", topic.name);
  if (reader.text(servers_key)) {
    reader.required(kHistory + ".kafka.topic", "a topic for this connector's schema history alone");
  }
  return topic.name.empty() ? std::nullopt : std::optional(topic);
}

std::optional<StateTopics> read_state_topics(Reader& reader, bool to_stdout) {
  StateTopics settings{read_offset_topic(reader, "offset.storage.topic", {""}),
                       read_offset_topic(reader, "offsets.storage.topic", kProducer),
                       read_history_topic(reader), read_state_files(reader, to_stdout)};
  if (settings.own_offsets &&
      (!settings.offsets || settings.offsets->name == settings.own_offsets->name)) {
    settings.offsets = std::exchange(settings.own_offsets, std::nullopt);
  }
  if (to_stdout) {
    return std::nullopt;
  }
  if (settings.history || settings.offsets || !reader.keys_under("producer.").empty()) {
    reader.required("bootstrap.servers",
                    "Kafka's address, since the config has settings for Kafka. Pass the worker's "
                    "properties file too, or give run --stdout to print the records");
  }
  if (!reader.text("bootstrap.servers")) {
    return std::nullopt;
  }
  if (settings.offsets && !settings.history && read_history_kind(reader) == HistoryKind::kKafka) {
    reader.warn(kHistory + ".kafka.topic",
                "is not set, so the history stays on this machine while the offset is in Kafka");
  }
  return settings;
}

std::optional<KafkaSettings> read_kafka_settings(Reader& reader, bool to_stdout) {
  kafka::SinkOptions sink = read_sink(reader);
  const std::optional<StateTopics> state = read_state_topics(reader, to_stdout);
  const auto on_loss = reader.choice<LossMode>(
      "kafka.loss.handling.mode",
      {{"fail", LossMode::kFail}, {"recover", LossMode::kRecover}, {"ignore", LossMode::kIgnore}});
  if (!state) {
    return std::nullopt;
  }
  return KafkaSettings{std::move(sink), *state, read_connection_settings(reader, kProducer),
                       on_loss, read_worker_options(reader)};
}

kafka::ClientSettings read_admin(Reader& reader) {
  return read_connection_settings(reader, {"", "admin.", "admin.override."});
}

kafka::ClientSettings read_consumer(Reader& reader) {
  return read_connection_settings(
      reader, {"", "producer.", "producer.override.", "consumer.", "consumer.override."});
}

kafka::WorkerOptions read_worker_options(Reader& reader) {
  return {read_connection_settings(reader, {""}), reader.text("group.id", ""),
          reader.text("status.storage.topic", "")};
}

}  // namespace binwake::config
