#include "source/snapshot/follow_ups.h"

#include <algorithm>

#include "base/binary_text.h"

namespace binwake::snapshot {
namespace {

// Whether `open` has yet to start on the table, and will then do all that `job` would.
bool will_cover(const OpenJob& open, const SnapshotJob& job, const TableId& id) {
  const size_t first = open.progress.table + (open.is_announced ? 1 : 0);
  return open.job.is_follow_up && open.job.published_rows <= job.published_rows &&
         open.job.deletes_stale_keys == job.deletes_stale_keys && first < open.job.tables.size() &&
         std::ranges::count(std::span(open.job.tables).subspan(first), id) > 0;
}

}  // namespace

void FollowUps::open(SnapshotJob job) {
  job.uid = new_uuid(context_.clock.epoch_millis());
  job.kind = SnapshotKind::kIncremental;
  job.is_follow_up = true;
  std::erase_if(job.tables, [&](const TableId& id) {
    return std::ranges::any_of(registry_.jobs(),
                               [&](const OpenJob& each) { return will_cover(each, job, id); });
  });
  if (job.tables.empty()) {
    return;
  }
  if (const auto& defer = context_.options.snapshot.defer_follow_up) {
    defer(std::move(job));
    return;
  }
  context_.log.info(
      "reading {} beside the stream, to publish {}", names_of(job.tables),
      job.published_rows == JobRows::kAll ? "the rows" : "changes that the binlog does not show");
  controller_.open(std::move(job));
}

void FollowUps::open_comparison(std::vector<TableId> ids) {
  open({.tables = std::move(ids), .published_rows = JobRows::kChanged, .deletes_stale_keys = true});
}

void FollowUps::open_for_doubted(cascade::CascadeTracker& tracker) {
  open_comparison(tracker.tables().take_doubted());
}

bool FollowUps::open_for_cascades(cascade::CascadeTracker& tracker,
                                  const stream::BinlogStreamer& streamer) {
  constexpr Millis kPause{2000};
  cascade::ChildTables& tables = tracker.tables();
  // Jobs run one at a time, and one that is ahead may make a table current.
  if (registry_.next() != nullptr) {
    next_comparison_ = context_.clock.now() + kPause;
    return false;
  }
  if (jobs_left_ == 0 || (!jobs_left_ && context_.clock.now() < next_comparison_)) {
    return false;
  }
  const bool defers = context_.options.snapshot.defer_follow_up != nullptr;
  std::vector<TableId> ids;
  for (cascade::ChildTable& table : tables.all()) {
    const auto is_paused_on_it = [&](const OpenJob& open) {
      return open.job.is_follow_up && std::ranges::count(open.pending_tables(), table.child.id) > 0;
    };
    if (table.needs_snapshot() && std::ranges::none_of(registry_.jobs(), is_paused_on_it)) {
      ids.push_back(table.child.id);
      if (defers) {
        tables.give_up(table);
      }
    }
  }
  if (ids.empty()) {
    return false;
  }
  // DDL on the way may still explain those tables, or add others.
  if (!defers && !streamer.has_reached(tables.read_at())) {
    return true;
  }
  open_comparison(std::move(ids));
  if (jobs_left_ && !defers) {
    --*jobs_left_;
  }
  return false;
}

}  // namespace binwake::snapshot
