#include "runtime/worker/samples.h"

#include <algorithm>

#include "encode/avro/registry.h"
#include "net/kafka/consumer.h"

namespace binwake::worker {
namespace {

using Bytes = std::optional<std::string_view>;

Sample sample_of(std::string_view topic, int64_t epoch_millis, Bytes key, Bytes value) {
  const auto cut = [](Bytes bytes) {
    return bytes ? std::optional(std::string(bytes->substr(0, Sample::kBytesMax))) : std::nullopt;
  };
  return {std::string(topic), epoch_millis, cut(key), cut(value),
          std::max(key.value_or("").size(), value.value_or("").size()) > Sample::kBytesMax};
}

Bytes without_avro(Bytes bytes, const kafka::Message& message, avro::Registry* registry,
                   Buffer& json, const avro::CallContext& waiter) {
  if (registry == nullptr || !bytes || registry->framing().is_json()) {
    return bytes;
  }
  const auto framed = registry->framing().split(*bytes, [&] { return message.headers(); });
  if (!framed) {
    return bytes;
  }
  registry->append_as_json(json, *framed, waiter);
  return json.view();
}

}  // namespace

void RecentSamples::take_from(const RecordBatch& batch) {
  // Bounds the cost for a busy stream.
  constexpr size_t kPerBatch = 5;
  const std::scoped_lock lock(mutex_);
  for (const binwake::Record& record :
       std::span(batch.records).last(std::min(batch.records.size(), kPerBatch))) {
    samples_.push_front(sample_of(record.topic->name, Clock().epoch_millis(),
                                  batch.view(record.key), batch.view(record.value)));
  }
  samples_.resize(std::min(samples_.size(), Sample::kCountMax));
}

std::vector<Sample> RecentSamples::read() const {
  const std::scoped_lock lock(mutex_);
  return {samples_.begin(), samples_.end()};
}

std::vector<Sample> read_samples(const config::ConnectorConfig& config,
                                 const std::set<std::string>& topics, Log& log,
                                 const std::stop_token& stop) {
  const avro::CallContext waiter{log, stop};
  const auto key_registry = avro::open_registry(config.pipeline.encoding.key);
  const auto value_registry = avro::open_registry(config.pipeline.encoding.value);
  std::vector<Sample> samples;
  const auto add = [&](std::string_view topic, const kafka::Message& message) {
    Buffer key;
    Buffer value;
    const auto place = std::ranges::lower_bound(samples, message.epoch_millis, std::greater(),
                                                &Sample::epoch_millis);
    samples.insert(
        place,
        sample_of(topic, message.epoch_millis,
                  without_avro(message.key, message, key_registry.get(), key, waiter),
                  without_avro(message.value, message, value_registry.get(), value, waiter)));
    samples.resize(std::min(samples.size(), Sample::kCountMax));
  };
  kafka::read_latest_records(config.kafka->reader, topics, log, stop, add);
  return samples;
}

}  // namespace binwake::worker
