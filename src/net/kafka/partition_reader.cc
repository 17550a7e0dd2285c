#include "net/kafka/partition_reader.h"

#include <librdkafka/rdkafka.h>

#include <span>

#include "net/kafka/handles.h"
#include "net/kafka/topic_admin.h"

namespace binwake::kafka {
namespace {

ClientSettings for_reading(ClientSettings settings, const std::string& isolation) {
  settings["isolation.level"] = isolation;
  settings["enable.partition.eof"] = "true";
  settings["allow.auto.create.topics"] = "false";
  settings["fetch.wait.max.ms"] = "20";
  // These limits apply to each partition.
  settings["queued.max.messages.kbytes"] = "4096";
  settings["max.partition.fetch.bytes"] = "262144";
  settings["fetch.queue.backoff.ms"] = "5";
  return settings;
}

[[noreturn]] void throw_unreadable(std::string_view topic, rd_kafka_resp_err_t code) {
  if (code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
    throw DeliveryError("may not read the topic {}. Check this user's ACLs", topic);
  }
  if (code == RD_KAFKA_RESP_ERR__BAD_MSG) {
    throw DeliveryError("the topic {} has damaged records. Check the disk of its leader", topic);
  }
  throw Unreachable("cannot read the topic {} at present: {}", topic, rd_kafka_err2str(code));
}

TopicOffsets ask_offsets(Client& client, const std::map<std::string, int>& topics, int64_t time) {
  if (topics.empty()) {
    return {};
  }
  const auto list = new_partition_list();
  TopicOffsets offsets;
  for (const auto& [name, partitions] : topics) {
    offsets[name].resize(partitions);
    for (int partition = 0; partition < partitions; ++partition) {
      rd_kafka_topic_partition_list_add(list.get(), name.c_str(), partition)->offset = time;
    }
  }
  client.poll(Millis(0));
  const rd_kafka_resp_err_t code = rd_kafka_offsets_for_times(
      client.handle(), list.get(), static_cast<int>(kAnswerTimeout.count()));
  for (const rd_kafka_topic_partition_t& each : std::span(list->elems, list->cnt)) {
    // After a failure, the offset field still holds the requested timestamp.
    if (each.err != RD_KAFKA_RESP_ERR_NO_ERROR || code != RD_KAFKA_RESP_ERR_NO_ERROR ||
        (each.offset < 0 && time < 0)) {
      throw_unreadable(each.topic, each.err != RD_KAFKA_RESP_ERR_NO_ERROR ? each.err : code);
    }
    offsets[each.topic].at(each.partition) = each.offset;
  }
  return offsets;
}

}  // namespace

Fetcher::Fetcher(const ClientSettings& settings, Log& log, std::stop_token stop)
    : log_(log),
      stop_(std::move(stop)),
      client_(for_reading(settings, "read_committed"), log),
      watcher_(for_reading(settings, "read_uncommitted"), log) {
  client_.connect(stop_);
  watcher_.connect(stop_);
}

std::map<std::string, int> Fetcher::list_topics(const std::string& prefix) {
  std::map<std::string, int> topics;
  for (const auto& [name, layout] : read_layout(watcher_).topics) {
    if (name.starts_with(prefix)) {
      topics[name] = layout.partitions;
    }
  }
  return topics;
}

TopicOffsets Fetcher::read_edges(const std::map<std::string, int>& topics, Edge edge) {
  // The protocol accepts these two logical offsets in place of a timestamp.
  return ask_offsets(edge == Edge::kCommittedEnd ? client_ : watcher_, topics,
                     edge == Edge::kStart ? RD_KAFKA_OFFSET_BEGINNING : RD_KAFKA_OFFSET_END);
}

TopicOffsets Fetcher::read_offsets_at(const std::map<std::string, int>& topics,
                                      int64_t epoch_millis) {
  return ask_offsets(watcher_, topics, std::max<int64_t>(epoch_millis, 0));
}

PartitionReader::PartitionReader(Fetcher& fetcher, std::string topic, int partition)
    : fetcher_(fetcher),
      partition_{std::move(topic), partition},
      next_(nullptr, rd_kafka_message_destroy) {
  if (!fetcher.awaited_topics_.contains(partition_.topic)) {
    // A fetch that starts before its leader is known waits half a second.
    await_topic(fetcher.client_, fetcher.client_.topic(partition_.topic));
    fetcher.awaited_topics_.insert(partition_.topic);
  }
}

void PartitionReader::seek(int64_t offset) {
  next_.reset();
  consumer_.reset();
  position_ = offset;
}

const rd_kafka_message_s* PartitionReader::peek(int64_t end) {
  constexpr int kWaitsPerWarning = 100;
  for (int waits = 1; !next_ && position_ < end; ++waits) {
    if (!consumer_) {
      consumer_.emplace(fetcher_.client_).start(partition_, position_);
    }
    if (fetcher_.stop_.stop_requested()) {
      throw Stopped();
    }
    next_ = consumer_->next();
    if (!next_) {
      if (waits % kWaitsPerWarning == 0) {
        fetcher_.log_.warn(
            "still waiting for partition {} of the topic {}: its broker is away, or a transaction "
            "is open",
            partition_.number, partition_.topic);
      }
    } else if (next_->err == RD_KAFKA_RESP_ERR__PARTITION_EOF) {
      position_ = std::max(position_, next_->offset);
      next_.reset();
    } else if (next_->err != RD_KAFKA_RESP_ERR_NO_ERROR) {
      throw_unreadable(partition_.topic, next_->err);
    } else {
      position_ = next_->offset + 1;
    }
  }
  return next_ && next_->offset < end ? next_.get() : nullptr;
}

std::vector<Header> headers_of(const rd_kafka_message_s& message) {
  std::vector<Header> all;
  rd_kafka_headers_t* headers = nullptr;
  if (rd_kafka_message_headers(&message, &headers) != RD_KAFKA_RESP_ERR_NO_ERROR) {
    return all;
  }
  const char* name = nullptr;
  const void* value = nullptr;
  size_t size = 0;
  while (rd_kafka_header_get_all(headers, all.size(), &name, &value, &size) ==
         RD_KAFKA_RESP_ERR_NO_ERROR) {
    all.push_back(
        {name, value == nullptr ? "" : std::string(static_cast<const char*>(value), size)});
  }
  return all;
}

bool has_header(const rd_kafka_message_s& message, const char* name) {
  rd_kafka_headers_t* headers = nullptr;
  const void* value = nullptr;
  size_t size = 0;
  return rd_kafka_message_headers(&message, &headers) == RD_KAFKA_RESP_ERR_NO_ERROR &&
         rd_kafka_header_get_last(headers, name, &value, &size) == RD_KAFKA_RESP_ERR_NO_ERROR;
}

}  // namespace binwake::kafka
