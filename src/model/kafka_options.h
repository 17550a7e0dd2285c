#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/selection.h"
#include "model/token_source.h"

namespace binwake::kafka {

class EndOffsetPoller;
class AckedOffsets;

// What a worker adds to the clients of its connectors.
struct WorkerHooks {
  // Once a stop is requested here, every wait for Kafka ends with a DeliveryError.
  std::stop_token give_up;
  // If set, idle clients are closed, and this poller watches their topics.
  EndOffsetPoller* end_poller = nullptr;
};

// Client properties under librdkafka's names.
struct ClientSettings : std::map<std::string, std::string> {
  using map::map;

  // For OAUTHBEARER.
  std::optional<auth::TokenSource> token_source;
  // Refreshes the login. Set if the login comes from a config provider. Throws TransientError.
  std::function<ClientSettings()> read_login_again;
  // Shared by all copies. After one successful login, a refused login counts as an outage, because
  // the password may be in rotation.
  std::shared_ptr<std::atomic<bool>> has_logged_in = std::make_shared<std::atomic<bool>>();
  // Keeps the in-memory files open that the settings name.
  std::vector<std::shared_ptr<void>> files;
  WorkerHooks worker_hooks;
  // A kafka:// URL gave these settings, so the advice at a failure is about that URL.
  bool is_from_url = false;
};

// The default of `message.max.bytes`, which is that of Java's producer.
constexpr size_t kDefaultRecordBytesMax = size_t{1} << 20;

// The largest record that a producer with these settings takes.
inline size_t record_bytes_max(const ClientSettings& settings) {
  const auto found = settings.find("message.max.bytes");
  return found == settings.end() ? kDefaultRecordBytesMax : std::stoul(found->second);
}

// For a count of partitions or replicas.
constexpr int kBrokerDefault = -1;
// For a replication factor that the config does not name. TopicCreator picks it.
constexpr int kSafeReplicas = 0;

// How to create a topic.
struct TopicSpec {
  int partitions = kBrokerDefault;
  int replicas = kSafeReplicas;
  std::map<std::string, std::string> settings;

  auto operator<=>(const TopicSpec&) const = default;
};

struct TopicGroup {
  NameFilter topics;
  TopicSpec spec;
};

// What the keys of a table's records are good for.
enum class TopicKeys : uint8_t {
  kUnique,   // each row has its own
  kShared,   // several rows may have the same
  kMissing,  // some rows, or all, have none
};

struct TopicCreation {
  // If false, topic creation is left to the broker.
  bool is_enabled = true;
  // The first group that admits a topic says how to create it. With no group, a topic gets the
  // broker's defaults, and enough replicas.
  std::vector<TopicGroup> groups;
  // The topic of a table with unique keys is compacted, and no other is. Records with no key get a
  // topic with one partition, in which one truncate event can stand for all rows.
  bool compacts_keyed_tables = false;
  // Absent if the producer's own login creates the topics.
  std::optional<ClientSettings> admin;

  // Absent if the topic gets the broker's defaults.
  [[nodiscard]] std::optional<TopicSpec> spec_of(const std::string& topic, TopicKeys keys) const {
    for (const TopicGroup& group : groups) {
      if (!is_enabled || !group.topics.admits(topic)) {
        continue;
      }
      TopicSpec spec = group.spec;
      if (compacts_keyed_tables) {
        spec.settings["cleanup.policy"] = keys == TopicKeys::kUnique ? "compact" : "delete";
        spec.partitions = keys == TopicKeys::kMissing ? 1 : spec.partitions;
      }
      return spec;
    }
    return std::nullopt;
  }
};

struct TransactionOptions {
  Millis timeout;
  std::string offset_topic;
};

struct SinkOptions {
  ClientSettings client;
  TopicCreation creation;
  // Bounds on what is sent and not yet acknowledged. One batch may always go.
  size_t queue_records_max = 8192;
  size_t queue_bytes_max = size_t{16} << 20;
  // For exactly once. The client's settings then have the transactional id.
  std::optional<TransactionOptions> transactions;
  // If set, receives every acknowledgement. A loss that it detects stops the sink.
  AckedOffsets* acked_offsets = nullptr;
  std::set<std::string> unwatched_topics;
};

struct SignalTopicOptions {
  std::string name;
  // Only the records with this key are the connector's.
  std::string key;
  ClientSettings reader;
  // If false, a missing topic is left to the broker.
  bool is_creation_enabled = true;
};

struct StateTopicOptions {
  std::string name;
  TopicSpec spec;
  // The config key for the replication factor, for messages.
  std::string replicas_setting;
  ClientSettings writer;
  ClientSettings reader;
  // If false, a missing topic reads as empty, and the first write creates it.
  bool creates_at_once = true;
  // If false, an existing topic's settings are accepted unchecked.
  bool checks_settings = true;
  // See SinkOptions::acked_offsets.
  AckedOffsets* acked_offsets = nullptr;
  // Sees each value that is written or read, with its offset.
  std::function<void(int64_t, std::string_view)> observer;
};

// A Connect cluster, as its worker file describes it. A name that the file lacks is empty.
struct WorkerOptions {
  ClientSettings link;
  std::string group;
  std::string status_topic;

  // binwake's workers keep out of Connect's group, whose protocol they do not speak.
  [[nodiscard]] std::string own_group() const { return group + "-binwake"; }
};

}  // namespace binwake::kafka
