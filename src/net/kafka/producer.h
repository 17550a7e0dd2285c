#pragma once

#include <optional>

#include "base/noncopyable.h"
#include "net/kafka/client.h"

namespace binwake::kafka {

// Idempotent producer for state, which keeps count of its delivery reports. It creates no topic,
// since the broker would recreate a deleted one with settings that lose state. For one thread at a
// time.
class Producer {
 public:
  // `on_delivered` sees each record that was written.
  Producer(const ClientSettings& settings, Log& log, Client::DeliveryReport on_delivered);

  // Does nothing after a failure, so that no record follows a gap.
  void send(const std::string& topic, int32_t partition, Bytes key, Bytes value);

  [[nodiscard]] size_t unacknowledged() const { return unacknowledged_; }
  // librdkafka's code for the first record that failed, or 0.
  [[nodiscard]] int failure() const { return failure_; }
  Client& client() { return client_; }

 private:
  size_t unacknowledged_ = 0;
  int failure_ = 0;
  Client client_;
};

// Best-effort producer that never blocks: a lost record is harmless, because the next one replaces
// it. For one thread at a time.
class BestEffortProducer : NonCopyable {
 public:
  BestEffortProducer(const ClientSettings& settings, Log& log);
  ~BestEffortProducer();

  // Without a partition, the key picks one.
  void send(const std::string& topic, std::optional<int32_t> partition, Bytes key, Bytes value);

  // Any thread may call these two. Returns the end offset of partition 0, or nothing on a timeout.
  [[nodiscard]] std::optional<int64_t> read_end(const std::string& topic, Millis timeout) const;
  Client& client() { return client_; }

 private:
  Log& log_;
  Client client_;
};

}  // namespace binwake::kafka
