#include "kafka/stores.h"

#include <librdkafka/rdkafka.h>

#include <array>

namespace binwake::kafka {
namespace {

// Java's choice.
int partition_of(const std::string& key, int partitions) {
  return rd_kafka_msg_partitioner_murmur2(nullptr, key.data(), key.size(), partitions, nullptr,
                                          nullptr);
}

}  // namespace

std::optional<std::string> OffsetTopic::load_offset(const std::string& key) {
  bool is_found = false;
  std::optional<std::string> latest;
  const auto visit = [&](StateTopic::Text each_key, StateTopic::Text value) {
    if (each_key == key) {
      is_found = true;
      latest = value;
    }
  };
  const int home = partition_of(key, topic_.partitions());
  topic_.read(std::array{home}, visit);
  // It is elsewhere if the topic has gained partitions since it was stored.
  std::vector<int> others;
  for (int partition = 0; partition < topic_.partitions() && !is_found; ++partition) {
    if (partition != home) {
      others.push_back(partition);
    }
  }
  topic_.read(others, visit);
  return latest;
}

void OffsetTopic::store_offset(const std::string& key, const std::string& value) {
  topic_.append(partition_of(key, topic_.partitions()), key, {&value, 1});
}

void HistoryTopic::read_history(const std::function<void(std::string_view)>& consume) {
  topic_.read(std::array{0}, [&](StateTopic::Text /*key*/, StateTopic::Text value) {
    if (value && !value->empty()) {
      consume(*value);
    }
  });
}

void HistoryTopic::append_history(std::span<const std::string> records) {
  topic_.append(0, std::nullopt, records);
}

}  // namespace binwake::kafka
