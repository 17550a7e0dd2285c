#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "encode/avro/registry.h"
#include "model/connector_metrics.h"
#include "model/format_options.h"
#include "model/kafka_options.h"
#include "model/position.h"

namespace binwake::apply {

// Settings for reading a connector's topics.
struct TopicSource {
  FormatOptions format;
  kafka::ClientSettings consumer;
  kafka::StateTopicOptions history;
  bool is_exactly_once = false;
  // The config itself says whether a TRUNCATE is skipped. Debezium's default is not binwake's.
  bool has_truncate_setting = false;
  bool keeps_removed_rows = false;
  // Null unless the values, or the keys, use a registry.
  std::shared_ptr<avro::Registry> registry;
  std::shared_ptr<avro::Registry> key_registry;
  // Reads the connector's current stored offset.
  std::function<std::optional<Offset>()> read_offset;
  std::shared_ptr<ConnectorMetrics> metrics = std::make_shared<ConnectorMetrics>();

  size_t writers = 4;
  bool until_caught_up = false;
  // Whether to continue when Kafka has deleted records that were never applied.
  bool accepts_gap = false;
};

}  // namespace binwake::apply
