#include "commands/compare/matcher.h"

#include "commands/compare/difference.h"
#include "encode/debezium/encoder.h"

namespace binwake::compare {
namespace {

// Leaves out the schema, which is the same for many records.
std::string summary_of(const NormalizedRecord& normalized) {
  const std::string_view text = normalized.value.empty() ? normalized.key : normalized.value;
  const size_t payload = text.find(R"("payload":{)");
  return (normalized.value.empty() ? "a tombstone for " : "") +
         excerpt(text.substr(payload == std::string_view::npos ? 0 : payload));
}

}  // namespace

void Matcher::add(const RecordBatch& batch, const Record& record) {
  std::vector<Header> headers;
  std::vector<std::string> corrections;
  batch.visit_headers(record, [&](std::string_view name, std::optional<std::string_view> value) {
    if (name == debezium::kCorrectionHeader) {
      corrections.emplace_back(value.value_or(""));
    } else {
      headers.push_back({std::string(name), std::string(value.value_or(""))});
    }
  });
  headers.insert(headers.end(), record.topic->headers.begin(), record.topic->headers.end());
  last_ = normalizer_.normalize(batch.view(record.key), batch.view(record.value), headers, last_);
  match({record.topic->name, record.topic->is_single_partition || record.partition == 0}, last_,
        corrections);
}

void Matcher::match(const Topic& topic, const NormalizedRecord& ours,
                    const std::vector<std::string>& corrections) {
  const std::optional<PublishedRecords::Entry> entry = published_.pair_with(topic.name, ours);
  if (!entry) {
    count_missing(topic, ours);
    return;
  }
  PublishedRecords::Partition& partition = *entry->partition;
  const auto placed = [&](Example example) {
    example.topic = topic.name;
    example.place = ours.place.to_string();
    example.partition = partition.number;
    example.offset = entry->offset;
    return example;
  };
  const bool is_in_order = std::exchange(partition.paired_offset, entry->offset) < entry->offset;
  const int number = published_.partition_for(topic.name, ours, topic.is_single_partition)->number;
  Difference difference;
  if (!entry->is_equal) {
    difference = explain(published_.fetch(*entry), ours, columns_.at(topic.name));
  }
  const bool is_tolerable = entry->is_equal || !difference.departure.empty();
  if (is_tolerable && number != partition.number) {
    difference = {ours.key.empty() ? "the partition of a record with no key" : "",
                  {.field = "partition",
                   .theirs = std::to_string(partition.number),
                   .ours = std::to_string(number)}};
  }
  if (difference.departure.empty() && !difference.example.field.empty()) {
    outcome_.faults[Outcome::kChanged].add(placed(difference.example));
  } else if (!is_in_order && !partition.is_compacted && !partition.has_lost_start) {
    outcome_.faults[Outcome::kOutOfOrder].add(placed({.theirs = summary_of(ours)}));
  } else if (!difference.departure.empty()) {
    outcome_.departures[difference.departure].add(placed(difference.example));
  } else if (corrections.empty()) {
    ++outcome_.equal;
  }
  for (const std::string& correction : corrections) {
    outcome_.departures[correction].add(placed({}));
  }
}

void Matcher::count_missing(const Topic& topic, const NormalizedRecord& ours) {
  const PublishedRecords::Partition* partition =
      published_.partition_for(topic.name, ours, topic.is_single_partition);
  const bool is_expected =
      ours.place.is_before(stored_) ||
      (partition != nullptr && !ours.key.empty() && ours.place.is_before(partition->furthest));
  const bool may_be_removed =
      partition != nullptr &&
      (partition->is_compacted || (partition->has_lost_start &&
                                   !(partition->first && partition->first->is_before(ours.place))));
  if (!is_expected) {
    ++outcome_.unpublished;
  } else if (may_be_removed) {
    ++outcome_.removed;
  } else {
    outcome_.faults[Outcome::kMissing].add(
        {.topic = topic.name, .place = ours.place.to_string(), .ours = summary_of(ours)});
  }
}

void Matcher::finish() {
  Tally& extra = outcome_.faults[Outcome::kExtra];
  published_.visit_unpaired([&](const PublishedRecords::Entry& entry) {
    if (entry.is_equal) {
      ++outcome_.repeated;
      return;
    }
    const NormalizedRecord theirs =
        extra.count < Tally::kExamplesMax ? published_.fetch(entry) : NormalizedRecord();
    extra.add({.topic = entry.partition->topic,
               .place = theirs.place.to_string(),
               .partition = entry.partition->number,
               .offset = entry.offset,
               .theirs = summary_of(theirs)});
  });
}

}  // namespace binwake::compare
