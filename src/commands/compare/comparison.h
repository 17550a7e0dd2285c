#pragma once

#include <array>
#include <map>
#include <stop_token>
#include <string>
#include <vector>

#include "base/log.h"
#include "model/kafka_options.h"
#include "model/pipeline_spec.h"
#include "model/point.h"
#include "model/position.h"
#include "runtime/rewind/connector_stores.h"

namespace binwake::compare {

struct Example {
  std::string topic;
  // The position in the source's log.
  std::string place;
  // The location of Debezium's record in the topic.
  int partition = -1;
  int64_t offset = -1;
  // The field that differs, and its value from each program.
  std::string field;
  std::string theirs;
  std::string ours;
};

struct Tally {
  static constexpr size_t kExamplesMax = 5;

  uint64_t count = 0;
  std::vector<Example> examples;

  void add(Example example) {
    if (++count <= kExamplesMax) {
      examples.push_back(std::move(example));
    }
  }
};

struct Outcome {
  enum Fault : uint8_t { kChanged, kMissing, kExtra, kOutOfOrder };
  static constexpr std::array<const char*, 4> kFaultNames = {"changed", "missing", "extra",
                                                             "out_of_order"};

  Position from;
  uint64_t equal = 0;
  // By cause.
  std::map<std::string, Tally> departures;
  std::array<Tally, kFaultNames.size()> faults;

  // Duplicates, which Debezium may publish after a restart.
  uint64_t repeated = 0;
  // Records that could not be compared.
  uint64_t unpublished = 0;
  uint64_t removed = 0;
  uint64_t snapshot_records = 0;
};

struct Request {
  // Its replica id differs from the connector's, so that both can read the log at once.
  PipelineSpec connector;
  rewind::ConnectorStores state;
  kafka::ClientSettings consumer;
  // If absent, the last hour is compared.
  std::optional<locate::Point> from;
};

// Reads the log to its current end as the connector would, and matches each record with Debezium's
// in Kafka. Writes nothing.
Outcome compare_with_topics(const Request& request, Log& log, const std::stop_token& stop);

}  // namespace binwake::compare
