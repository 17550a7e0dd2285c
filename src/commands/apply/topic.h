#pragma once

#include <deque>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "commands/apply/event.h"
#include "commands/apply/record_skips.h"
#include "destination/replica/replica_destination.h"
#include "net/kafka/partition_reader.h"

namespace binwake::apply {

struct PartitionProgress {
  // Offset of the first record that is not applied.
  int64_t next = 0;
  // Offset of the last consumed event, or -1.
  int64_t last = -1;
  Stamp last_stamp;
  // A replay does not move it back.
  ChangePosition furthest;
};

struct TableProgress {
  // The last TRUNCATE.
  ChangePosition truncated;
  // Rows that may predate the TRUNCATE were applied after it, so a replay must truncate again.
  bool has_unordered_rows = false;
  // How many snapshots of the table have begun.
  int snapshots = 0;
  replica::KeylessPass pass;
};

// The checkpoint that the target stores for one data topic.
struct TopicProgress {
  std::vector<PartitionProgress> partitions;
  // Several tables may share a topic, once characters that Kafka forbids are replaced.
  std::map<TableId, TableProgress> tables;
  // Start of the last snapshot that had no record for this topic, and that the user has accepted.
  int64_t empty_snapshot_epoch_millis = 0;

  [[nodiscard]] std::string to_json() const;
  // Throws Error for damaged text.
  static TopicProgress parse(std::string_view text);
};

struct DataTopic;

// Cursor over one partition's events, starting at the target's progress. It passes over tombstones,
// and the records that the operator has allowed it to skip.
class PartitionCursor {
 public:
  PartitionCursor(kafka::Fetcher& fetcher, RecordSkips& skips, DataTopic& topic, int number);

  // The next event, or null if there is none before `end`.
  const Event* head();
  [[nodiscard]] int64_t head_offset() const { return head_offset_; }
  [[nodiscard]] RecordPlace head_place() const { return {name_, head_offset_, head_epoch_millis_}; }
  [[nodiscard]] bool head_has(const char* header);
  void pop();
  // Seeks back to just after the events for which `is_earlier` is true.
  void rewind(const std::function<bool(const Event&)>& is_earlier);
  // Whether the head was already consumed once in this run.
  [[nodiscard]] bool is_head_replayed() const { return head_offset_ < consumed_until_; }
  // Frees buffers until the next `head`.
  void release();

  // Whether the last consumed event is unchanged in Kafka, if Kafka still has it.
  bool is_unchanged();
  void start_at(int64_t offset);

  [[nodiscard]] PartitionProgress& progress() const;
  [[nodiscard]] DataTopic& topic() const { return topic_; }
  // For messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  // Offsets for this round: the first retained, how far it must apply, and how far it may.
  int64_t start = 0;
  int64_t goal = 0;
  int64_t end = 0;

 private:
  void seek(int64_t offset);
  // Returns why the record is no change event, or nothing if event_ has it.
  std::optional<Error> read_event(const rd_kafka_message_s& raw);

  RecordSkips& skips_;
  DataTopic& topic_;
  int number_;
  std::string name_;
  kafka::PartitionReader reader_;
  Event event_;
  // -1 while event_ is not the head.
  int64_t head_offset_ = -1;
  int64_t head_epoch_millis_ = 0;
  int64_t consumed_until_ = 0;
};

struct DataTopic {
  std::string name;
  TopicProgress progress;
  std::deque<PartitionCursor> partitions;
  bool has_unstored_progress = false;
  // These convert a value and a key to JSON. Each is empty unless that part uses a registry.
  using Decoder = std::function<void(Buffer&, std::string_view, const kafka::Message&)>;
  Decoder decode;
  Decoder decode_key;

  [[nodiscard]] std::string position_name() const { return "topic:" + name; }
};

}  // namespace binwake::apply
