#pragma once

#include <algorithm>
#include <string>

#include "base/error.h"
#include "model/kafka_options.h"
#include "model/record.h"

namespace binwake::destination {

// What a Kafka topic refuses, as it is or as it will be created.
struct TopicLimits {
  // Kafka's default stands in for a max.message.bytes that this login may not read.
  size_t message_bytes = 1'048'588;
  size_t segment_bytes = SIZE_MAX;
  bool is_known = false;
  // It then refuses a record with no key.
  bool is_compacted = false;
  // A command that changes the topic, once its settings are appended.
  std::string alter_command;

  // The limit on a request's records for one partition, after compression.
  [[nodiscard]] size_t bytes_max() const { return std::min(message_bytes, segment_bytes); }
  // Whether records of this record_bytes fit one request even if they do not compress.
  [[nodiscard]] bool surely_fits(size_t bytes) const {
    constexpr size_t kRequestFramingBytes = 128;
    return bytes + (bytes / 256) + kRequestFramingBytes <= bytes_max();
  }
};

// The broker has refused, for its size, the only record that was unacknowledged.
class RecordTooLarge : public DeliveryError {
 public:
  using DeliveryError::DeliveryError;
};

// A sink's knowledge of its topics. A result lasts as long as the sink.
class SinkTopics {
 public:
  // Quick after the first call for a topic, whose `keys` decide how a missing one is created.
  virtual const TopicLimits& limits_of(const Topic& topic, kafka::TopicKeys keys) = 0;
  // Creates the topic if it is missing, and reads its limits anew.
  virtual const TopicLimits& refresh(const Topic& topic) = 0;
  // After RecordTooLarge: gives up that record's batch, which then counts as acknowledged. Not
  // with transactions, since the open one is lost.
  virtual void drop_refused() = 0;

 protected:
  ~SinkTopics() = default;
};

// With its headers and its framing, as the producer counts it.
size_t record_bytes(const RecordBatch& batch, const Record& record);

// A record that is over a size limit.
struct LargeRecord {
  // The row and its table, as in "the row {"id":1} of table shop.orders".
  std::string row;
  // The row's largest column, as DB.TABLE.COLUMN.
  std::string column;
  std::string topic;
  size_t bytes = 0;

  [[nodiscard]] Fault fault() const { return Fault{"record_too_large", topic}; }
  // Names the limit, and every setting that has to rise. `limits` is null if they are not known.
  [[nodiscard]] Error error(size_t producer_bytes_max, const TopicLimits* limits) const;
};

}  // namespace binwake::destination
