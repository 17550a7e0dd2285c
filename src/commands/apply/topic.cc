#include "commands/apply/topic.h"

#include <algorithm>

#include "base/json_tree.h"

namespace binwake::apply {
namespace {

Json tree_of(const ChangePosition& position) {
  if (position.made_epoch_nanos == 0) {
    return nullptr;
  }
  return {{"gtid", position.gtid},
          {"file", position.in_log.file},
          {"pos", position.in_log.offset},
          {"row", position.row},
          {"rank", position.rank},
          {"ts_us", position.epoch_micros},
          {"made_ns", position.made_epoch_nanos}};
}

FilePosition file_position_of(const Json& tree) {
  return {tree.at("file"), tree.at("pos")};
}

ChangePosition position_of(const Json& tree) {
  if (tree.is_null()) {
    return {};
  }
  return {tree.at("gtid"), file_position_of(tree), tree.at("row"),
          tree.at("rank"), tree.at("ts_us"),       tree.at("made_ns")};
}

// Empty if the record has no such header.
std::string header_of(const rd_kafka_message_s& raw, const char* name) {
  if (!kafka::has_header(raw, name)) {
    return "";
  }
  const std::vector<Header> headers = kafka::headers_of(raw);
  return std::ranges::find(headers, name, &Header::name)->value;
}

Derivation derivation_of(const rd_kafka_message_s& raw) {
  static const std::string name(kDerivedHeader);
  const std::string value = header_of(raw, name.c_str());
  if (value == kDerivedByCascade) {
    return Derivation::kCascade;
  }
  if (value == kDerivedByDdl) {
    return Derivation::kDdl;
  }
  return value == kDerivedByComparison ? Derivation::kComparison : Derivation::kNone;
}

std::string_view as_json(std::string_view bytes, const kafka::Message& message,
                         const DataTopic::Decoder& decode, Buffer& storage) {
  if (!decode) {
    return bytes;
  }
  storage.clear();
  decode(storage, bytes, message);
  return storage.view();
}

}  // namespace

std::string TopicProgress::to_json() const {
  Json tree = {{"partitions", Json::array()}, {"tables", Json::array()}};
  for (const PartitionProgress& each : partitions) {
    const Stamp& stamp = each.last_stamp;
    tree["partitions"].push_back(
        {{"next", each.next},
         {"last", each.last},
         {"stamp", Json::array({stamp.epoch_nanos, stamp.offset, stamp.row, stamp.rank})},
         {"furthest", tree_of(each.furthest)}});
  }
  for (const auto& [id, each] : tables) {
    const auto& open = each.pass.open_at;
    tree["tables"].push_back(
        {{"db", id.database},
         {"table", id.name},
         {"truncated", tree_of(each.truncated)},
         {"unordered", each.has_unordered_rows},
         {"snapshots", each.snapshots},
         {"pass", open ? Json{{"file", open->file}, {"pos", open->offset}} : Json()}});
  }
  if (empty_snapshot_epoch_millis != 0) {
    tree["empty_snapshot_ms"] = empty_snapshot_epoch_millis;
  }
  return to_text(tree);
}

TopicProgress TopicProgress::parse(std::string_view text) {
  TopicProgress progress;
  try {
    const Json tree = parse_object(text);
    progress.empty_snapshot_epoch_millis = tree.value("empty_snapshot_ms", int64_t{0});
    for (const Json& each : tree.at("partitions")) {
      const Json& stamp = each.at("stamp");
      progress.partitions.push_back({each.at("next"),
                                     each.at("last"),
                                     {stamp.at(0), stamp.at(1), stamp.at(2), stamp.at(3)},
                                     position_of(each.at("furthest"))});
    }
    for (const Json& each : tree.at("tables")) {
      TableProgress& table = progress.tables[{each.at("db"), each.at("table")}];
      table.truncated = position_of(each.at("truncated"));
      table.has_unordered_rows = each.at("unordered");
      table.snapshots = each.at("snapshots");
      if (!each.at("pass").is_null()) {
        table.pass.open_at = file_position_of(each.at("pass"));
      }
    }
  } catch (const Json::exception& error) {
    throw Error("{}", error.what());
  }
  return progress;
}

PartitionCursor::PartitionCursor(kafka::Fetcher& fetcher, RecordSkips& skips, DataTopic& topic,
                                 int number)
    : skips_(skips),
      topic_(topic),
      number_(number),
      name_(fmt::format("partition {} of the topic {}", number, topic.name)),
      reader_(fetcher, topic.name, number) {
  reader_.seek(progress().next);
}

PartitionProgress& PartitionCursor::progress() const {
  return topic_.progress.partitions[number_];
}

const Event* PartitionCursor::head() {
  while (head_offset_ < 0 && progress().next < end) {
    topic_.has_unstored_progress = true;
    const rd_kafka_message_s* raw = reader_.peek(end);
    if (raw == nullptr) {
      progress().next = end;
      break;
    }
    const auto message = kafka::Message::of(*raw);
    const RecordPlace place{name_, message.offset, message.epoch_millis};
    if (!message.value || skips_.skip_if_allowed(place)) {
      progress().next = message.offset + 1;
      reader_.pop();
      continue;
    }
    if (const std::optional<Error> fault = read_event(*raw)) {
      skips_.stop_at(place, BadEvent::Kind::kUndecodable, *fault);
    }
    head_epoch_millis_ = message.epoch_millis;
    progress().next = head_offset_ = message.offset;
  }
  return head_offset_ < 0 ? nullptr : &event_;
}

std::optional<Error> PartitionCursor::read_event(const rd_kafka_message_s& raw) {
  const auto message = kafka::Message::of(raw);
  try {
    Buffer json;
    event_.read(as_json(*message.value, message, topic_.decode, json),
                header_of(raw, "__binwake.dates"), derivation_of(raw));
    if (event_.is_stale_delete() && message.key) {
      event_.read_key(as_json(*message.key, message, topic_.decode_key, json));
    }
  } catch (const Blocked&) {
    throw;
  } catch (const Error& error) {
    if (error.recovery() != Recovery::kFatal) {
      throw;
    }
    return Error("{}. Only the connector may write to its topics", error.message());
  }
  return std::nullopt;
}

bool PartitionCursor::head_has(const char* header) {
  return kafka::has_header(*reader_.peek(head_offset_ + 1), header);
}

void PartitionCursor::pop() {
  PartitionProgress& mine = progress();
  mine.last = std::exchange(head_offset_, -1);
  mine.next = mine.last + 1;
  mine.last_stamp = event_.stamp;
  consumed_until_ = std::max(consumed_until_, mine.next);
  topic_.has_unstored_progress = true;
  reader_.pop();
}

void PartitionCursor::seek(int64_t offset) {
  head_offset_ = -1;
  progress().next = offset;
  reader_.seek(offset);
}

void PartitionCursor::start_at(int64_t offset) {
  seek(offset);
  progress().last = -1;
  progress().last_stamp = {};
  topic_.has_unstored_progress = true;
}

void PartitionCursor::rewind(const std::function<bool(const Event&)>& is_earlier) {
  const int64_t from = progress().next;
  consumed_until_ = std::max(consumed_until_, from);
  const auto is_head_earlier = [&] {
    const Event* event = head();
    return event != nullptr && head_offset_ < from && is_earlier(*event);
  };
  for (int64_t distance = 64;; distance *= 8) {
    const int64_t offset = std::max(start, from - distance);
    start_at(offset);
    if (offset == start || is_head_earlier()) {
      break;
    }
  }
  while (is_head_earlier()) {
    pop();
  }
}

void PartitionCursor::release() {
  seek(progress().next);
  event_.release();
}

bool PartitionCursor::is_unchanged() {
  const PartitionProgress stored = progress();
  if (stored.next > end) {
    return false;
  }
  if (stored.last < start) {
    return true;
  }
  // Compaction may have removed that event. Then its neighbours' stamps must be consistent.
  constexpr int64_t kLookBack = 16;
  bool is_same = true;
  reader_.seek(std::max(start, stored.last - kLookBack));
  for (; const rd_kafka_message_s* raw = reader_.peek(stored.next); reader_.pop()) {
    const auto message = kafka::Message::of(*raw);
    const bool is_event = message.value && !read_event(*raw);
    if (message.offset == stored.last) {
      is_same = is_event && event_.stamp == stored.last_stamp;
      break;
    }
    if (is_event) {
      is_same = message.offset < stored.last && event_.stamp <= stored.last_stamp;
    }
  }
  seek(stored.next);
  return is_same;
}

}  // namespace binwake::apply
