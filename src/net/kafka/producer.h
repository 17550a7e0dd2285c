#pragma once

#include <optional>

#include "net/kafka/client.h"

namespace binwake::kafka {

// Best-effort producer that never blocks: a lost record is harmless, because the next one replaces
// it. For one thread at a time.
class BestEffortProducer {
 public:
  BestEffortProducer(const ClientSettings& settings, Log& log);
  BestEffortProducer(const BestEffortProducer&) = delete;
  BestEffortProducer& operator=(const BestEffortProducer&) = delete;
  ~BestEffortProducer();

  // Without a partition, the key picks one.
  void send(const std::string& topic, std::optional<int32_t> partition, std::string_view key,
            std::optional<std::string_view> value);

  // Any thread may call these two. Returns the end offset of partition 0, or nothing on a timeout.
  [[nodiscard]] std::optional<int64_t> read_end(const std::string& topic, Millis timeout) const;
  Client& client() { return client_; }

 private:
  Log& log_;
  Client client_;
};

}  // namespace binwake::kafka
