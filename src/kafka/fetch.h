#pragma once

#include <set>
#include <utility>

#include "kafka/client.h"

struct rd_kafka_queue_s;

namespace binwake::kafka {

// Fetches some partitions into one queue for as long as it lives.
class Fetch {
 public:
  using Fetched = std::unique_ptr<rd_kafka_message_s, void (*)(rd_kafka_message_s*)>;

  explicit Fetch(Client& client);
  Fetch(const Fetch&) = delete;
  Fetch& operator=(const Fetch&) = delete;
  ~Fetch();

  // The topic has to outlive this. Started before its leader is known, a fetch waits half a second.
  void start(rd_kafka_topic_s* topic, int32_t partition, int64_t offset);
  void stop(rd_kafka_topic_s* topic, int32_t partition);
  [[nodiscard]] bool is_fetching(rd_kafka_topic_s* topic, int32_t partition) const {
    return started_.contains({topic, partition});
  }
  [[nodiscard]] size_t size() const { return started_.size(); }
  // Null if none comes in time.
  Fetched next(Millis wait = Millis(100));
  // Ends a wait in another thread.
  void interrupt();

 private:
  std::unique_ptr<rd_kafka_queue_s, void (*)(rd_kafka_queue_s*)> queue_;
  std::set<std::pair<rd_kafka_topic_s*, int32_t>> started_;
};

}  // namespace binwake::kafka
