#include "destination/topic_limits.h"

#include <bit>

#include "model/setting_ids.h"

namespace binwake::destination {
namespace {

// Leaves room for an update of the row, which carries it twice.
size_t ample_limit(size_t bytes) {
  constexpr size_t kProducerLimitMax = 1'000'000'000;
  return std::min(std::bit_ceil(2 * bytes), kProducerLimitMax);
}

std::string raise_command(const TopicLimits& limits, size_t bytes) {
  return fmt::format("{}max.message.bytes={}{}", limits.alter_command,
                     std::max(bytes, limits.message_bytes),
                     limits.segment_bytes < bytes ? fmt::format(",segment.bytes={}", bytes) : "");
}

}  // namespace

size_t record_bytes(const RecordBatch& batch, const Record& record) {
  constexpr size_t kFramingBytes = 36;
  size_t size = kFramingBytes + record.key.size + record.value.size;
  batch.visit_headers(record, [&](std::string_view name, std::optional<std::string_view> value) {
    size += name.size() + value.value_or("").size() + 2;
  });
  for (const Header& header : record.topic->headers) {
    size += header.name.size() + header.value.size() + 2;
  }
  return size;
}

Error LargeRecord::error(size_t producer_bytes_max, const TopicLimits* limits) const {
  const size_t wanted = ample_limit(bytes);
  const bool raises_topic = limits != nullptr && !limits->surely_fits(bytes);
  const std::string command = raises_topic ? raise_command(*limits, wanted) : "";
  UserMessage limit("the producer's size limit of {} bytes for the topic {}", producer_bytes_max,
                    topic);
  UserMessage step("set {} to {}{}", setting::kRequestSize, wanted,
                   raises_topic ? fmt::format(", run `{}`", command) : "");
  if (raises_topic && bytes <= producer_bytes_max) {
    limit = UserMessage("the size limit of the topic {}{}", topic,
                        limits->is_known ? fmt::format(", {} bytes", limits->bytes_max()) : "");
    step = UserMessage("run `{}`", command);
  }
  return Error(fault(),
               "{} makes a record of {} bytes, which is over {}. To publish it, {} and start "
               "again. Or leave out its largest column, {}, with {}",
               row, bytes, limit, step, column, setting::kExcludeColumns);
}

}  // namespace binwake::destination
