#pragma once

#include <optional>
#include <span>
#include <utility>

#include "net/kafka/consumer.h"
#include "net/kafka/producer.h"

namespace binwake::kafka {

// A topic that holds state: created if it is missing, read whole, and written synchronously.
class StateTopic {
 public:
  StateTopic(StateTopicOptions options, Log& log, const std::stop_token& stop);

  [[nodiscard]] const std::string& name() const { return options_.name; }
  // 0 for a topic that does not exist.
  [[nodiscard]] int partitions() const { return partitions_; }
  void create_if_missing();
  Client& client();
  // Closes the clients until they are needed again.
  void close_connections();

  // The topic's configuration. Empty if the topic was just created, if the options turn the check
  // off, or if the broker does not report it.
  std::map<std::string, std::string> settings();

  // Returns true once, if this object has just created the topic. Later, another producer may have
  // written to the topic, such as the one that commits offsets under exactly once.
  bool skip_first_read() { return std::exchange(is_new_, false); }
  // Reads from the start to the present end.
  void read(std::span<const int> partitions, const MessageVisitor& visit);
  // Continues in partition 0 where `read` stopped. Does not block.
  void read_new(const MessageVisitor& visit);
  // Returns true once all values are acknowledged, or false after `timeout`.
  bool append(int partition, Bytes key, std::span<const Bytes> values,
              std::optional<Millis> timeout = std::nullopt);

 private:
  [[nodiscard]] bool may_have_new_records() const;
  void on_delivered(const rd_kafka_message_s& message);
  void show_to_observer(const Message& message) const;
  void throw_if_lost() const;

  StateTopicOptions options_;
  Log& log_;
  std::stop_token stop_;
  OffsetValidator offset_validator_;
  std::optional<Producer> writer_;
  // Created along with the writer, because a new client needs some time to connect.
  std::unique_ptr<Client> first_reader_;
  int partitions_ = 0;
  // The offset of the first record in partition 0 that has not been read.
  int64_t unread_offset_ = 0;
  // Once set, only `read_new` advances unread_offset_, so that `read_new` misses nothing.
  bool is_followed_ = false;
  std::optional<TopicTail> tail_;
  Instant last_use_;
  // Just created, so there is nothing to read.
  bool is_new_ = false;
  // Set by the first write. From then on, reads wait out an outage.
  bool has_written_ = false;
};

}  // namespace binwake::kafka
