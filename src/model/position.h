#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/gtid_set.h"
#include "model/snapshot_job.h"

namespace binwake {

// The order of a server's binlog files. File numbers give the order only within one base name: a
// server that restarts with another --log-bin numbers its new files from 1.
class LogOrder {
 public:
  // Where files with an unknown base name sort.
  enum class Others : uint8_t { kEarlier, kLater };

  explicit LogOrder(Others others = Others::kEarlier) : others_(others) {}

  // Call this for the files in order, or at least for the first file after each change of base
  // name.
  void add(std::string_view file);
  // Files of the same rank are in the order of their names.
  [[nodiscard]] int rank_of(std::string_view file) const;

  // The order that FilePosition compares by. A thread works on one source, and sets it accordingly.
  static LogOrder& of_this_thread();

 private:
  struct Run {
    std::string base;
    uint64_t first_number;
  };

  Others others_;
  std::vector<Run> runs_;
};

// Where a binlog file's first event starts.
constexpr uint64_t kFirstEventOffset = 4;

// A byte offset in one server's binlog.
struct FilePosition {
  std::string file;
  uint64_t offset = 0;

  bool operator==(const FilePosition&) const = default;
  // Orders files by LogOrder::of_this_thread.
  std::strong_ordering operator<=>(const FilePosition& other) const;
  [[nodiscard]] std::string to_string() const;
};

// A boundary between two transactions.
struct Position {
  FilePosition in_log;
  // Every transaction before the boundary. Absent when GTIDs are off, or not known yet.
  std::optional<GtidSet> gtids;
  // Of the last transaction before the boundary, if known.
  int64_t epoch_seconds = 0;
  uint32_t server_id = 0;

  bool operator==(const Position&) const = default;
  // Whether every transaction before `other` is also before this position.
  [[nodiscard]] bool has_reached(const Position& other) const;
  [[nodiscard]] bool is_at(const Position& other) const {
    return has_reached(other) && other.has_reached(*this);
  }
  [[nodiscard]] std::string to_string() const;
};

// Distinguishes two binlogs that have the same file names.
struct LogIdentity {
  std::string server;
  std::string file;
  int64_t created_epoch_seconds = 0;

  bool operator==(const LogIdentity&) const = default;
};

// How much of a large transaction has been published. Rows are counted, since servers split a
// transaction into events differently.
struct PartlyPublished {
  // The transaction's GTID, or else its file and position.
  std::string transaction;
  std::map<TableId, uint64_t> rows;

  bool operator==(const PartlyPublished&) const = default;
};

// The state of the local cascade index that goes with an offset.
struct CascadeMark {
  // Identifies the index. Another machine's, or a rebuilt one, has another id.
  uint64_t index = 0;
  // How many changes the index has had.
  uint64_t sequence = 0;
  // Some cascades have yet to be published, and only the index knows which.
  bool has_pending = false;

  bool operator==(const CascadeMark&) const = default;
};

// What a connector stores in order to resume after a restart.
struct Offset {
  // Reading starts again here.
  Position resume;
  // Set while an XA transaction that was prepared just after `resume` is unresolved. Everything
  // that committed before this position has been published.
  std::optional<Position> published;
  bool snapshot_unfinished = false;
  std::vector<SnapshotProgress> snapshots;
  std::optional<LogIdentity> log;
  std::optional<PartlyPublished> partly;
  std::optional<CascadeMark> cascades;

  bool operator==(const Offset&) const = default;
  [[nodiscard]] const Position& furthest() const { return published ? *published : resume; }
};

}  // namespace binwake
