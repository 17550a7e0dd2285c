#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/noncopyable.h"
#include "model/record.h"
#include "net/kafka/acked_offsets.h"
#include "net/kafka/client.h"

struct rd_kafka_queue_s;

namespace binwake::kafka {

// A consumed record. Its views are valid as long as librdkafka's message.
struct Message {
  Bytes key;
  Bytes value;
  int64_t offset = 0;
  int64_t epoch_millis = 0;
  int32_t partition = 0;
  const rd_kafka_message_s* raw = nullptr;

  static Message of(const rd_kafka_message_s& message);
  [[nodiscard]] std::vector<Header> headers() const;
  [[nodiscard]] LastRecord last_record() const {
    return {offset, checksum_of(value.value_or(key.value_or("")))};
  }
};

using MessageVisitor = std::function<void(const Message&)>;

// Fetches a set of partitions into one queue, until it is destroyed. It joins no group. Every read
// of records goes through this class. For one thread at a time; several may share a client.
//
// Kafka 3.6 and 3.7 abandon a read from tiered storage when the fetch's wait is over, so a short
// wait never gets those records. If expected records do not arrive, the consumer switches to the
// long-poll client.
class Consumer : NonCopyable {
 public:
  // A record, a partition's end or an error. It must not outlive the consumer.
  using Fetched = std::unique_ptr<rd_kafka_message_s, void (*)(rd_kafka_message_s*)>;

  explicit Consumer(Client& client);
  ~Consumer();

  // If the leader is not known yet, the start takes half a second.
  void start(const Partition& partition, int64_t offset);
  // Waits for the topic's leaders, and starts all its partitions. Returns their number.
  int start_topic(const std::string& topic, int64_t offset);
  void stop_partition_of(const rd_kafka_message_s& message);
  [[nodiscard]] size_t size() const { return started_.size(); }

  // Null on a timeout, and for a message of a partition that has been stopped.
  Fetched next(Millis wait = Millis(100));
  // Wakes another thread that is in `next`. Only for a client that is configured with a long wait.
  void interrupt();
  // Visits each partition's records up to the end that it had at its first fetch, or further.
  // Waits out an outage or an open transaction, and calls `while_waiting` meanwhile.
  void read_to_end(const std::stop_token& stop, const MessageVisitor& visit,
                   const std::function<void()>& while_waiting = {});

 private:
  struct Started {
    Partition partition;
    // The next record's offset, or one of librdkafka's logical offsets.
    int64_t offset = 0;
    bool is_at_end = false;
    std::optional<int64_t> first_end;
  };

  void start(Started started);
  void stop_all();
  void switch_to_long_poll();
  bool has_reached_first_end(const rd_kafka_message_s& message);

  Client& client_;
  // `client_`, or its long-poll client.
  Client* fetching_;
  bool may_starve_;
  // Time spent waiting for expected records since the last message.
  Millis waited_{0};
  std::unique_ptr<rd_kafka_queue_s, void (*)(rd_kafka_queue_s*)> queue_;
  std::map<std::pair<rd_kafka_topic_s*, int32_t>, Started> started_;
};

// Non-blocking reader of partition 0 of a topic, which need not exist yet.
class TopicTail {
 public:
  // Without `offset`, starts at the committed offset of the settings' group.
  TopicTail(const ClientSettings& settings, std::string name, std::optional<int64_t> offset,
            Log& log);

  void read(const MessageVisitor& visit);
  // Commits the offset after the last record read to the group.
  void commit();

 private:
  std::string name_;
  Log& log_;
  Client client_;
  Consumer consumer_;
  std::optional<int64_t> uncommitted_;
};

// Visits all records of a topic. Returns false if it does not exist.
bool read_topic(Client& client, const std::string& topic, const std::stop_token& stop,
                const MessageVisitor& visit);

// Visits the last few committed records of each partition, for at most a few seconds. Skips topics
// that do not exist.
void read_latest_records(const ClientSettings& settings, const std::set<std::string>& topics,
                         Log& log, const std::stop_token& stop,
                         const std::function<void(std::string_view, const Message&)>& visit);

}  // namespace binwake::kafka
