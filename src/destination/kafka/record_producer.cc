#include "destination/kafka/record_producer.h"

#include <librdkafka/rdkafka.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/ranges.h"
#include "model/setting_ids.h"
#include "net/kafka/topic_admin.h"

namespace binwake::kafka {
namespace {

void add_header(rd_kafka_headers_t* headers, std::string_view name, std::string_view value) {
  rd_kafka_header_add(headers, name.data(), static_cast<ssize_t>(name.size()), value.data(),
                      static_cast<ssize_t>(value.size()));
}

// A topic's setting, and the broker's setting that is its default.
using LimitSetting = std::pair<const char*, const char*>;
constexpr auto kLimitSettings = std::to_array<LimitSetting>({
    {"max.message.bytes", "message.max.bytes"},
    {"segment.bytes", "log.segment.bytes"},
    {"cleanup.policy", "log.cleanup.policy"},
});

// Null if the record has no headers.
rd_kafka_headers_t* new_headers(const RecordBatch& batch, const Record& record) {
  constexpr size_t kUsualCount = 4;
  const std::vector<Header>& common = record.topic->headers;
  if (common.empty() && record.headers.size == 0) {
    return nullptr;
  }
  rd_kafka_headers_t* headers = rd_kafka_headers_new(std::max(common.size(), kUsualCount));
  batch.visit_headers(record, [&](std::string_view name, std::optional<std::string_view> value) {
    add_header(headers, name, value.value_or(std::string_view()));
  });
  for (const Header& header : common) {
    add_header(headers, header.name, header.value);
  }
  return headers;
}

}  // namespace

RecordProducer::RecordProducer(const SinkOptions& options, Log& log, std::stop_token stop,
                               Client::DeliveryReport report, KeysOfTopic keys_of)
    : options_(options),
      log_(log),
      stop_(std::move(stop)),
      report_(std::move(report)),
      keys_of_(std::move(keys_of)) {
  members_.emplace_back(options_.client, log_, report_);
}

int RecordProducer::Member::undelivered() const {
  return rd_kafka_outq_len(client.handle());
}

RecordProducer::Member& RecordProducer::member_with_room() {
  constexpr int kPartitionsPerClient = 250;
  // Each client has a thread and a connection per broker.
  constexpr size_t kClientsMax = 16;
  Member& lightest = *std::ranges::min_element(members_, {}, &Member::partitions);
  if (lightest.partitions < kPartitionsPerClient || members_.size() == kClientsMax ||
      options_.client.contains("transactional.id")) {
    return lightest;
  }
  return members_.emplace_back(options_.client, log_, report_);
}

Client& RecordProducer::client_for(const std::string& topic) {
  Member*& assigned = member_by_topic_[topic];
  if (assigned == nullptr) {
    assigned = &member_with_room();
    ++assigned->partitions;
  }
  return assigned->client;
}

Client& RecordProducer::busiest() {
  return std::ranges::max_element(members_, {}, &Member::undelivered)->client;
}

bool RecordProducer::has_undelivered() const {
  return std::ranges::any_of(members_, &Member::undelivered);
}

void RecordProducer::poll(Millis wait) {
  int served = 0;
  for (Member& member : members_) {
    served += member.client.poll(Millis(0));
  }
  if (served == 0 && wait > Millis(0)) {
    busiest().poll(wait);
  }
}

void RecordProducer::flush(Millis wait) {
  for (const Member& member : members_) {
    if (member.undelivered() > 0) {
      rd_kafka_flush(member.client.handle(), static_cast<int>(wait.count()));
    }
  }
}

void RecordProducer::drain_healthy() {
  const Instant since = std::chrono::steady_clock::now();
  for (Member& member : members_) {
    while (member.undelivered() > 0 &&
           rd_kafka_fatal_error(member.client.handle(), nullptr, 0) == RD_KAFKA_RESP_ERR_NO_ERROR) {
      member.client.wait_for_reports(since);
    }
  }
}

void RecordProducer::throw_if_broken() const {
  for (const Member& member : members_) {
    member.client.throw_if_broken();
  }
}

void RecordProducer::prepare_topics(const RecordBatch& batch) {
  std::vector<const Topic*> opened;
  const Topic* previous = nullptr;
  for (const Record& record : batch.records) {
    if (std::exchange(previous, record.topic) != record.topic && !topics_.contains(record.topic) &&
        std::ranges::find(opened, record.topic) == opened.end()) {
      opened.push_back(record.topic);
    }
  }
  create_missing(opened);
  // Open all topics before waiting for any, so that the broker creates them concurrently.
  for (const Topic* each : opened) {
    Client& client = client_for(each->name);
    topics_.emplace(each, OpenTopic{client, client.open_topic(each->name)});
  }
  for (const Topic* each : opened) {
    OpenTopic& topic = topics_.at(each);
    topic.partitions = await_topic(topic.client, topic.handle.get());
    member_by_topic_.at(each->name)->partitions += topic.partitions - 1;
  }
  for (const Record& record : batch.records) {
    if (record.partition > 0) [[unlikely]] {
      require_partition(record);
    }
  }
}

void RecordProducer::require_partition(const Record& record) {
  OpenTopic& topic = topics_.at(record.topic);
  int& count = topic.partitions;
  if (record.partition >= count) {
    count = await_topic(topic.client, topic.handle.get());
  }
  // Connect only: an outbox names partitions.
  if (record.partition >= count) {
    throw DeliveryError(
        "a row names partition {} of the topic {}, whose last is {}. Add partitions, or take the "
        "partition out of {}. The checkpoint stays before it",
        record.partition, record.topic->name, count - 1, setting::kOutboxPlacement);
  }
}

Client& RecordProducer::admin() {
  const TopicCreation& creation = options_.creation;
  if (creation.is_enabled && creation.admin && !admin_) {
    admin_.emplace(*creation.admin, log_).connect(stop_);
  }
  return admin_ ? *admin_ : first();
}

TopicCreator& RecordProducer::creator() {
  return creator_ ? *creator_ : creator_.emplace(admin(), log_);
}

// Reads the limits of `topic`, and of the next topics by name that have its prefix.
void RecordProducer::read_ahead(const std::string& topic, size_t count) {
  const std::string prefix = topic.substr(0, topic.find('.'));
  std::vector<std::string> names = {topic};
  if (count > 1) {
    const std::set<std::string>& all = creator().topics();
    for (auto next = all.upper_bound(topic); next != all.end() && next->starts_with(prefix) &&
                                             names.size() < count && !limits_.contains(*next);
         ++next) {
      names.push_back(*next);
    }
  }
  auto described = await_topic_settings(admin(), names);
  for (const std::string& name : names) {
    std::erase_if(limits_[name] = std::move(described[name]), [](const auto& setting) {
      return std::ranges::none_of(
          kLimitSettings, [&](const LimitSetting& limit) { return setting.first == limit.first; });
    });
  }
}

std::map<std::string, std::string> RecordProducer::settings_of(const std::string& topic,
                                                               bool is_fresh) {
  // With thousands of tables, a request for each would take minutes on a distant cluster.
  constexpr size_t kSingleReadsMax = 16;
  constexpr size_t kTopicsPerRead = 250;
  if (is_fresh || limits_.size() < kSingleReadsMax) {
    read_ahead(topic, 1);
  } else if (!limits_.contains(topic) && creator().exists(topic)) {
    read_ahead(topic, kTopicsPerRead);
  }
  std::map<std::string, std::string> settings = limits_[topic];
  if (!settings.empty() || creator().exists(topic)) {
    return settings;
  }
  settings = options_.creation.spec_of(topic, keys_of_(topic)).value_or(TopicSpec()).settings;
  for (const auto& [own, brokers] : kLimitSettings) {
    settings.try_emplace(own, find_or(creator().broker_settings(), brokers));
  }
  return settings;
}

void RecordProducer::create_missing(const std::vector<const Topic*>& topics) {
  if (topics.empty() || !options_.creation.is_enabled) {
    return;
  }
  std::map<std::optional<TopicSpec>, std::set<std::string>> missing;
  for (const Topic* topic : topics) {
    if (!creator().exists(topic->name)) {
      missing[options_.creation.spec_of(topic->name, keys_of_(topic->name))].insert(topic->name);
    }
  }
  for (const auto& [spec, names] : missing) {
    if (spec) {
      creator().create_all({names.begin(), names.end()}, *spec,
                           setting::kTopicCreation.spelling(log_.front_end()));
    } else {
      creator().create_ahead_of_broker({names.begin(), names.end()});
    }
  }
}

int RecordProducer::produce(const RecordBatch& batch, const Record& record, void* tag) {
  const std::string_view key = batch.view(record.key).value_or(std::string_view());
  const std::string_view value = batch.view(record.value).value_or(std::string_view());
  // Keyless records go to partition 0. Java's producer scatters them, which loses their order.
  const bool is_pinned = record.topic->is_single_partition || record.key.is_null();
  const int32_t by_default = is_pinned ? 0 : RD_KAFKA_PARTITION_UA;
  const int32_t partition = record.partition >= 0 ? record.partition : by_default;
  const OpenTopic& topic = topics_.at(record.topic);
  rd_kafka_headers_t* headers = new_headers(batch, record);
  const rd_kafka_resp_err_t code =
      rd_kafka_producev(topic.client.handle(), RD_KAFKA_VTYPE_RKT, topic.handle.get(),  //
                        RD_KAFKA_VTYPE_PARTITION, partition,                            //
                        RD_KAFKA_VTYPE_KEY, key.data(), key.size(),                     //
                        RD_KAFKA_VTYPE_VALUE, value.data(), value.size(),               //
                        RD_KAFKA_VTYPE_HEADERS, headers,                                //
                        RD_KAFKA_VTYPE_TIMESTAMP, record.epoch_millis,                  //
                        RD_KAFKA_VTYPE_OPAQUE, tag, RD_KAFKA_VTYPE_END);
  if (code != RD_KAFKA_RESP_ERR_NO_ERROR && headers != nullptr) {
    rd_kafka_headers_destroy(headers);
  }
  return code;
}

}  // namespace binwake::kafka
