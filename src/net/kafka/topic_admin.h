#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "net/kafka/client.h"

namespace binwake::kafka {

// These functions wait for a broker indefinitely, and warn meanwhile.

std::set<std::string> list_topics(Client& client);

struct CreationResult {
  std::string topic;
  // librdkafka's error code, and Kafka's message.
  int code = 0;
  std::string reason;
};

// The topic's effective settings. Empty if unavailable, as without the right to describe them.
std::map<std::string, std::string> read_topic_settings(Client& client, const std::string& name);
// The same for several topics, by their names. It waits out an outage.
std::map<std::string, std::map<std::string, std::string>> await_topic_settings(
    Client& client, std::span<const std::string> names);

// Changes the given settings, and keeps the topic's others.
void change_topic_settings(Client& client, const std::string& name,
                           std::map<std::string, std::string> settings);

// As `read_topic_settings`, for a broker, by its id.
std::map<std::string, std::string> read_broker_settings(Client& client, int id);

// A topic's replica counts are those of its weakest partition.
struct TopicLayout {
  int partitions = 0;
  int replicas = INT32_MAX;
  int in_sync = INT32_MAX;
};

struct ClusterLayout {
  // The brokers that are up.
  std::vector<int> brokers;
  // The brokers that hold a replica of any topic, up or not.
  std::set<int> replica_holders;
  std::map<std::string, TopicLayout> topics;
};

ClusterLayout read_layout(Client& client);

// Whether ACLs hide this topic name from the consumer, whether or not the topic exists.
bool is_forbidden(Client& consumer, const std::string& name);

// Waits until the topic exists, and returns its number of partitions. The request lets the broker
// auto-create the topic.
int await_topic(Client& client, rd_kafka_topic_s* topic);

// Creates missing topics, and picks their replication factor where the config names none: three
// replicas, as many as a smaller cluster has brokers, or the broker's default if that is more. It
// reads the cluster's metadata once. Used by one thread, and must not outlive its client.
class TopicCreator {
 public:
  TopicCreator(Client& client, Log& log);

  [[nodiscard]] bool exists(const std::string& name) const { return topics_.contains(name); }
  [[nodiscard]] const std::set<std::string>& topics() const { return topics_; }
  // Empty if this login may not read them.
  const std::map<std::string, std::string>& broker_settings();

  // Returns false if the topic was there already. Throws DeliveryError if Kafka refuses, and
  // `advice` then ends the message.
  bool create(const std::string& name, const TopicSpec& spec, std::string_view advice);
  void create_all(const std::vector<std::string>& names, const TopicSpec& spec,
                  std::string_view advice);

  // For topics that the broker would create on first use, with too few replicas. They keep its
  // other defaults. A topic that this login may not create is left to the broker.
  void create_ahead_of_broker(const std::vector<std::string>& names,
                              int partitions = kBrokerDefault);

 private:
  // A number from the broker's settings. Absent if this login may not read them.
  std::optional<int> broker_number(const std::string& name);
  int safe_replicas();
  bool is_broker_default_safe();
  std::vector<CreationResult> request(const std::vector<std::string>& names, TopicSpec spec);

  Client& client_;
  Log& log_;
  std::set<std::string> topics_;
  // Brokers that are down count too, if they hold a replica.
  int broker_count_ = 0;
  int live_broker_ = 0;
  std::optional<std::map<std::string, std::string>> broker_settings_;
};

}  // namespace binwake::kafka
