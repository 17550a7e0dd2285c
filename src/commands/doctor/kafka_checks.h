#pragma once

#include <stop_token>

#include "base/log.h"
#include "destination/replica/check.h"
#include "model/kafka_options.h"

namespace binwake::doctor {

// A connector's topics on one cluster. A name is empty if that topic is not on this cluster.
struct ConnectorTopics {
  kafka::ClientSettings client;
  std::string offsets;
  std::string history;
  // The name of the schema change topic, and the prefix of each table's topic.
  std::string prefix;
  std::string delimiter;
};

// Returns whether the cluster answered.
bool check_kafka(const ConnectorTopics& topics, Log& log, const std::stop_token& stop,
                 Checks& checks);

}  // namespace binwake::doctor
