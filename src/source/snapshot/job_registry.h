#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>

#include "model/snapshot_job.h"

namespace binwake::snapshot {

// The signal id of a job that repairs a loss. Like a full snapshot, the job skips no table.
constexpr std::string_view kRecoverySignal = "binwake-recover";

struct OpenJob {
  SnapshotJob job;
  SnapshotProgress progress;
  // The job's start has been notified, in this run or an earlier one.
  bool is_announced = false;
  // One message for each table that could not be read.
  std::vector<std::string> problems;
  // Set once all is read: the listener's mark after the job's last row.
  std::optional<uint64_t> last_mark;

  [[nodiscard]] bool is_read() const { return progress.table >= job.tables.size(); }
  // Leaves out the tables that a stop signal has removed.
  [[nodiscard]] std::vector<TableId> pending_tables() const;
  // Makes the current table start again.
  void restart_table();
  void next_table();
};

// The open snapshot jobs, rebuilt from the history's notes and the offset.
class JobRegistry {
 public:
  // Takes the history's notes in order. Returns a job that the note completes.
  OpenJob* add(const SnapshotNote& note);
  // Call after the notes. Drops a full snapshot that the offset does not name, as stale.
  void resume(const std::vector<SnapshotProgress>& progress);

  OpenJob& open(SnapshotJob job);
  void close(const JobEnd& end);
  // Whether a job with this id is open, or has run to its end.
  [[nodiscard]] bool knows(const std::string& uid);

  std::list<OpenJob>& jobs() { return jobs_; }
  OpenJob* find(const std::string& uid);
  OpenJob* initial();
  // The job to run: a full snapshot, then blocking ones, then the oldest that is not paused.
  OpenJob* next();
  // For the offset.
  [[nodiscard]] std::vector<SnapshotProgress> progress() const;
  [[nodiscard]] const std::optional<CaptureScope>& scope() const { return scope_; }

 private:
  OpenJob* add_part(const JobPart& part);

  std::list<OpenJob> jobs_;
  std::map<std::string, SnapshotJob> partial_;
  std::set<std::string> ended_;
  std::optional<CaptureScope> scope_;
};

}  // namespace binwake::snapshot
