#include "commands/verify_topics/expected_records.h"

#include <algorithm>

#include "base/binary_text.h"
#include "encode/debezium/connect_schema.h"
#include "encode/debezium/topics.h"
#include "runtime/pipeline/column_rules.h"
#include "state/stored_history.h"

namespace binwake::verify {
namespace {

PipelineSpec reading_spec(const PipelineSpec& connector) {
  constexpr int64_t kReconnectsMax = 5;
  PipelineSpec spec = recovery::auxiliary_spec(connector);
  spec.record_bytes_max = SIZE_MAX;
  // A row that is skipped on both sides must not count as equal.
  spec.tolerated.clear();
  spec.removed_rows = RemovedRows::kUnfollowed;
  spec.format.skipped_operations = "t";
  spec.format.schema_changes = false;
  SourceOptions& source = spec.source;
  source.start = FromNow();
  source.limit = {};
  source.until_caught_up = true;
  source.reconnects_max = kReconnectsMax;
  source.cascades = {};
  source.snapshot.backfills_new_tables = false;
  source.snapshot.incremental_chunk_rows = source.snapshot.chunk_rows;
  source.selection = pipeline::with_column_rules(source.selection, spec.format, spec.encoding);
  return spec;
}

}  // namespace

ExpectedRecords::ExpectedRecords(const PipelineSpec& connector, const pipeline::Encoding& encoding,
                                 const rewind::ConnectorStores& state, Log& log,
                                 std::stop_token stop)
    : encoding_(encoding),
      state_(state),
      silent_log_(log, ""),
      stop_(std::move(stop)),
      spec_(reading_spec(connector)) {
  silent_log_.set_level(Log::Level::kOff);
}

void ExpectedRecords::copy_history() {
  history_copy_ = recovery::make_scratch_stores(state_, *state_.history);
  kept_rows_.clear();
  history_copy_.history->read_history([&](std::string_view text) {
    const std::optional<ColumnNote> note = state::read_column_note(text, state_.topic_prefix);
    if (const auto* kept = note ? std::get_if<KeptRowsNote>(&*note) : nullptr) {
      kept_rows_.push_back(*kept);
    }
  });
}

void ExpectedRecords::read(const ComparedTables& tables, const recovery::RecordVisitor& visit) {
  const rewind::ConnectorStores scratch =
      recovery::make_scratch_stores(state_, *history_copy_.history);
  const int64_t now = Clock().epoch_millis();
  SnapshotJob job{.uid = new_uuid(now), .kind = SnapshotKind::kIncremental};
  for (const ComparedTable* table : tables) {
    job.tables.push_back(table->id());
  }
  state::append_notes(*scratch.history, notes_of(job), {}, {state_.topic_prefix, now});
  PipelineSpec spec = reading_spec(spec_);
  recovery::visit_records(spec, scratch, silent_log_, stop_, visit, &encoding_);
  JobEnd end{.outcome = JobEnd::Outcome::kStopped, .problem = "its read has ended early"};
  for (const SnapshotNote& note : state::read_notes(*scratch.history, state_.topic_prefix)) {
    if (const auto* each = std::get_if<JobEnd>(&note.body);
        each != nullptr && each->uid == job.uid) {
      end = *each;
    }
  }
  if (end.outcome != JobEnd::Outcome::kDone) {
    throw Error("{}", end.problem);
  }
  spec_ = std::move(spec);
  visibility_.emplace(*scratch.history, spec_);
}

bool ExpectedRecords::hides(const Table& table, const std::string& field) const {
  if (!visibility_ || visibility_->hides(debezium::topic_name_of(spec_.format, table.id), field)) {
    return true;
  }
  const Selection& selection = spec_.source.selection;
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (debezium::adjusted_field_name(table.columns[i].name, spec_.format.types.field_names) ==
        field) {
      return selection.is_confidential(table, i);
    }
  }
  // It may be a hidden field under another name.
  return selection.is_hidden_field != nullptr;
}

std::optional<int64_t> ExpectedRecords::kept_until_epoch_millis(const TableId& table) const {
  std::optional<int64_t> until;
  for (const KeptRowsNote& note : kept_rows_) {
    if (note.table.value_or(table) == table) {
      until = std::max(until.value_or(0), note.epoch_millis);
    }
  }
  return until;
}

}  // namespace binwake::verify
