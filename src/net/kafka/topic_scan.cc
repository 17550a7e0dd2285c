#include "net/kafka/topic_scan.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>

#include "base/ranges.h"
#include "net/kafka/topic_admin.h"

namespace binwake::kafka {
namespace {

[[noreturn]] void refuse_read(std::string_view topic) {
  throw ReadRefused("this Kafka user may not read the topic {}. Give it the ACL Read", topic);
}

}  // namespace

std::vector<TopicExtent> describe_topics(Fetcher& fetcher, const std::set<std::string>& names) {
  std::map<std::string, int> present = fetcher.list_topics("");
  std::erase_if(present, [&](const auto& topic) { return !names.contains(topic.first); });
  TopicOffsets starts = fetcher.read_edges(present, Fetcher::Edge::kStart);
  TopicOffsets ends = fetcher.read_edges(present, Fetcher::Edge::kEnd);
  std::vector<TopicExtent> topics;
  for (const std::string& name : names) {
    TopicExtent& topic = topics.emplace_back(TopicExtent{name, {}, starts[name], ends[name]});
    if (!topic.exists()) {
      if (is_forbidden(fetcher.client(), name)) {
        refuse_read(name);
      }
      continue;
    }
    const std::string policy =
        find_or(read_topic_settings(fetcher.client(), name), "cleanup.policy");
    if (!policy.empty()) {
      topic.is_compacted = policy.find("compact") != std::string::npos;
    }
    topic.is_trimmed = policy != "compact" && std::ranges::max(topic.starts) > 0;
  }
  return topics;
}

TopicScan::TopicScan(Fetcher& fetcher, std::vector<TopicExtent> topics)
    : client_(fetcher.client()),
      topics_(std::move(topics)),
      consumer_(client_),
      last_progress_(std::chrono::steady_clock::now()) {
  for (const TopicExtent& topic : topics_) {
    if (topic.is_empty()) {
      continue;
    }
    await_topic(client_, client_.topic(topic.name));
    for (size_t i = 0; i < topic.partitions(); ++i) {
      if (topic.starts[i] < topic.ends[i]) {
        consumer_.start({topic.name, static_cast<int32_t>(i)}, topic.starts[i]);
      }
    }
  }
}

bool TopicScan::step(const Visitor& visit) {
  constexpr Millis kStep{20};
  const Instant end = std::chrono::steady_clock::now() + kStep;
  while (consumer_.size() > 0 && std::chrono::steady_clock::now() < end) {
    if (const Consumer::Fetched message = consumer_.next(kStep)) {
      take(*message, visit);
      last_progress_ = end;
    } else {
      client_.back_off(last_progress_, Millis(0),
                       " (to read a topic, in which a transaction may be open)");
    }
  }
  return consumer_.size() == 0;
}

void TopicScan::take(const rd_kafka_message_t& message, const Visitor& visit) {
  const std::string_view name = rd_kafka_topic_name(message.rkt);
  const bool is_record = message.err == RD_KAFKA_RESP_ERR_NO_ERROR;
  if (message.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
    refuse_read(name);
  }
  if (message.err == RD_KAFKA_RESP_ERR__BAD_MSG) {
    throw DeliveryError("the topic {} has damaged records. Check the disk of its leader", name);
  }
  if (!is_record && message.err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
    throw Unreachable("cannot read the topic {} at present: {}", name,
                      rd_kafka_message_errstr(&message));
  }
  const auto topic = std::ranges::find(topics_, name, &TopicExtent::name);
  const int64_t end = topic->ends.at(message.partition);
  if (is_record && message.offset < end) {
    visit({Message::of(message), static_cast<size_t>(topic - topics_.begin())});
  }
  if (message.offset + (is_record ? 1 : 0) >= end) {
    consumer_.stop_partition_of(message);
  }
}

}  // namespace binwake::kafka
