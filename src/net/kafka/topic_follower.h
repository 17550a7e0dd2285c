#pragma once

#include <condition_variable>
#include <thread>

#include "net/kafka/consumer.h"

namespace binwake::kafka {

// Reader that follows topics on its own thread, and tracks its position.
class TopicFollower {
 public:
  struct Subscription {
    std::string name;
    // If false, starts at the current end.
    bool from_beginning = true;
    // 0 for all.
    int partitions = 0;
  };
  // The first argument is the topic's index in the list.
  using Visitor = std::function<void(size_t, const Message&)>;

  TopicFollower(const ClientSettings& settings, const std::vector<Subscription>& topics, Log& log,
                const std::stop_token& stop, Visitor visit);

  // Waits until the follower has reached the end of each partition once.
  void await_start(const std::stop_token& stop);
  // Waits until every record before `offset` in partition 0 of the first topic has been visited.
  // Returns false on a timeout.
  bool await(int64_t offset, Millis timeout);

 private:
  void follow(const std::stop_token& stop);
  void take(const rd_kafka_message_s& message);

  Log& log_;
  Visitor visit_;
  Client client_;
  std::vector<Subscription> topics_;
  Consumer consumer_;

  std::mutex mutex_;
  std::condition_variable_any advanced_;
  std::set<Partition> unread_;  // guarded by mutex_
  int64_t position_ = 0;        // guarded by mutex_
  // Damaged records were skipped. The position stays before them, so that nothing is decided
  // without those records.
  bool has_gap_ = false;  // guarded by mutex_
  std::string refusal_;   // guarded by mutex_
  std::jthread reader_;
};

}  // namespace binwake::kafka
