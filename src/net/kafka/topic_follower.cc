#include "net/kafka/topic_follower.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>

#include "net/kafka/topic_admin.h"

namespace binwake::kafka {
namespace {

ClientSettings for_following(ClientSettings settings) {
  settings["fetch.wait.max.ms"] = "500";
  settings["auto.offset.reset"] = "earliest";
  return settings;
}

}  // namespace

TopicFollower::TopicFollower(const ClientSettings& settings,
                             const std::vector<Subscription>& topics, Log& log,
                             const std::stop_token& stop, Visitor visit)
    : log_(log),
      visit_(std::move(visit)),
      client_(for_following(settings), log),
      topics_(topics),
      consumer_(client_) {
  client_.connect(stop);
  for (const Subscription& topic : topics) {
    const int partitions = await_topic(client_, client_.topic(topic.name));
    for (int32_t each = 0; each < (topic.partitions > 0 ? topic.partitions : partitions); ++each) {
      consumer_.start({topic.name, each},
                      topic.from_beginning ? RD_KAFKA_OFFSET_BEGINNING : RD_KAFKA_OFFSET_END);
      unread_.insert({topic.name, each});
    }
  }
  reader_ = std::jthread([this](const std::stop_token& ended) { follow(ended); });
}

void TopicFollower::await_start(const std::stop_token& stop) {
  constexpr Millis kWarningPeriod{10'000};
  std::unique_lock lock(mutex_);
  const auto is_settled = [&] { return unread_.empty() || !refusal_.empty(); };
  while (!advanced_.wait_for(lock, stop, kWarningPeriod, is_settled)) {
    if (stop.stop_requested()) {
      throw Stopped();
    }
    log_.warn("still reading the topic {}", unread_.begin()->topic);
  }
  if (!refusal_.empty()) {
    throw DeliveryError("{}", refusal_);
  }
}

bool TopicFollower::await(int64_t offset, Millis timeout) {
  std::unique_lock lock(mutex_);
  return advanced_.wait_for(lock, timeout, [&] { return position_ >= offset; });
}

void TopicFollower::follow(const std::stop_token& stop) {
  const std::stop_callback wake(stop, [this] { consumer_.interrupt(); });
  while (!stop.stop_requested()) {
    if (const Consumer::Fetched message = consumer_.next(Millis(1000))) {
      take(*message);
    }
    client_.poll(Millis(0));
  }
}

void TopicFollower::take(const rd_kafka_message_t& message) {
  const std::string name = rd_kafka_topic_name(message.rkt);
  const auto topic =
      static_cast<size_t>(std::ranges::find(topics_, name, &Subscription::name) - topics_.begin());
  const bool is_end = message.err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  if (message.err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    visit_(topic, Message::of(message));
  }
  const std::scoped_lock lock(mutex_);
  if (message.err != RD_KAFKA_RESP_ERR_NO_ERROR && !is_end) {
    const std::string problem =
        fmt::format("cannot read the topic {}: {}. Check it on the broker, and this user's ACLs",
                    name, rd_kafka_message_errstr(&message));
    log_.warn_once("{}", problem);
    // librdkafka continues after a damaged batch.
    if (message.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED ||
        message.err == RD_KAFKA_RESP_ERR__BAD_MSG) {
      refusal_ = problem;
    }
    has_gap_ = has_gap_ || (topic == 0 && message.err == RD_KAFKA_RESP_ERR__BAD_MSG);
  } else if (topic == 0 && message.partition == 0 && !has_gap_) {
    // The end offset is also past the commit markers, which are never delivered.
    position_ = message.offset + (is_end ? 0 : 1);
  }
  if (is_end) {
    unread_.erase({name, message.partition});
  }
  advanced_.notify_all();
}

}  // namespace binwake::kafka
