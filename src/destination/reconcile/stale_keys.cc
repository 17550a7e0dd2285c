#include "destination/reconcile/stale_keys.h"

#include <algorithm>

#include "base/cursor.h"
#include "base/text.h"

namespace binwake::reconcile {
namespace {

constexpr size_t kNameHashBytes = 4;
constexpr size_t kTextHashBytes = 8;
constexpr size_t kFieldHashBytes = kNameHashBytes + kTextHashBytes;
constexpr int kPartitionBits = 32;

int64_t slot_of(const kafka::TopicScan::Item& record) {
  return static_cast<int64_t>(record.topic << kPartitionBits) + record.partition;
}

avro::HeaderReader header_reader_of(const kafka::Message& record) {
  return [&record] { return record.headers(); };
}

// What the schema in a JSON key says of its spelling: the fields' logical types.
std::string declared_types_of(std::string_view key) {
  std::string types;
  const std::vector<Member> schema = members_of(member_of(members_of(key), "schema"));
  for (const std::string_view field : items_of(member_of(schema, "fields"))) {
    const std::vector<Member> members = members_of(field);
    types.append(member_of(members, "name")).append(member_of(members, "parameters"));
    types.append(member_of(members, "type") == R"("bytes")" ? "b" : "");
  }
  return types;
}

int64_t shape_of(RecordParser& parser, std::string_view key, const avro::HeaderReader& headers) {
  const std::string_view key_text = parser.key_text(key, headers);
  const auto kind_of = [](std::string_view json) {
    return json.empty() || is_digit(json[0]) || json[0] == '-' ? '0' : json[0];
  };
  std::string shape(1, kind_of(key_text));
  for (const Member& field : members_of(key_text)) {
    shape.append(field.name).push_back(kind_of(field.text));
  }
  if (const std::optional<avro::Framed> framed = parser.split_key(key, headers)) {
    shape += fmt::format("{} {}", framed->id, framed->prefix);
  } else if (key_text.size() != key.size()) {
    shape.append(declared_types_of(key));
  }
  return static_cast<int64_t>(std::hash<std::string>()(shape));
}

void append_hashes(std::string& hashes, const Member& field) {
  append_little(hashes, std::hash<std::string_view>()(field.name), kNameHashBytes);
  append_little(hashes, std::hash<std::string_view>()(field.text), kTextHashBytes);
}

bool has_changed_field(std::string_view earlier, std::string_view now) {
  if (earlier == now) {
    return false;
  }
  for (size_t i = 0; i < earlier.size(); i += kFieldHashBytes) {
    for (size_t k = 0; k < now.size(); k += kFieldHashBytes) {
      if (earlier.substr(i, kNameHashBytes) == now.substr(k, kNameHashBytes) &&
          earlier.substr(i, kFieldHashBytes) != now.substr(k, kFieldHashBytes)) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

StaleKeys::StaleKeys(Tools tools, TableRoute route, std::vector<kafka::TopicExtent> topics,
                     Options options)
    : tools_(tools),
      route_(std::move(route)),
      topics_(std::move(topics)),
      options_(options),
      scope_(tools.store.new_scope()) {
  scan_.emplace(tools_.fetcher, topics_);
}

bool StaleKeys::load() {
  if (phase_ == Phase::kLoading && scan_->step(std::bind_front(&StaleKeys::add, this))) {
    scan_.reset();
    phase_ = Phase::kLoaded;
  }
  return phase_ != Phase::kLoading;
}

void StaleKeys::add(const kafka::TopicScan::Item& record) {
  RecordParser& parser = tools_.parser;
  const HeaderReader headers = header_reader_of(record);
  const ParsedValue value = parser.parse(route_, record.key, record.value, headers);
  if (value.effect == ParsedValue::Effect::kTruncate) {
    // Among several partitions, it has no order with the rows.
    if (value.owner == Owner::kTable && topics_.size() == 1 && topics_[0].partitions() == 1) {
      tools_.store.erase_own(scope_);
      keyless_.keyless = 0;
    }
  } else if (!record.key) {
    keyless_.keyless += value.owner == Owner::kTable ? 1 : 0;
    keyless_.of_others += value.owner == Owner::kOther ? 1 : 0;
    keyless_.of_unknown_owner += value.owner == Owner::kUnknown ? 1 : 0;
  } else if (value.leaves_row()) {
    tools_.store.put(
        scope_, parser.digest_of(*record.key, headers),
        {slot_of(record), record.offset, record.epoch_millis, value.owner,
         shape_of(parser, *record.key, headers), field_hashes_of(*record.key, value, headers)});
  } else {
    tools_.store.erase(scope_, parser.digest_of(*record.key, headers), slot_of(record));
  }
}

std::string StaleKeys::field_hashes_of(std::string_view key, const ParsedValue& value,
                                       const HeaderReader& headers) {
  std::string hashes;
  if (options_.compares_values) {
    for (const Member& field : value.fields) {
      append_hashes(hashes, field);
    }
  }
  // The same bytes under another schema may be another row's key.
  if (tools_.parser.has_id_in_header(key, headers)) {
    append_hashes(hashes, {"", tools_.parser.key_text(key, headers)});
  }
  return hashes;
}

std::string StaleKeys::field_hashes_of(std::string_view key, RecordParser::Bytes value,
                                       const HeaderReader& headers) {
  return field_hashes_of(
      key,
      options_.compares_values ? tools_.parser.parse(route_, key, value, headers) : ParsedValue(),
      headers);
}

void StaleKeys::see(std::string_view key, RecordParser::Bytes value, const HeaderReader& headers) {
  RecordParser& parser = tools_.parser;
  const std::string hashes = field_hashes_of(key, value, headers);
  tools_.store.mark_seen(scope_, parser.text_digest_of(key, headers), hashes);
  if (parser.has_id_in_header(key, headers)) {
    tools_.store.mark_seen(scope_, parser.digest_of(key, headers), hashes);
  }
}

StaleKeys::Match StaleKeys::compare(std::string_view key, RecordParser::Bytes value,
                                    const HeaderReader& headers) {
  const KeyDigest digest = tools_.parser.digest_of(key, headers);
  std::optional<std::string> last = tools_.store.find_seen(scope_, digest);
  if (!last) {
    int64_t newest = INT64_MIN;
    tools_.store.visit(scope_, digest, [&](const KeyStore::Entry& entry) {
      if (entry.epoch_millis >= newest) {
        newest = entry.epoch_millis;
        last = entry.owner == Owner::kOther ? "" : entry.field_hashes;
      }
    });
  }
  if (!last) {
    return Match::kLacking;
  }
  return has_changed_field(*last, field_hashes_of(key, value, headers)) ? Match::kChanged
                                                                        : Match::kSame;
}

void StaleKeys::restrict_to_shape_of(std::string_view key, const HeaderReader& headers) {
  if (!shape_) {
    shape_ = shape_of(tools_.parser, key, headers);
  }
}

bool StaleKeys::is_stale(const KeyStore::Entry& entry) const {
  return entry.owner == Owner::kTable && entry.shape == shape_.value_or(entry.shape) &&
         entry.epoch_millis > options_.kept_until_epoch_millis.value_or(INT64_MIN);
}

StaleKeys::Counts StaleKeys::count() {
  Counts counts = keyless_;
  tools_.store.visit_unseen(scope_, [&](const KeyStore::Entry& entry) {
    if (entry.owner == Owner::kTable) {
      ++(is_stale(entry) ? counts.stale : counts.kept);
    } else {
      ++(entry.owner == Owner::kOther ? counts.of_others : counts.of_unknown_owner);
    }
  });
  return counts;
}

bool StaleKeys::visit_stale(const Visitor& visit) {
  if (phase_ == Phase::kLoaded && options_.has_other_writers && count().stale > 0) {
    start_catching_up();
  }
  const auto forget = [&](const kafka::TopicScan::Item& record) {
    if (record.key) {
      tools_.store.erase(scope_, tools_.parser.digest_of(*record.key, header_reader_of(record)),
                         slot_of(record));
    }
  };
  if (phase_ == Phase::kCatchingUp && !scan_->step(forget)) {
    return false;
  }
  if (phase_ != Phase::kVisiting) {
    start_visiting();
  }
  return scan_->step([&](const kafka::TopicScan::Item& record) {
    if (is_last_of_stale_key(record)) {
      visit(topics_[record.topic].name, record);
    }
  });
}

bool StaleKeys::is_last_of_stale_key(const kafka::TopicScan::Item& record) {
  if (!record.key || !record.value) {
    return false;
  }
  const HeaderReader headers = header_reader_of(record);
  const KeyDigest digest = tools_.parser.digest_of(*record.key, headers);
  bool is_last = false;
  tools_.store.visit(scope_, digest, [&](const KeyStore::Entry& entry) {
    is_last |= entry.slot == slot_of(record) && entry.offset == record.offset && is_stale(entry);
  });
  // Compaction goes by a key's bytes, and a consumer by its text. Neither may be in use.
  return is_last && !tools_.store.find_seen(scope_, digest) &&
         !tools_.store.find_seen(scope_, tools_.parser.text_digest_of(*record.key, headers));
}

void StaleKeys::start_catching_up() {
  std::vector<kafka::TopicExtent> newer = kafka::describe_topics(tools_.fetcher, route_.topics);
  for (size_t i = 0; i < newer.size(); ++i) {
    for (size_t k = 0; k < std::min(newer[i].partitions(), topics_[i].partitions()); ++k) {
      newer[i].starts[k] = std::max(newer[i].starts[k], topics_[i].ends[k]);
    }
  }
  scan_.emplace(tools_.fetcher, std::move(newer));
  phase_ = Phase::kCatchingUp;
}

// Reads of each partition only the range that has stale records, and that retention has left.
void StaleKeys::start_visiting() {
  std::map<int64_t, std::pair<int64_t, int64_t>> ranges;
  tools_.store.visit_unseen(scope_, [&](const KeyStore::Entry& entry) {
    if (is_stale(entry)) {
      auto& range = ranges.try_emplace(entry.slot, entry.offset, entry.offset).first->second;
      range = {std::min(range.first, entry.offset), std::max(range.second, entry.offset + 1)};
    }
  });
  std::vector<kafka::TopicExtent> parts;
  if (!ranges.empty()) {
    parts = kafka::describe_topics(tools_.fetcher, route_.topics);
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    for (size_t k = 0; k < parts[i].partitions(); ++k) {
      const auto [start, end] = ranges[static_cast<int64_t>((i << kPartitionBits) + k)];
      parts[i].starts[k] = std::max(parts[i].starts[k], start);
      parts[i].ends[k] = std::min(parts[i].ends[k], end);
    }
  }
  scan_.emplace(tools_.fetcher, std::move(parts));
  phase_ = Phase::kVisiting;
}

}  // namespace binwake::reconcile
