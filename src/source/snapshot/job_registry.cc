#include "source/snapshot/job_registry.h"

#include <algorithm>
#include <utility>

namespace binwake::snapshot {
namespace {

void restart_table_of(SnapshotProgress& progress) {
  progress.after.clear();
  progress.key.clear();
  progress.is_deleting = false;
  progress.rows -= std::exchange(progress.table_rows, 0);
}

}  // namespace

std::vector<TableId> OpenJob::pending_tables() const {
  std::vector<TableId> ids;
  for (size_t i = progress.table; i < job.tables.size(); ++i) {
    if (!job.tables[i].name.empty()) {
      ids.push_back(job.tables[i]);
    }
  }
  return ids;
}

void OpenJob::restart_table() {
  restart_table_of(progress);
}

void OpenJob::next_table() {
  progress = {.uid = job.uid,
              .table = progress.table + 1,
              .rows = progress.rows,
              .is_paused = progress.is_paused};
}

OpenJob* JobRegistry::add(const SnapshotNote& note) {
  if (const auto* part = std::get_if<JobPart>(&note.body)) {
    return add_part(*part);
  }
  if (const auto* end = std::get_if<JobEnd>(&note.body)) {
    close(*end);
  } else {
    scope_ = std::get<CaptureScope>(note.body);
  }
  return nullptr;
}

OpenJob* JobRegistry::add_part(const JobPart& part) {
  SnapshotJob& job = partial_[part.job.uid];
  if (part.first_table == 0) {
    job = part.job;
  } else if (part.first_table == job.tables.size()) {
    job.tables.insert(job.tables.end(), part.job.tables.begin(), part.job.tables.end());
  }
  if (job.tables.size() != part.table_count) {
    return nullptr;
  }
  return &open(std::move(partial_.extract(part.job.uid).mapped()));
}

OpenJob& JobRegistry::open(SnapshotJob job) {
  if (OpenJob* known = find(job.uid)) {
    known->job = std::move(job);
    return *known;
  }
  if (job.kind == SnapshotKind::kInitial) {
    jobs_.remove_if([](const OpenJob& each) { return each.job.kind == SnapshotKind::kInitial; });
  }
  SnapshotProgress progress{.uid = job.uid};
  return jobs_.emplace_back(OpenJob{std::move(job), std::move(progress)});
}

void JobRegistry::resume(const std::vector<SnapshotProgress>& progress) {
  for (const SnapshotProgress& each : progress) {
    if (OpenJob* job = find(each.uid)) {
      job->progress = each;
      job->is_announced = true;
    }
  }
  jobs_.remove_if([](const OpenJob& each) {
    return each.job.kind == SnapshotKind::kInitial && !each.is_announced;
  });
}

void JobRegistry::close(const JobEnd& end) {
  // After a crash, a stop may be read again before the request that followed it.
  if (end.outcome != JobEnd::Outcome::kStopped) {
    ended_.insert(end.uid);
  }
  jobs_.remove_if([uid = end.uid](const OpenJob& each) { return each.job.uid == uid; });
}

bool JobRegistry::knows(const std::string& uid) {
  return ended_.contains(uid) || find(uid) != nullptr;
}

OpenJob* JobRegistry::find(const std::string& uid) {
  const auto found =
      std::ranges::find_if(jobs_, [&](const OpenJob& each) { return each.job.uid == uid; });
  return found == jobs_.end() ? nullptr : &*found;
}

OpenJob* JobRegistry::initial() {
  const auto found = std::ranges::find_if(
      jobs_, [](const OpenJob& each) { return each.job.kind == SnapshotKind::kInitial; });
  return found == jobs_.end() ? nullptr : &*found;
}

OpenJob* JobRegistry::next() {
  for (const SnapshotKind kind :
       {SnapshotKind::kInitial, SnapshotKind::kBlocking, SnapshotKind::kIncremental}) {
    const auto found = std::ranges::find_if(jobs_, [&](const OpenJob& each) {
      return each.job.kind == kind && !each.last_mark && !each.progress.is_paused;
    });
    if (found != jobs_.end()) {
      return &*found;
    }
  }
  return nullptr;
}

std::vector<SnapshotProgress> JobRegistry::progress() const {
  std::vector<SnapshotProgress> all;
  for (const OpenJob& each : jobs_) {
    if (each.is_announced || each.progress.is_paused || each.job.kind == SnapshotKind::kInitial) {
      all.push_back(each.progress);
      if (each.progress.is_key_hidden) {
        restart_table_of(all.back());
      }
    }
  }
  return all;
}

}  // namespace binwake::snapshot
