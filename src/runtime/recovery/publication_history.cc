#include "runtime/recovery/publication_history.h"

#include <algorithm>

#include "runtime/pipeline/routes.h"
#include "state/stored_history.h"

namespace binwake::recovery {
namespace {

void add_note(PublicationHistory& publications, const HistoryRecord& record,
              const pipeline::Router& router) {
  if (const auto* part = std::get_if<JobPart>(&record.note.body)) {
    PublicationHistory::Snapshot& snapshot = publications.snapshots[part->job.uid];
    // A full snapshot has no end note, but a checkpoint always names it.
    const bool is_full = part->job.kind == SnapshotKind::kInitial;
    snapshot.end_epoch_millis = is_full ? record.written_epoch_millis : INT64_MAX;
    for (const TableId& id : part->job.tables) {
      snapshot.topics.merge(router.topics_of(id));
    }
  } else if (const auto* end = std::get_if<JobEnd>(&record.note.body)) {
    publications.snapshots[end->uid].end_epoch_millis = record.written_epoch_millis;
  }
}

}  // namespace

PublicationHistory PublicationHistory::read(const PipelineSpec& options,
                                            state::HistoryStore& history) {
  PublicationHistory publications;
  const pipeline::Router router(options);
  state::read_history(history, options.format.topic_prefix, [&](const HistoryRecord& record) {
    for (const TableChange& change : record.table_changes) {
      if (change.table && options.source.selection.has_table(change.id)) {
        publications.table_topics.merge(router.topics_of(change.id));
      }
    }
    if (record.role == HistoryRole::kNote) {
      add_note(publications, record, router);
    } else if (record.role != HistoryRole::kSkip) {
      publications.ends_with_reset =
          record.role == HistoryRole::kMove
              ? record.move.command == "offsets reset"
              : publications.ends_with_reset && record.role == HistoryRole::kMoved;
    }
  });
  std::erase_if(publications.table_topics, pipeline::is_pattern);
  return publications;
}

bool PublicationHistory::has_snapshot_rows(const std::string& topic,
                                           std::span<const Checkpoint> checkpoints) const {
  return std::ranges::any_of(snapshots, [&](const auto& each) {
    const auto names_snapshot = [&](const Checkpoint& checkpoint) {
      return std::ranges::count(checkpoint.offset.snapshots, each.first, &SnapshotProgress::uid) >
             0;
    };
    return pipeline::may_reach(each.second.topics, topic) &&
           (each.second.end_epoch_millis > checkpoints.front().epoch_millis ||
            std::ranges::any_of(checkpoints, names_snapshot));
  });
}

}  // namespace binwake::recovery
