#include "net/kafka/topic_admin.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <array>
#include <span>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "net/kafka/handles.h"

namespace binwake::kafka {
namespace {

constexpr int kRequestMillis = 5000;

// Of one topic, or of all if `topic` is null.
Owned<const rd_kafka_metadata_t> read_metadata(Client& client, rd_kafka_topic_t* topic) {
  const Instant since = std::chrono::steady_clock::now();
  const rd_kafka_metadata_t* metadata = nullptr;
  while (rd_kafka_metadata(client.handle(), topic == nullptr ? 1 : 0, topic, &metadata,
                           kRequestMillis) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    client.back_off(since, Millis(100));
  }
  return {metadata, rd_kafka_metadata_destroy};
}

Owned<rd_kafka_NewTopic_t> describe(const std::string& name, const TopicSpec& spec) {
  std::array<char, 512> reason{};
  Owned<rd_kafka_NewTopic_t> topic(
      rd_kafka_NewTopic_new(name.c_str(), spec.partitions, spec.replicas, reason.data(),
                            reason.size()),
      rd_kafka_NewTopic_destroy);
  if (!topic) {
    throw DeliveryError("cannot create the topic {}: {}", name, reason.data());
  }
  for (const auto& [key, value] : spec.settings) {
    rd_kafka_NewTopic_set_config(topic.get(), key.c_str(), value.c_str());
  }
  return topic;
}

// Sends one CreateTopics request.
std::vector<CreationResult> request_topics(Client& client, std::span<const std::string> names,
                                           const TopicSpec& spec) {
  std::vector<Owned<rd_kafka_NewTopic_t>> owned;
  std::vector<rd_kafka_NewTopic_t*> topics;
  for (const std::string& name : names) {
    topics.push_back(owned.emplace_back(describe(name, spec)).get());
  }
  const AdminRequest request(client, RD_KAFKA_ADMIN_OP_CREATETOPICS);
  request.set_timeout(2 * kRequestMillis);
  rd_kafka_AdminOptions_set_operation_timeout(request.options(), kRequestMillis, nullptr, 0);
  rd_kafka_CreateTopics(client.handle(), topics.data(), topics.size(), request.options(),
                        request.queue());
  const auto event = request.await_result();
  std::vector<CreationResult> results;
  const auto add = [&](const std::string& name, rd_kafka_resp_err_t code, const char* reason) {
    results.push_back({name, code, reason != nullptr ? reason : rd_kafka_err2str(code)});
  };
  if (const auto code = rd_kafka_event_error(event.get()); code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    for (const std::string& name : names) {
      add(name, code, rd_kafka_event_error_string(event.get()));
    }
    return results;
  }
  size_t count = 0;
  const auto** replies = rd_kafka_CreateTopics_result_topics(event.get(), &count);
  for (const rd_kafka_topic_result_t* reply : std::span(replies, count)) {
    add(rd_kafka_topic_result_name(reply), rd_kafka_topic_result_error(reply),
        rd_kafka_topic_result_error_string(reply));
  }
  return results;
}

// Explains a name collision, since the broker does not say why it creates no topic.
void refuse_collision(Client& client, const std::string& name) {
  const auto unified = [](std::string text) {
    std::ranges::replace(text, '.', '_');
    return text;
  };
  for (const std::string& other : list_topics(client)) {
    if (other != name && unified(other) == unified(name)) {
      throw DeliveryError(
          "Kafka will not create the topic {}, since it differs from {} only in '.' and '_'. {}",
          name, other,
          UserMessage("Leave one table out, or choose another topic.prefix or topic.delimiter")
              .for_pipeline("Leave one table out with --exclude-table, or give another --name"));
    }
  }
}

constexpr int kWantedReplicas = 3;

bool is_there(const CreationResult& result) {
  return result.code == RD_KAFKA_RESP_ERR_NO_ERROR ||
         result.code == RD_KAFKA_RESP_ERR_TOPIC_ALREADY_EXISTS;
}

bool is_transient(const CreationResult& result) {
  return result.code == RD_KAFKA_RESP_ERR__TIMED_OUT ||
         result.code == RD_KAFKA_RESP_ERR__TIMED_OUT_QUEUE ||
         result.code == RD_KAFKA_RESP_ERR__TRANSPORT ||
         result.code == RD_KAFKA_RESP_ERR_REQUEST_TIMED_OUT ||
         result.code == RD_KAFKA_RESP_ERR_NOT_CONTROLLER;
}

void require_created(const CreationResult& result, std::string_view advice) {
  if (!is_there(result)) {
    throw DeliveryError("Kafka will not create the topic {}: {} Create it by hand, or check {}",
                        result.topic, result.reason, advice);
  }
}

using Settings = std::map<std::string, std::string>;

Owned<rd_kafka_event_t> request_settings(Client& client, rd_kafka_ResourceType_t type,
                                         std::span<const std::string> names, bool is_brief) {
  const AdminRequest request(client, RD_KAFKA_ADMIN_OP_DESCRIBECONFIGS);
  std::vector<Owned<rd_kafka_ConfigResource_t>> owned;
  std::vector<rd_kafka_ConfigResource_t*> asked;
  for (const std::string& name : names) {
    owned.emplace_back(rd_kafka_ConfigResource_new(type, name.c_str()),
                       rd_kafka_ConfigResource_destroy);
    asked.push_back(owned.back().get());
  }
  if (is_brief) {
    request.set_timeout(kRequestMillis);
  }
  rd_kafka_DescribeConfigs(client.handle(), asked.data(), asked.size(), request.options(),
                           request.queue());
  return request.await_result();
}

Settings settings_of_resource(const rd_kafka_ConfigResource_t* described, bool only_own) {
  Settings settings;
  size_t count = 0;
  const auto** entries = rd_kafka_ConfigResource_configs(described, &count);
  for (const rd_kafka_ConfigEntry_t* entry : std::span(entries, count)) {
    const char* value = rd_kafka_ConfigEntry_value(entry);
    const bool is_own =
        rd_kafka_ConfigEntry_source(entry) == RD_KAFKA_CONFIG_SOURCE_DYNAMIC_TOPIC_CONFIG;
    if (value != nullptr && (is_own || !only_own)) {
      settings[rd_kafka_ConfigEntry_name(entry)] = value;
    }
  }
  return settings;
}

// By name. It lacks those that the broker does not report.
std::map<std::string, Settings> settings_in(const Owned<rd_kafka_event_t>& event, bool only_own) {
  std::map<std::string, Settings> found;
  if (rd_kafka_event_error(event.get()) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return found;
  }
  size_t count = 0;
  const auto** resources = rd_kafka_DescribeConfigs_result_resources(event.get(), &count);
  for (const rd_kafka_ConfigResource_t* each : std::span(resources, count)) {
    if (rd_kafka_ConfigResource_error(each) == RD_KAFKA_RESP_ERR_NO_ERROR) {
      found[rd_kafka_ConfigResource_name(each)] = settings_of_resource(each, only_own);
    }
  }
  return found;
}

// Absent if the broker does not report them.
std::optional<Settings> read_settings(Client& client, rd_kafka_ResourceType_t type,
                                      const std::string& name, bool only_own = false) {
  // Only a broker itself can tell its settings, and it may have just gone down.
  const bool is_brief = type == RD_KAFKA_RESOURCE_BROKER;
  const auto found = settings_in(request_settings(client, type, {&name, 1}, is_brief), only_own);
  return found.empty() ? std::nullopt : std::optional(found.begin()->second);
}

}  // namespace

std::set<std::string> list_topics(Client& client) {
  const auto metadata = read_metadata(client, nullptr);
  std::set<std::string> names;
  for (const rd_kafka_metadata_topic_t& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    names.insert(topic.topic);
  }
  return names;
}

ClusterLayout read_layout(Client& client) {
  const auto metadata = read_metadata(client, nullptr);
  ClusterLayout cluster;
  for (const rd_kafka_metadata_broker_t& broker :
       std::span(metadata->brokers, metadata->broker_cnt)) {
    cluster.brokers.push_back(broker.id);
  }
  for (const rd_kafka_metadata_topic_t& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    for (const rd_kafka_metadata_partition_t& partition :
         std::span(topic.partitions, topic.partition_cnt)) {
      TopicLayout& layout = cluster.topics[topic.topic];
      layout = {topic.partition_cnt, std::min(layout.replicas, partition.replica_cnt),
                std::min(layout.in_sync, partition.isr_cnt)};
      const std::span replicas(partition.replicas, partition.replica_cnt);
      cluster.replica_holders.insert(replicas.begin(), replicas.end());
    }
  }
  return cluster;
}

std::map<std::string, std::string> read_topic_settings(Client& client, const std::string& name) {
  return read_settings(client, RD_KAFKA_RESOURCE_TOPIC, name).value_or(Settings());
}

std::map<std::string, Settings> await_topic_settings(Client& client,
                                                     std::span<const std::string> names) {
  auto event = request_settings(client, RD_KAFKA_RESOURCE_TOPIC, names, true);
  // Only one more try, since a cluster whose controller is down may still take records.
  if (is_transient({.code = rd_kafka_event_error(event.get())})) {
    read_metadata(client, nullptr);
    event = request_settings(client, RD_KAFKA_RESOURCE_TOPIC, names, true);
  }
  return settings_in(event, false);
}

void change_topic_settings(Client& client, const std::string& name,
                           std::map<std::string, std::string> settings) {
  // AlterConfigs replaces all of a topic's settings.
  std::optional<Settings> present = read_settings(client, RD_KAFKA_RESOURCE_TOPIC, name, true);
  if (!present) {
    throw Unreachable("Kafka does not tell the settings of the topic {}. Try again", name);
  }
  settings.merge(*present);
  const AdminRequest request(client, RD_KAFKA_ADMIN_OP_ALTERCONFIGS);
  const Owned<rd_kafka_ConfigResource_t> topic(
      rd_kafka_ConfigResource_new(RD_KAFKA_RESOURCE_TOPIC, name.c_str()),
      rd_kafka_ConfigResource_destroy);
  rd_kafka_ConfigResource_t* asked = topic.get();
  for (const auto& [key, value] : settings) {
    rd_kafka_ConfigResource_set_config(asked, key.c_str(), value.c_str());
  }
  rd_kafka_AlterConfigs(client.handle(), &asked, 1, nullptr, request.queue());
  const auto event = request.await_result();
  rd_kafka_resp_err_t code = rd_kafka_event_error(event.get());
  if (code == RD_KAFKA_RESP_ERR_NO_ERROR) {
    size_t count = 0;
    code = rd_kafka_ConfigResource_error(
        rd_kafka_AlterConfigs_result_resources(event.get(), &count)[0]);
  }
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR) {
    throw DeliveryError(
        "cannot change the settings of the topic {}: {}. Give this user the right AlterConfigs, or "
        "delete the topic",
        name, rd_kafka_err2str(code));
  }
}

std::map<std::string, std::string> read_broker_settings(Client& client, int id) {
  return read_settings(client, RD_KAFKA_RESOURCE_BROKER, std::to_string(id)).value_or(Settings());
}

bool is_forbidden(Client& consumer, const std::string& name) {
  const TopicHandle topic = consumer.open_topic(name);
  return read_metadata(consumer, topic.get())->topics[0].err ==
         RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED;
}

int await_topic(Client& client, rd_kafka_topic_t* topic) {
  const Instant since = std::chrono::steady_clock::now();
  // Time is counted per response, so that an outage does not use up the time allowed for creation.
  constexpr Millis kPause{20};
  for (Millis missing{0};; missing += kPause) {
    const auto metadata = read_metadata(client, topic);
    const rd_kafka_metadata_topic_t& state = metadata->topics[0];
    if (state.err == RD_KAFKA_RESP_ERR_NO_ERROR && state.partition_cnt > 0) {
      return state.partition_cnt;
    }
    if (state.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART) {
      if (missing == kAnswerTimeout / 5) {
        refuse_collision(client, state.topic);
      }
      if (missing >= kAnswerTimeout) {
        throw DeliveryError(
            "the topic {} does not exist, and the broker does not create it. Create it, or {}",
            state.topic,
            UserMessage("set topic.creation.default.partitions and "
                        "topic.creation.default.replication.factor")
                .for_pipeline("allow this user to create topics"));
      }
    } else if (state.err != RD_KAFKA_RESP_ERR_LEADER_NOT_AVAILABLE &&
               state.err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      throw DeliveryError("Kafka refuses the topic {}: {}. Check its name and this user's ACLs",
                          state.topic, rd_kafka_err2str(state.err));
    }
    std::this_thread::sleep_for(kPause);
    client.warn_if_long(since);
  }
}

TopicCreator::TopicCreator(Client& client, Log& log) : client_(client), log_(log) {
  ClusterLayout cluster = read_layout(client);
  for (const auto& [name, layout] : cluster.topics) {
    topics_.insert(name);
  }
  cluster.replica_holders.insert(cluster.brokers.begin(), cluster.brokers.end());
  broker_count_ = static_cast<int>(cluster.replica_holders.size());
  live_broker_ = cluster.brokers.empty() ? 0 : cluster.brokers[0];
}

const std::map<std::string, std::string>& TopicCreator::broker_settings() {
  if (!broker_settings_) {
    broker_settings_ = read_broker_settings(client_, live_broker_);
  }
  return *broker_settings_;
}

std::optional<int> TopicCreator::broker_number(const std::string& name) {
  const auto found = broker_settings().find(name);
  return found == broker_settings().end() ? std::nullopt : parse_number<int>(found->second);
}

int TopicCreator::safe_replicas() {
  if (broker_count_ <= 1) {
    return kBrokerDefault;
  }
  return std::max(std::min(broker_count_, kWantedReplicas),
                  broker_number("default.replication.factor").value_or(1));
}

bool TopicCreator::is_broker_default_safe() {
  return broker_count_ <= 1 || broker_number("default.replication.factor") == safe_replicas();
}

std::vector<CreationResult> TopicCreator::request(const std::vector<std::string>& names,
                                                  TopicSpec spec) {
  // A KRaft controller refuses a request for more than 10,000 partitions.
  constexpr size_t kTopicsPerRequest = 50;
  const bool picks_replicas = spec.replicas == kSafeReplicas;
  spec.replicas = picks_replicas ? safe_replicas() : spec.replicas;
  const Instant since = std::chrono::steady_clock::now();
  std::vector<CreationResult> results;
  for (std::vector<std::string> pending = names; !pending.empty();) {
    const size_t count = std::min(pending.size(), kTopicsPerRequest);
    std::vector<CreationResult> replies =
        request_topics(client_, std::span(pending).last(count), spec);
    pending.resize(pending.size() - count);
    std::string cause;
    for (CreationResult& reply : replies) {
      // With ZooKeeper, a broker that is down takes no new replica.
      const bool lacks_brokers = picks_replicas && spec.replicas > 1 &&
                                 spec.replicas <= broker_count_ &&
                                 reply.code == RD_KAFKA_RESP_ERR_INVALID_REPLICATION_FACTOR;
      if (lacks_brokers || is_transient(reply)) {
        cause = fmt::format(" (to create the topic {}: {})", reply.topic, reply.reason);
        pending.push_back(reply.topic);
        continue;
      }
      if (is_there(reply)) {
        topics_.insert(reply.topic);
      }
      results.push_back(std::move(reply));
    }
    if (!cause.empty()) {
      client_.back_off(since, Millis(100), cause);
    }
  }
  return results;
}

bool TopicCreator::create(const std::string& name, const TopicSpec& spec, std::string_view advice) {
  const CreationResult result = request({name}, spec).at(0);
  require_created(result, advice);
  return result.code == RD_KAFKA_RESP_ERR_NO_ERROR;
}

void TopicCreator::create_all(const std::vector<std::string>& names, const TopicSpec& spec,
                              std::string_view advice) {
  for (const CreationResult& result : request(names, spec)) {
    require_created(result, advice);
  }
}

void TopicCreator::create_ahead_of_broker(const std::vector<std::string>& names, int partitions) {
  if (names.empty() || (partitions == kBrokerDefault && is_broker_default_safe())) {
    return;
  }
  const auto auto_creation = broker_settings().find("auto.create.topics.enable");
  if (auto_creation != broker_settings().end() && auto_creation->second == "false") {
    return;
  }
  // Asked for the default, a KRaft controller would use its own, which may not be the broker's.
  const TopicSpec spec{partitions == kBrokerDefault
                           ? broker_number("num.partitions").value_or(kBrokerDefault)
                           : partitions};
  for (const CreationResult& result : request(names, spec)) {
    if (!is_there(result)) {
      log_.warn_once(
          "cannot create topics ({}), so they are left to the broker and its "
          "default.replication.factor. Give this user the right Create, or create them by hand",
          error_text(result.code));
    }
  }
}

}  // namespace binwake::kafka
