#include "net/kafka/probe.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <span>

#include "net/kafka/consumer.h"
#include "net/kafka/handles.h"

namespace binwake::kafka {
namespace {

constexpr int kProbeMillis = 3000;

using Metadata = Owned<const rd_kafka_metadata_t>;

ClientSettings for_single_records(ClientSettings settings) {
  settings["isolation.level"] = "read_uncommitted";
  // A damaged record has to be delivered, so that our own checksum can detect it.
  settings["check.crcs"] = "false";
  settings["allow.auto.create.topics"] = "false";
  settings["max.partition.fetch.bytes"] = "16384";
  return settings;
}

// Metadata of the topics that the client has opened. Null if no broker answers.
Metadata try_metadata(Client& client) {
  const rd_kafka_metadata_t* metadata = nullptr;
  rd_kafka_metadata(client.handle(), 0, nullptr, &metadata, kProbeMillis);
  return {metadata, rd_kafka_metadata_destroy};
}

// A later record, the end, or an offset that is out of range.
bool shows_absence(rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_NO_ERROR || code == RD_KAFKA_RESP_ERR__PARTITION_EOF ||
         code == RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET;
}

}  // namespace

Probe::Probe(const ClientSettings& settings, Log& log, std::stop_token stop)
    : log_(log), stop_(std::move(stop)), client_(for_single_records(settings), log) {}

EndOffsets Probe::read_ends(const std::set<std::string>& topics) {
  EndOffsets ends;
  for (const std::string& topic : topics) {
    client_.topic(topic);
  }
  client_.poll(Millis(0));
  forbidden_.clear();
  const Metadata metadata = topics.empty() ? Metadata(nullptr, nullptr) : try_metadata(client_);
  // A broker that knows of no broker has yet to hear from its controller.
  if (!metadata || metadata->broker_cnt == 0) {
    return ends;
  }
  const auto led = new_partition_list();
  for (const auto& topic : std::span(metadata->topics, metadata->topic_cnt)) {
    if (topic.err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      forbidden_.insert(topic.topic);
      log_.warn_once("this user has no ACL on the topic {}, so a loss there is not noticed",
                     topic.topic);
    }
    const bool is_told = topic.err == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ||
                         (topic.err == RD_KAFKA_RESP_ERR_NO_ERROR && topic.partition_cnt > 0);
    if (!is_told || !topics.contains(topic.topic)) {
      continue;
    }
    ends[topic.topic].resize(static_cast<size_t>(topic.partition_cnt));
    for (const auto& partition : std::span(topic.partitions, topic.partition_cnt)) {
      if (partition.leader >= 0) {
        rd_kafka_topic_partition_list_add(led.get(), topic.topic, partition.id)->offset =
            RD_KAFKA_OFFSET_END;
      }
    }
  }
  if (led->cnt > 0) {
    rd_kafka_offsets_for_times(client_.handle(), led.get(), kProbeMillis);
  }
  for (const rd_kafka_topic_partition_t& each : std::span(led->elems, led->cnt)) {
    if (each.err == RD_KAFKA_RESP_ERR_NO_ERROR && each.offset >= 0) {
      ends[each.topic].at(static_cast<size_t>(each.partition)) = each.offset;
    }
  }
  return ends;
}

LastRecords Probe::read_records(const std::map<Partition, int64_t>& offsets) {
  constexpr size_t kFetchesMax = 64;
  LastRecords records;
  Consumer consumer(client_);
  auto next = offsets.begin();
  Instant last_answer = std::chrono::steady_clock::now();
  while ((next != offsets.end() || consumer.size() > 0) && !stop_.stop_requested() &&
         std::chrono::steady_clock::now() < last_answer + Millis(kProbeMillis)) {
    for (; next != offsets.end() && consumer.size() < kFetchesMax; ++next) {
      consumer.start(next->first, next->second);
    }
    const Consumer::Fetched message = consumer.next();
    if (!message) {
      continue;
    }
    last_answer = std::chrono::steady_clock::now();
    const Partition partition{rd_kafka_topic_name(message->rkt), message->partition};
    const int64_t offset = offsets.at(partition);
    if (message->err == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED) {
      log_.warn_once(
          "this user may not read the topic {}, so a loss there shows only while the topic is "
          "shorter than it was",
          partition.topic);
    } else if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR && message->offset == offset) {
      records[partition] = Message::of(*message).last_record();
    } else if (shows_absence(message->err)) {
      records[partition] = {offset};
    }
    consumer.stop_partition_of(*message);
  }
  return records;
}

EndOffsets EndOffsetPoller::ends(const ClientSettings& settings,
                                 const std::set<std::string>& topics) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(watches_, [](const auto& each) { return each.second.is_finished; });
  const auto [entry, is_new] = watches_.try_emplace(settings);
  Watch& watch = entry->second;
  if (is_new) {
    // The thread outlives the connector that asked first.
    ClientSettings own = settings;
    own.worker_hooks = {};
    watch.thread = std::jthread(
        [this, own, &watch](const std::stop_token& stop) { poll_loop(own, watch, stop); });
  }
  EndOffsets known;
  for (const std::string& topic : topics) {
    watch.last_asked[topic] = clock_.now();
    if (const auto found = watch.ends.find(topic); found != watch.ends.end()) {
      known.insert(*found);
    }
  }
  return known;
}

void EndOffsetPoller::poll_loop(const ClientSettings& settings, Watch& watch,
                                const std::stop_token& stop) {
  constexpr Millis kPeriod{2000};
  constexpr Millis kInterestTime{30'000};
  std::optional<Probe> probe;
  for (Millis pause{0}; clock_.sleep(pause, stop), !stop.stop_requested(); pause = kPeriod) {
    std::unique_lock lock(mutex_);
    const size_t dropped = std::erase_if(watch.last_asked, [&](const auto& each) {
      return clock_.now() - each.second > kInterestTime;
    });
    if (watch.last_asked.empty()) {
      lock.unlock();
      probe.reset();
      lock.lock();
      // A caller may have asked meanwhile. Once `is_finished` is set, this thread takes no further
      // lock, so it can be joined under the mutex.
      watch.is_finished = watch.last_asked.empty();
      if (watch.is_finished) {
        return;
      }
    }
    std::set<std::string> topics;
    for (const auto& [topic, time] : watch.last_asked) {
      topics.insert(topic);
    }
    lock.unlock();
    EndOffsets ends;
    try {
      // A client keeps asking about every topic that it has opened.
      if (dropped > 0) {
        probe.reset();
      }
      ends = (probe ? *probe : probe.emplace(settings, log_, stop)).read_ends(topics);
    } catch (const Error& error) {
      log_.warn_once("cannot watch the topics at {}: {}", settings.at("bootstrap.servers"),
                     error.message());
    }
    lock.lock();
    watch.ends = std::move(ends);
  }
}

}  // namespace binwake::kafka
