#pragma once

#include <optional>

#include "kafka/client.h"

namespace binwake::kafka {

// Writes records that a later one makes up for, and never waits for them. For one thread at a time.
class Poster {
 public:
  Poster(const ClientSettings& settings, Log& log);
  Poster(const Poster&) = delete;
  Poster& operator=(const Poster&) = delete;
  ~Poster();

  // Without a partition, it goes by the key.
  void post(const std::string& topic, std::optional<int32_t> partition, std::string_view key,
            std::optional<std::string_view> value);

  // Any thread may ask these. The end is that of partition 0, and absent if Kafka does not answer.
  [[nodiscard]] std::optional<int64_t> read_end(const std::string& topic, Millis patience) const;
  Client& client() { return client_; }

 private:
  Log& log_;
  Client client_;
};

}  // namespace binwake::kafka
