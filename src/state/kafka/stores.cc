#include "state/kafka/stores.h"

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace binwake::kafka {
namespace {

MessageVisitor values_to(const std::function<void(std::string_view)>& consume) {
  return [&consume](const Message& record) {
    if (record.value && !record.value->empty()) {
      consume(*record.value);
    }
  };
}

}  // namespace

bool expires_records(std::map<std::string, std::string> settings) {
  constexpr int64_t kFiveYearsMillis = int64_t{5} * 365 * 24 * 3600 * 1000;
  const int64_t millis = parse_number<int64_t>(settings["retention.ms"]).value_or(-1);
  const int64_t bytes = parse_number<int64_t>(settings["retention.bytes"]).value_or(-1);
  return (millis >= 0 && millis < kFiveYearsMillis) || bytes >= 0;
}

OffsetTopic::OffsetTopic(StateTopicOptions options, Log& log, const std::stop_token& stop)
    : topic_(std::move(options), log, stop) {
  const std::string policy = topic_.settings()["cleanup.policy"];
  if (!policy.empty() && policy != "compact") {
    throw DeliveryError(
        "the offset topic {} has cleanup.policy={}, so offsets would expire. Set it to compact",
        topic_.name(), policy);
  }
}

HistoryTopic::HistoryTopic(const StateTopicOptions& options, Log& log, const std::stop_token& stop)
    : topic_(options, log, stop) {
  if (!expires_records(topic_.settings())) {
    return;
  }
  const std::string problem = fmt::format(
      "the history topic {0} expires its records, and a restart needs them all. Run "
      "kafka-configs.sh --bootstrap-server {1} --alter --topic {0} --add-config "
      "retention.ms=-1,retention.bytes=-1",
      topic_.name(), topic_.client().servers());
  // A read-only command only warns.
  if (options.creates_at_once) {
    throw DeliveryError("{}", problem);
  }
  log.warn("{}", problem);
}

std::optional<std::string> OffsetTopic::load_offset(const std::string& key) {
  if (topic_.partitions() == 0 || topic_.skip_first_read()) {
    return std::nullopt;
  }
  has_found_key_ = false;
  std::optional<std::string> latest;
  const auto visit = [&](const Message& record) {
    if (record.key == key) {
      has_found_key_ = true;
      latest = record.value;
    }
  };
  const int home = partition_of(key, topic_.partitions());
  topic_.read(std::array{home}, visit);
  // The key is in another partition if the topic has gained partitions since the write.
  std::vector<int> others;
  for (int partition = 0; partition < topic_.partitions() && !has_found_key_; ++partition) {
    if (partition != home) {
      others.push_back(partition);
    }
  }
  topic_.read(others, visit);
  return latest;
}

void OffsetTopic::store_offset(const std::string& key, const std::string& value) {
  write(key, value, std::nullopt);
}

bool OffsetTopic::try_store_offset(const std::string& key, const std::string& value,
                                   Millis timeout) {
  return write(key, value, timeout);
}

void OffsetTopic::erase_offset(const std::string& key) {
  write(key, std::nullopt, std::nullopt);
}

bool OffsetTopic::write(const std::string& key, Bytes value, std::optional<Millis> timeout) {
  topic_.create_if_missing();
  return topic_.append(partition_of(key, topic_.partitions()), key, {&value, 1}, timeout);
}

void HistoryTopic::read_history(const std::function<void(std::string_view)>& consume) {
  topic_.read(std::array{0}, values_to(consume));
}

void HistoryTopic::read_new_history(const std::function<void(std::string_view)>& consume) {
  topic_.read_new(values_to(consume));
}

void HistoryTopic::append_history(std::span<const std::string> records) {
  topic_.create_if_missing();
  topic_.append(0, std::nullopt, std::vector<Bytes>(records.begin(), records.end()));
}

}  // namespace binwake::kafka
