#include "model/snapshot_job.h"

namespace binwake {

std::vector<SnapshotNote> notes_of(const SnapshotJob& job) {
  constexpr size_t kTablesPerNote = 1000;
  SnapshotJob without_tables = job;
  without_tables.tables.clear();
  std::vector<SnapshotNote> notes;
  for (size_t first = 0; first == 0 || first < job.tables.size(); first += kTablesPerNote) {
    JobPart part{without_tables, first, job.tables.size()};
    for (size_t i = first; i < std::min(first + kTablesPerNote, job.tables.size()); ++i) {
      part.job.tables.push_back(job.tables[i]);
    }
    notes.push_back({std::move(part)});
  }
  return notes;
}

}  // namespace binwake
