#pragma once

#include "source/cascade/cascade_tracker.h"
#include "source/snapshot/job_controller.h"
#include "source/stream/binlog_streamer.h"

namespace binwake::snapshot {

// Opens the jobs that nobody has asked for: those that the destination needs after DDL, and those
// for child tables that may have missed cascades.
class FollowUps {
 public:
  FollowUps(const stream::Context& context, JobRegistry& registry, JobController& controller)
      : context_(context), registry_(registry), controller_(controller) {}

  // Leaves out the tables for which the same work is still queued.
  void open(SnapshotJob job);
  // Returns whether it waits for the stream to advance.
  bool open_for_cascades(cascade::CascadeTracker& tracker, const stream::BinlogStreamer& streamer);
  // Call before each offset, since nothing else stores those tables.
  void open_for_doubted(cascade::CascadeTracker& tracker);
  // The run is to end, so a steady load must not keep bringing new jobs.
  void limit() { jobs_left_ = jobs_left_.value_or(4); }

 private:
  void open_comparison(std::vector<TableId> ids);

  const stream::Context& context_;
  JobRegistry& registry_;
  JobController& controller_;
  Instant next_comparison_;
  std::optional<int> jobs_left_;
};

}  // namespace binwake::snapshot
