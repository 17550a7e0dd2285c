#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/http_options.h"
#include "model/kafka_options.h"
#include "model/pipeline_spec.h"

// What a front end makes of its text. All of it is plain data.
namespace binwake::config {

// Debezium's files, for state that has no topic. An empty path means that SQLite holds that state.
struct StateFiles {
  std::string offsets;
  std::string history;
};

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

// The signal channels other than the signal table, which the source reads.
struct SignalSettings {
  std::optional<std::string> file;
  std::optional<kafka::SignalTopicOptions> topic;
};

struct ConnectorConfig {
  PipelineSpec pipeline;
  // Absent when records go to stdout.
  std::optional<KafkaSettings> kafka;
  SignalSettings signals;
  // Filled only if the ConfigRequest sets `needs_consumer` or `listen`.
  kafka::ClientSettings consumer;
  http::Options http;
};

// The settings needed to find a connector's stored state. No other key is read, so this also works
// for a Debezium connector that binwake could not run.
struct StateConfig {
  std::string name;
  std::string topic_prefix;
  DescriptionStyle description;
  SourceOptions source;
  // Absent for a connector that prints its records.
  std::optional<StateTopics> topics;
  kafka::WorkerOptions workers;
};

// The settings that `doctor` checks.
struct DoctorConfig {
  StateConfig stored;
  FormatOptions format;
  EncodingSpec encoding;
  RemovedRows removed_rows = RemovedRows::kUnset;
  bool has_truncate_setting = false;
  // These are empty for a connector that prints its records.
  kafka::ClientSettings producer;
  kafka::ClientSettings reader;
  kafka::TopicCreation creation;
  // Why `run` would refuse the config.
  std::vector<std::string> refusals;
};

// The settings needed to consume a connector's topics, whether binwake or Debezium writes them.
struct TopicSourceConfig {
  std::string name;
  FormatOptions format;
  Selection selection;
  // Always has an offset topic and a history topic.
  StateTopics state;
  kafka::ClientSettings consumer;
  bool is_exactly_once = false;
  bool has_truncate_setting = false;
  RemovedRows removed_rows = RemovedRows::kUnset;
  ConverterSpec key;
  // JSON or Avro.
  ConverterSpec value;
};

namespace native {
struct Pipeline;
}

// A command's operands, and the options that affect how they are read.
struct ConfigRequest {
  // Kafka Connect's files, or one pipeline file, or URLs.
  std::vector<std::string> paths;
  std::vector<std::string> overrides;
  bool strict = false;
  bool to_stdout = false;
  bool needs_consumer = false;
  std::optional<std::string> listen;
  // The values of a pipeline's flags, by the options' names.
  std::map<std::string, std::vector<std::string>> flags;
  // Set once the operands have been read as a pipeline.
  std::shared_ptr<const native::Pipeline> pipeline;
};

}  // namespace binwake::config
