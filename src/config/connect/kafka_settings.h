#pragma once

#include <optional>
#include <string>

#include "config/connect/reader.h"
#include "model/kafka_options.h"

namespace binwake::config {

enum class HistoryKind : uint8_t { kKafka, kFile, kMemory };

HistoryKind read_history_kind(Reader& reader);

// Debezium's files, for state that has no topic. An empty path means that SQLite holds that state.
struct StateFiles {
  std::string offsets;
  std::string history;
};

// Returns no paths if records go to stdout, so that a trial run leaves the real state alone.
StateFiles read_state_files(Reader& reader, bool to_stdout);

// State that has neither a topic nor a file goes to SQLite.
struct StateTopics {
  std::optional<kafka::StateTopicOptions> offsets;
  // The connector's `offsets.storage.topic`, which takes precedence over the worker's topic.
  std::optional<kafka::StateTopicOptions> own_offsets;
  std::optional<kafka::StateTopicOptions> history;
  StateFiles files;
};

// What `run` does about records that Kafka has lost.
enum class LossMode : uint8_t { kFail, kRecover, kIgnore };

struct KafkaSettings {
  kafka::SinkOptions sink;
  StateTopics state;
  // For reading back what the sink has written.
  kafka::ClientSettings reader;
  LossMode on_loss = LossMode::kFail;
  kafka::WorkerOptions workers;
};

// Both return nothing if records go to stdout.
std::optional<KafkaSettings> read_kafka_settings(Reader& reader, bool to_stdout);
std::optional<StateTopics> read_state_topics(Reader& reader, bool to_stdout);

// `spec` supplies the defaults.
kafka::TopicSpec read_topic_spec(Reader& reader, const std::string& prefix, kafka::TopicSpec spec);
std::optional<kafka::StateTopicOptions> read_history_topic(Reader& reader);
// Client settings for a command that consumes the connector's topics.
kafka::ClientSettings read_consumer(Reader& reader);
kafka::ClientSettings read_admin(Reader& reader);
kafka::WorkerOptions read_worker_options(Reader& reader);

}  // namespace binwake::config
