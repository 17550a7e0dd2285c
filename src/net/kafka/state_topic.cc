#include "net/kafka/state_topic.h"

#include <librdkafka/rdkafka.h>

#include "base/error.h"
#include "net/kafka/handles.h"
#include "net/kafka/probe.h"
#include "net/kafka/topic_admin.h"

namespace binwake::kafka {

StateTopic::StateTopic(StateTopicOptions options, Log& log, const std::stop_token& stop)
    : options_(std::move(options)),
      log_(log),
      stop_(stop),
      first_reader_(std::make_unique<Client>(options_.reader, log)) {
  client().connect(stop);
  if (list_topics(client()).contains(name())) {
    partitions_ = await_topic(client(), client().topic(name()));
    return;
  }
  first_reader_.reset();
  if (options_.creates_at_once) {
    create_if_missing();
  }
}

Client& StateTopic::client() {
  if (!writer_) {
    writer_.emplace(options_.writer, log_, std::bind_front(&StateTopic::on_delivered, this));
  }
  last_use_ = std::chrono::steady_clock::now();
  return writer_->client();
}

void StateTopic::close_connections() {
  tail_.reset();
  first_reader_.reset();
  if (writer_ && writer_->unacknowledged() == 0) {
    writer_.reset();
  }
}

void StateTopic::on_delivered(const rd_kafka_message_t& message) {
  if (!offset_validator_.is_real_offset(message.offset)) {
    return;
  }
  const Message written = Message::of(message);
  if (options_.acked_offsets != nullptr) {
    options_.acked_offsets->acknowledge({name(), written.partition}, written.offset,
                                        written.last_record());
  }
  show_to_observer(written);
}

void StateTopic::show_to_observer(const Message& message) const {
  if (options_.observer && message.value) {
    options_.observer(message.offset, *message.value);
  }
}

void StateTopic::throw_if_lost() const {
  if (options_.acked_offsets != nullptr) {
    options_.acked_offsets->throw_if_lost();
  }
}

void StateTopic::create_if_missing() {
  if (partitions_ == 0) {
    is_new_ = TopicCreator(client(), log_).create(name(), options_.spec, options_.replicas_setting);
    partitions_ = await_topic(client(), client().topic(name()));
  }
}

std::map<std::string, std::string> StateTopic::settings() {
  return is_new_ || partitions_ == 0 || !options_.checks_settings
             ? std::map<std::string, std::string>()
             : read_topic_settings(client(), name());
}

void StateTopic::read(std::span<const int> partitions, const MessageVisitor& visit) {
  if (partitions_ == 0 || partitions.empty() || skip_first_read()) {
    return;
  }
  const std::unique_ptr<Client> owned =
      first_reader_ ? std::move(first_reader_) : std::make_unique<Client>(options_.reader, log_);
  Client& reader = *owned;
  if (!has_written_) {
    reader.connect(stop_);
  }
  await_topic(reader, reader.topic(name()));
  Consumer consumer(reader);
  for (const int partition : partitions) {
    consumer.start({name(), partition}, RD_KAFKA_OFFSET_BEGINNING);
  }
  const auto take = [&](const Message& each) {
    if (each.partition == 0 && !is_followed_) {
      unread_offset_ = each.offset + 1;
    }
    show_to_observer(each);
    visit(each);
  };
  consumer.read_to_end(stop_, take, [this] { throw_if_lost(); });
}

bool StateTopic::may_have_new_records() const {
  EndOffsetPoller* end_poller = options_.reader.worker_hooks.end_poller;
  if (end_poller == nullptr) {
    return true;
  }
  const EndOffsets ends = end_poller->ends(options_.reader, {name()});
  return !ends.empty() && !ends.at(name()).empty() && ends.at(name())[0] > unread_offset_;
}

void StateTopic::read_new(const MessageVisitor& visit) {
  constexpr Millis kQuietTime{3000};
  const Instant now = std::chrono::steady_clock::now();
  is_followed_ = true;
  if (!may_have_new_records()) {
    if (now - last_use_ > kQuietTime) {
      close_connections();
    }
    return;
  }
  last_use_ = now;
  if (!tail_) {
    tail_.emplace(options_.reader, name(), unread_offset_, log_);
  }
  tail_->read([&](const Message& each) {
    unread_offset_ = each.offset + 1;
    show_to_observer(each);
    visit(each);
  });
}

bool StateTopic::append(int partition, Bytes key, std::span<const Bytes> values,
                        std::optional<Millis> timeout) {
  is_new_ = false;
  has_written_ = true;
  first_reader_.reset();
  Client& writer = client();
  for (const Bytes& value : values) {
    writer_->send(name(), partition, key, value);
  }
  const Instant since = std::chrono::steady_clock::now();
  while (writer_->unacknowledged() > 0 && writer_->failure() == 0) {
    if (timeout && std::chrono::steady_clock::now() - since >= *timeout) {
      return false;
    }
    writer.wait_for_reports(since);
    throw_if_lost();
    writer.throw_if_broken();
  }
  if (const int failure = writer_->failure()) {
    throw_if_topic_is_missing(failure, name());
    writer.throw_if_broken();
    throw DeliveryError(
        "cannot write to the topic {}: {}. Check the topic's limits and this user's ACLs", name(),
        error_text(failure));
  }
  return true;
}

}  // namespace binwake::kafka
