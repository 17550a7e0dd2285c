#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "destination/replica/replica_destination.h"
#include "engine/skips.h"
#include "model/connector_metrics.h"

namespace binwake::apply {

// Names one record in Kafka. The time tells it from a record at that offset in a refilled topic.
struct RecordPlace {
  std::string_view partition;
  int64_t offset = 0;
  int64_t epoch_millis = 0;

  [[nodiscard]] std::string to_string() const;
};

// The skips of an apply from Kafka, shared by its writers. A record is skipped by its place, before
// it is read, because a write that has failed may have left a part behind.
class RecordSkips {
 public:
  RecordSkips(engine::StateStore& store, ConnectorMetrics& metrics, Log& log);

  // Records the skip, if the operator has allowed it.
  bool skip_if_allowed(const RecordPlace& place);
  // Stores the place for `binwake offsets skip`, and throws Blocked.
  [[noreturn]] void stop_at(const RecordPlace& place, BadEvent::Kind kind, const Error& cause);

 private:
  engine::StateStore& store_;
  ConnectorMetrics& metrics_;
  const std::set<BadEvent::Kind> tolerated_;
  // The notes by place, and the offsets that stand in those places.
  std::map<std::string, SkipNote> allowed_;
  std::set<int64_t> allowed_offsets_;
  std::mutex mutex_;
  engine::Skips skips_;       // guarded by mutex_
  bool has_stopped_ = false;  // guarded by mutex_
};

// Finds the record behind a RowRejected. Each restart commits the table's rows in smaller batches,
// down to one row. It outlives the restarts, and changes only while the writers are idle.
class RejectionTracker {
 public:
  static constexpr uint64_t kRowsPerCommitMax = 50'000;

  // A conflict is first tried again as it was, `conflict_retries` times: the change that frees the
  // value may only be late in its partition.
  explicit RejectionTracker(int conflict_retries) : conflict_retries_(conflict_retries) {}

  [[nodiscard]] uint64_t rows_per_commit(const TableId& table) const;
  // Throws RestartNeeded, unless the batches can get no smaller.
  void restart_after(const replica::RowRejected& rejected);
  // Call once the rejected rows have gone through.
  void clear() { tables_.clear(); }

 private:
  struct Search {
    std::string conflict;
    int retries = 0;
    uint64_t rows_per_commit = kRowsPerCommitMax;
  };

  int conflict_retries_;
  std::map<TableId, Search> tables_;
};

}  // namespace binwake::apply
