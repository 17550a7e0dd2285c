#pragma once

#include "net/kafka/partition_reader.h"

namespace binwake::kafka {

// ACLs keep this login from reading a topic.
class ReadRefused : public DeliveryError {
 public:
  using DeliveryError::DeliveryError;
};

// A topic at one moment.
struct TopicExtent {
  std::string name;
  // Absent if this login may not describe the topic's settings.
  std::optional<bool> is_compacted;
  // For each partition. Empty for a topic that does not exist.
  std::vector<int64_t> starts;
  std::vector<int64_t> ends;
  // Retention has removed records.
  bool is_trimmed = false;

  [[nodiscard]] size_t partitions() const { return ends.size(); }
  [[nodiscard]] bool exists() const { return !ends.empty(); }
  [[nodiscard]] bool is_empty() const { return starts == ends; }
};

// Never creates a topic. Throws ReadRefused.
std::vector<TopicExtent> describe_topics(Fetcher& fetcher, const std::set<std::string>& names);

// Reader of the committed records of some topics, up to their extents' ends, in short steps. It
// waits out an outage or an open transaction, so its caller must have none open before those ends.
class TopicScan {
 public:
  struct Item : Message {
    // An index into the scan's topics.
    size_t topic = 0;
  };
  using Visitor = std::function<void(const Item&)>;

  // It must not outlive the fetcher.
  TopicScan(Fetcher& fetcher, std::vector<TopicExtent> topics);

  // Visits records for a few milliseconds, in order within each partition. Returns whether all
  // have been visited. Throws ReadRefused.
  bool step(const Visitor& visit);

 private:
  void take(const rd_kafka_message_s& message, const Visitor& visit);

  Client& client_;
  std::vector<TopicExtent> topics_;
  Consumer consumer_;
  Instant last_progress_;
};

}  // namespace binwake::kafka
