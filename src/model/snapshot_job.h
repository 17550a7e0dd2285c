#pragma once

#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "model/table.h"

namespace binwake {

// A key's values as SQL literals. Empty for the start, or the end, of a table.
using KeyBound = std::vector<std::string>;

struct RowCondition {
  // A pattern for `database.table`.
  std::string tables;
  // What follows WHERE, or a whole SELECT.
  std::string filter;
};

enum class SnapshotKind : uint8_t { kInitial, kIncremental, kBlocking };

// Which of the rows that a job reads are published. Under kChanged and kNone, a row that the
// destination lacks may still be: engine::Reconciler decides.
enum class JobRows : uint8_t {
  kAll,
  kChanged,  // those that the destination has with other values
  kNone,
};

// A snapshot request: the tables to read, in order.
struct SnapshotJob {
  std::string uid;
  // The id of the signal that requested the job.
  std::string signal_id;
  SnapshotKind kind = SnapshotKind::kInitial;
  // A table's index never changes. A removed table leaves an id with an empty name.
  std::vector<TableId> tables;
  std::vector<RowCondition> conditions;
  std::string surrogate_key;
  // The connector had published nothing before this job.
  bool is_first = false;
  // The requester's estimate. 0 if unknown.
  uint64_t estimated_rows = 0;
  JobRows published_rows = JobRows::kAll;
  // After each table that is read unfiltered, the keys that only the destination has are deleted.
  bool deletes_stale_keys = false;
  // Nobody has asked for the job, so it is throttled.
  bool is_follow_up = false;

  [[nodiscard]] bool reconciles() const {
    return deletes_stale_keys || published_rows != JobRows::kAll;
  }
};

// How far a job's rows have been published. Part of the offset.
struct SnapshotProgress {
  std::string uid;
  // The earlier tables are done, and so are this table's rows up to `after`.
  size_t table = 0;
  KeyBound after;
  // Identifies the key and the sort order that `after` refers to.
  std::string key;
  // Some of the table's rows may have been published.
  bool has_begun = false;
  uint64_t table_rows = 0;
  uint64_t rows = 0;
  bool is_paused = false;
  // `after` contains a hidden column's value, so it is never stored.
  bool is_key_hidden = false;
  // All of the table's rows have been read, and its stale keys are being deleted.
  bool is_deleting = false;

  bool operator==(const SnapshotProgress&) const = default;
};

// A job with a slice of its tables, since the whole list may not fit in one record.
struct JobPart {
  SnapshotJob job;
  size_t first_table = 0;
  size_t table_count = 0;
};

struct JobEnd {
  enum class Outcome : uint8_t { kDone, kStopped, kFailed };

  std::string uid;
  Outcome outcome = Outcome::kDone;
  uint64_t rows = 0;
  std::string problem;
};

// The table filters of a run, by their config keys.
using CaptureScope = std::map<std::string, std::vector<std::string>>;

// A history entry about snapshots: state that is too large for the offset, or that has to reach a
// running connector from outside.
struct SnapshotNote {
  std::variant<JobPart, JobEnd, CaptureScope> body;
  bool from_command = false;
};

std::vector<SnapshotNote> notes_of(const SnapshotJob& job);

// A signal as read from a channel, before parsing.
struct SignalText {
  // Where the signal was read. Reading it again gives the same value.
  std::string place;
  std::string json;
};

// One of Debezium's signals.
struct Signal {
  std::string place;
  std::string id;
  std::string type;
  SnapshotKind kind = SnapshotKind::kIncremental;
  // Patterns for `database.table`.
  std::vector<std::string> tables;
  std::vector<RowCondition> conditions;
  std::string surrogate_key;
  std::string message;
};

// One of Debezium's notifications.
struct Notification {
  using Data = std::vector<std::pair<std::string, std::string>>;

  std::string id;
  std::string aggregate_type;
  std::string type;
  Data data;
};

}  // namespace binwake
