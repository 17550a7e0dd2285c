#pragma once

#include <optional>

#include "config/reader.h"
#include "kafka/options.h"

namespace binwake::config {

// Where in Kafka things go. State that has no topic goes to SQLite.
struct KafkaSettings {
  kafka::SinkOptions sink;
  std::optional<kafka::StateTopicOptions> offsets;
  std::optional<kafka::StateTopicOptions> history;
};

// Absent when records go to stdout.
std::optional<KafkaSettings> read_kafka_settings(Reader& reader, bool to_stdout);

}  // namespace binwake::config
