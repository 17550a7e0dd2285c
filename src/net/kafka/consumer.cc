#include "net/kafka/consumer.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "net/kafka/handles.h"
#include "net/kafka/partition_reader.h"
#include "net/kafka/topic_admin.h"

namespace binwake::kafka {
namespace {

Bytes text_of(const void* data, size_t size) {
  return data == nullptr ? std::nullopt
                         : std::optional(std::string_view(static_cast<const char*>(data), size));
}

ClientSettings for_long_waits(ClientSettings settings) {
  settings["fetch.wait.max.ms"] = "500";
  settings["enable.partition.eof"] = "false";
  settings["enable.auto.offset.store"] = "false";
  settings["auto.offset.reset"] = "earliest";
  // Bounds how long a newly created topic goes unnoticed.
  settings["topic.metadata.refresh.interval.ms"] = "5000";
  return settings;
}

bool waits_briefly(const ClientSettings& settings) {
  constexpr int kJavasMillis = 500;
  const auto wait = settings.find("fetch.wait.max.ms");
  return wait == settings.end() || parse_number<int>(wait->second) < kJavasMillis;
}

}  // namespace

Message Message::of(const rd_kafka_message_t& message) {
  return {text_of(message.key, message.key_len),
          text_of(message.payload, message.len),
          message.offset,
          rd_kafka_message_timestamp(&message, nullptr),
          message.partition,
          &message};
}

std::vector<Header> Message::headers() const {
  return headers_of(*raw);
}

Consumer::Consumer(Client& client)
    : client_(client),
      fetching_(&client),
      may_starve_(waits_briefly(client.settings())),
      queue_(rd_kafka_queue_new(client.handle()), rd_kafka_queue_destroy) {}

Consumer::~Consumer() {
  stop_all();
}

void Consumer::start(const Partition& partition, int64_t offset) {
  start(Started{partition, offset});
}

void Consumer::start(Started started) {
  rd_kafka_topic_t* topic = fetching_->topic(started.partition.topic);
  const int32_t number = started.partition.number;
  if (rd_kafka_consume_start_queue(topic, number, started.offset, queue_.get()) != 0) {
    throw DeliveryError("cannot read the topic {}: {}", started.partition.topic,
                        rd_kafka_err2str(rd_kafka_last_error()));
  }
  started_[{topic, number}] = std::move(started);
}

int Consumer::start_topic(const std::string& topic, int64_t offset) {
  const int partitions = await_topic(client_, client_.topic(topic));
  for (int32_t number = 0; number < partitions; ++number) {
    start({topic, number}, offset);
  }
  return partitions;
}

void Consumer::stop_partition_of(const rd_kafka_message_t& message) {
  started_.erase({message.rkt, message.partition});
  rd_kafka_consume_stop(message.rkt, message.partition);
}

void Consumer::stop_all() {
  for (const auto& [key, started] : started_) {
    rd_kafka_consume_stop(key.first, key.second);
  }
}

Consumer::Fetched Consumer::next(Millis wait) {
  constexpr Millis kStarvedAfter{1000};
  Fetched message(rd_kafka_consume_queue(queue_.get(), static_cast<int>(wait.count())),
                  rd_kafka_message_destroy);
  if (!message) {
    if (fetching_ != &client_) {
      client_.serve_long_poll_client();
    }
    const bool is_owed_records =
        std::ranges::any_of(started_, [](const auto& each) { return !each.second.is_at_end; });
    waited_ = is_owed_records ? waited_ + wait : Millis(0);
    if (may_starve_ && waited_ >= kStarvedAfter) {
      switch_to_long_poll();
    }
    return message;
  }
  waited_ = Millis(0);
  const auto started = started_.find({message->rkt, message->partition});
  const bool is_end = message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF;
  if (started == started_.end()) {
    message.reset();
  } else if (is_end || message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
    started->second.offset = message->offset + (is_end ? 0 : 1);
    started->second.is_at_end = is_end;
  }
  return message;
}

void Consumer::switch_to_long_poll() {
  may_starve_ = false;
  fetching_ = &client_.long_poll_client();
  stop_all();
  queue_.reset(rd_kafka_queue_new(fetching_->handle()));
  for (auto& [key, started] : std::exchange(started_, {})) {
    start(std::move(started));
  }
}

void Consumer::interrupt() {
  rd_kafka_queue_yield(queue_.get());
}

// librdkafka's own end of a partition does not serve: it may be the start of another producer's
// open transaction, with our records behind it, and under steady writes a long poll never reports
// one.
bool Consumer::has_reached_first_end(const rd_kafka_message_t& message) {
  Started& started = started_.at({message.rkt, message.partition});
  if (!started.first_end) {
    // The high watermark of the last fetch response, without a request.
    int64_t low = 0;
    int64_t high = 0;
    rd_kafka_get_watermark_offsets(fetching_->handle(), started.partition.topic.c_str(),
                                   message.partition, &low, &high);
    if (!started.is_at_end && high < started.offset) {
      return false;
    }
    started.first_end = high;
  }
  return started.offset >= *started.first_end;
}

void Consumer::read_to_end(const std::stop_token& stop, const MessageVisitor& visit,
                           const std::function<void()>& while_waiting) {
  std::string cause;
  Instant since = std::chrono::steady_clock::now();
  while (size() > 0) {
    if (stop.stop_requested()) {
      throw Stopped();
    }
    const Fetched message = next();
    if (!message) {
      client_.back_off(since, Millis(0), cause);
      if (while_waiting) {
        while_waiting();
      }
      continue;
    }
    const char* topic = rd_kafka_topic_name(message->rkt);
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      visit(Message::of(*message));
      since = std::chrono::steady_clock::now();
    } else if (message->err != RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      throw DeliveryError("cannot read the topic {}: {}. Check the broker and this user's ACLs",
                          topic, rd_kafka_message_errstr(message.get()));
    }
    if (has_reached_first_end(*message)) {
      stop_partition_of(*message);
    } else if (message->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      cause = fmt::format(
          " (a transaction is open at offset {} in partition {} of the topic {}; if it outlasts "
          "its "
          "time-out, run kafka-transactions.sh find-hanging)",
          message->offset, message->partition, topic);
    }
  }
}

TopicTail::TopicTail(const ClientSettings& settings, std::string name,
                     std::optional<int64_t> offset, Log& log)
    : name_(std::move(name)),
      log_(log),
      client_(for_long_waits(settings), log),
      consumer_(client_) {
  consumer_.start({name_, 0}, offset.value_or(RD_KAFKA_OFFSET_STORED));
}

void TopicTail::read(const MessageVisitor& visit) {
  client_.poll(Millis(0));
  if (client_.is_locked_out()) {
    log_.warn_once(
        "cannot log in to Kafka at {} to read the topic {}. Check its consumer's security settings",
        client_.servers(), name_);
  }
  while (const Consumer::Fetched message = consumer_.next(Millis(0))) {
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) {
      visit(Message::of(*message));
      uncommitted_ = message->offset + 1;
    } else if (message->err == RD_KAFKA_RESP_ERR__BAD_MSG) {
      log_.warn(
          "damaged records of the topic {} are skipped. Check the disk of its leader, and send any "
          "missing request again",
          name_);
    } else {
      log_.warn_once(
          "cannot read the topic {} at present: {}. Check that it exists, and this user's ACLs",
          name_, rd_kafka_err2str(message->err));
    }
  }
}

void TopicTail::commit() {
  if (const std::optional<int64_t> offset = std::exchange(uncommitted_, std::nullopt)) {
    const auto offsets = new_partition_list();
    rd_kafka_topic_partition_list_add(offsets.get(), name_.c_str(), 0)->offset = *offset;
    rd_kafka_commit(client_.handle(), offsets.get(), 1);
  }
}

bool read_topic(Client& client, const std::string& topic, const std::stop_token& stop,
                const MessageVisitor& visit) {
  if (!list_topics(client).contains(topic)) {
    return false;
  }
  Consumer consumer(client);
  consumer.start_topic(topic, RD_KAFKA_OFFSET_BEGINNING);
  consumer.read_to_end(stop, visit);
  return true;
}

void read_latest_records(const ClientSettings& settings, const std::set<std::string>& topics,
                         Log& log, const std::stop_token& stop,
                         const std::function<void(std::string_view, const Message&)>& visit) {
  // Commit markers take up offsets too.
  constexpr int64_t kOffsetsBack = 40;
  constexpr Millis kTimeMax{3000};
  ClientSettings own = settings;
  own["auto.offset.reset"] = "earliest";
  Client client(own, log);
  client.connect(stop);
  Consumer consumer(client);
  for (const auto& [name, layout] : read_layout(client).topics) {
    if (topics.contains(name)) {
      consumer.start_topic(name, RD_KAFKA_OFFSET_TAIL(kOffsetsBack));
    }
  }
  std::map<std::pair<rd_kafka_topic_t*, int32_t>, int64_t> counts;
  const Instant deadline = std::chrono::steady_clock::now() + kTimeMax;
  while (consumer.size() > 0 && std::chrono::steady_clock::now() < deadline) {
    const Consumer::Fetched message = consumer.next();
    if (!message) {
      continue;
    }
    if (message->err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      throw DeliveryError("this user may not read the topic {}. Give it that ACL",
                          rd_kafka_topic_name(message->rkt));
    }
    const bool is_record = message->err == RD_KAFKA_RESP_ERR_NO_ERROR;
    if (is_record) {
      visit(rd_kafka_topic_name(message->rkt), Message::of(*message));
    }
    if (!is_record || ++counts[{message->rkt, message->partition}] == kOffsetsBack) {
      consumer.stop_partition_of(*message);
    }
  }
}

}  // namespace binwake::kafka
