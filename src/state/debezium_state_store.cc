#include "state/debezium_state_store.h"

#include <algorithm>

#include "base/java_hash.h"
#include "base/pattern.h"
#include "model/setting_ids.h"
#include "state/stored_history.h"

namespace binwake::state {
namespace {

// Where reading has to go on so that no row is lost, whoever wrote the offset.
Offset safe_offset_of(const StoredOffset& stored, Log& log) {
  static const Pattern first_transaction("[0-9a-f-]+:1-1");
  Offset offset = stored.offset;
  if (!stored.skips()) {
    return offset;
  }
  log.warn(
      "the offset has \"row\":{} and \"event\":{}. At a transaction's start they make Debezium "
      "drop rows; binwake ignores them, and publishes that transaction whole",
      stored.rows_to_skip, stored.events_to_skip);
  // Debezium leaves the transaction in progress out of the set, unless it is the server's first.
  std::optional<GtidSet>& gtids = offset.resume.gtids;
  if (!stored.is_binwakes && gtids && first_transaction.matches(gtids->to_string())) {
    gtids = GtidSet();
  }
  return offset;
}

}  // namespace

DebeziumStateStore::DebeziumStateStore(const PipelineSpec& spec,
                                       std::shared_ptr<OffsetStore> offsets,
                                       std::shared_ptr<HistoryStore> history, const Clock& clock,
                                       Log& log)
    : spec_(spec),
      offsets_(std::move(offsets)),
      history_(std::move(history)),
      clock_(clock),
      log_(log),
      key_(offset_key(spec.name, spec.format.topic_prefix)),
      opened_epoch_millis_(clock.epoch_millis()) {}

std::optional<engine::Checkpoint> DebeziumStateStore::load_checkpoint() {
  const std::optional<std::string> text = offsets_->load_offset(key_);
  if (!text) {
    log_.info("{} {} has no offset in {} yet", setting::kConnector, spec_.name, offsets_->place());
    return std::nullopt;
  }
  StoredOffset stored;
  try {
    stored = StoredOffset::read(*text);
  } catch (const Error& error) {
    throw Error("cannot use the offset in {}: {}. Replace it with {}, or start over with {}",
                offsets_->place(), error.message(), setting::kSetOffset, setting::kNewSnapshot);
  }
  engine::Checkpoint checkpoint{safe_offset_of(stored, log_), stored.is_binwakes,
                                find_inherited_job(stored)};
  log_.info("{} {} resumes from its offset in {}", setting::kConnector, spec_.name,
            offsets_->place());
  return checkpoint;
}

// Debezium's progress is a Java object, so the table that it was in starts again.
std::optional<SnapshotJob> DebeziumStateStore::find_inherited_job(const StoredOffset& stored) {
  if (!stored.has_incremental_snapshot) {
    return std::nullopt;
  }
  SnapshotJob job = read_unfinished_tables(stored.text);
  // The same for each start from this offset.
  job.uid = fmt::format("debezium-{:08x}", java_hash(stored.text));
  const auto is_last_part = [&](const SnapshotNote& note) {
    const auto* part = std::get_if<JobPart>(&note.body);
    return part != nullptr && part->job.uid == job.uid &&
           part->first_table + part->job.tables.size() == part->table_count;
  };
  if (job.tables.empty() || std::ranges::any_of(read_jobs(), is_last_part)) {
    return std::nullopt;
  }
  log_.warn(
      "Debezium was in an incremental snapshot, whose progress only Java can read. Table {} starts "
      "again from its first row{}",
      job.tables[0].to_string(),
      job.tables.size() > 1 ? fmt::format(", and {} more follow", job.tables.size() - 1) : "");
  return job;
}

void DebeziumStateStore::store_checkpoint(const Offset& offset) {
  hook_(offset);
  offsets_->store_offset(key_, write_offset(offset));
}

void DebeziumStateStore::read_history(const std::function<void(HistoryRecord)>& visit,
                                      const std::function<void(const ColumnNote&)>& visit_note) {
  state::read_history(*history_, spec_.format.topic_prefix, visit, visit_note);
}

std::vector<SnapshotNote> DebeziumStateStore::read_jobs() {
  return read_notes(*history_, spec_.format.topic_prefix);
}

std::vector<SnapshotNote> DebeziumStateStore::read_requests() {
  std::vector<SnapshotNote> notes = read_new_notes(*history_, spec_.format.topic_prefix);
  std::erase_if(notes, [](const SnapshotNote& note) { return !note.from_command; });
  return notes;
}

void DebeziumStateStore::append_schema(std::span<const SchemaChange> changes,
                                       const Position& position) {
  constexpr size_t kRecordsPerWrite = 1000;
  std::vector<std::string> texts;
  for (const SchemaChange& change : changes) {
    texts.push_back(write_history_record(HistoryRecord::of(change, position), stamp()));
    if (texts.size() == kRecordsPerWrite || &change == &changes.back()) {
      history_->append_history(texts);
      texts.clear();
    }
  }
}

void DebeziumStateStore::append_jobs(const std::vector<SnapshotNote>& notes,
                                     const Position& position) {
  append_notes(*history_, notes, position, stamp());
}

void DebeziumStateStore::append_column_notes(std::span<const ColumnNote> notes) {
  std::vector<std::string> texts;
  texts.reserve(notes.size());
  for (const ColumnNote& note : notes) {
    // apply finds a record's forms by time, and this run's first records are already encoded.
    const int64_t epoch_millis =
        std::holds_alternative<FormsNote>(note) ? opened_epoch_millis_ : clock_.epoch_millis();
    texts.push_back(write_column_note(note, spec_.format.topic_prefix, epoch_millis));
  }
  history_->append_history(texts);
}

void DebeziumStateStore::append_skip(const SkipNote& note, const Position& position) {
  history_->append_history(std::array{write_skip_record(note, position, stamp())});
}

// Connect only: past its first return.
std::string DebeziumStateStore::how_to_skip(BadEvent::Kind kind) const {
  if (!has_connect_config(log_.front_end())) {
    return "To skip this one, run binwake offsets skip with the same URLs or pipeline file";
  }
  std::string_view setting = "event.processing.failure.handling.mode=warn";
  if (kind == BadEvent::Kind::kUnknownDefinition) {
    setting = "inconsistent.schema.handling.mode=warn";
  } else if (kind == BadEvent::Kind::kTooLarge) {
    setting = "errors.tolerance=all";
  }
  return fmt::format("To skip this one, run binwake offsets skip; to skip all of its kind, set {}",
                     setting);
}

Error DebeziumStateStore::missing_history() const {
  return Error(
      "there is a stored offset, but {} holds no schema history up to it. Restore the history, "
      "rebuild it with {}, or start with a new snapshot after {}",
      history_->place(), setting::kRebuildHistory, setting::kNewSnapshot);
}

HistoryStamp DebeziumStateStore::stamp() const {
  return {spec_.format.topic_prefix, clock_.epoch_millis(), spec_.format.types.description()};
}

}  // namespace binwake::state
