#include "engine/pipeline.h"

#include <algorithm>

#include "engine/excluded_rows.h"

namespace binwake::engine {

Pipeline::Pipeline(const PipelineSpec& spec, Destination& destination, Log& log,
                   std::stop_token stop)
    : spec_(spec),
      destination_(destination),
      log_(log),
      stop_(std::move(stop)),
      skips_(spec.tolerated, log),
      applies_policy_(!destination.applies_column_policy() &&
                      (!spec.format.column_rules.empty() ||
                       !spec.source.selection.columns.include.empty() ||
                       !spec.source.selection.columns.exclude.empty())) {}

StateStore* Pipeline::open() {
  connections_ = destination_.open(*this);
  return connections_.state.get();
}

void Pipeline::start_workers(size_t count, const Clock& clock) {
  if (count > 0 && destination_.prepares_rows() && destination_.applies_column_policy()) {
    workers_.emplace(count, destination_, clock, std::bind_front(&Pipeline::write_batch, this));
  }
}

bool Pipeline::run(const std::function<void()>& source) {
  // The first failure is the one to report.
  const auto attempt = [&](const std::function<void()>& last_step) {
    try {
      last_step();
    } catch (const Error& error) {
      log_.warn("the last checkpoint was not stored: {}", error.message());
    }
  };
  try {
    const bool is_at_end = run_and_drain(source);
    const bool is_durable = destination_.commit();
    if (!is_durable) {
      log_.warn(
          "the reader of stdout has not taken the last records, so the next run repeats them");
    }
    return is_at_end && is_durable;
  } catch (const DeliveryError&) {
    attempt([&] { destination_.commit_acknowledged(); });
    throw;
  } catch (const Error&) {
    attempt([&] { destination_.commit(); });
    throw;
  }
}

// Deferred rows come before whatever ends the source, so their failure takes its place.
bool Pipeline::run_and_drain(const std::function<void()>& source) {
  try {
    try {
      source();
    } catch (const Stopped&) {
      drain();
      throw;
    } catch (const Error&) {
      drain();
      throw;
    }
    drain();
    return true;
  } catch (const Stopped&) {
    log_.info("stopping");
    return false;
  }
}

void Pipeline::begin_transaction(const Origin& origin) {
  if (!workers_ || !workers_->defer(ChangeBatch::Kind::kBegin, origin)) {
    row_counter_.restart();
    destination_.begin_transaction(origin);
  }
}

void Pipeline::end_transaction(const Origin& origin) {
  if (!workers_ || !workers_->defer(ChangeBatch::Kind::kEnd, origin)) {
    destination_.end_transaction(origin);
  }
}

void Pipeline::rows(const EncodedRows& rows, const Origin& origin) {
  if (!workers_ || !workers_->defer(rows, origin)) {
    decode_into(*this, rows, origin, scratch_);
  }
}

void Pipeline::advance(const Offset& offset, bool is_urgent) {
  if (workers_ && workers_->defer(offset, is_urgent)) {
    return;
  }
  row_counter_.follow(offset.partly);
  if (!offset.partly) [[likely]] {
    destination_.advance(offset, is_urgent);
    return;
  }
  Offset counted = offset;
  counted.partly = row_counter_.published();
  destination_.advance(counted, is_urgent);
}

void Pipeline::drain() {
  if (workers_) {
    workers_->drain();
  }
}

Destination& Pipeline::drained() {
  drain();
  return destination_;
}

void Pipeline::idle() {
  if (workers_) {
    workers_->idle();
  }
  destination_.idle();
}

// The pool defers nothing during this call.
void Pipeline::write_batch(const ChangeBatch& batch, RowPreparer* preparer) {
  using enum ChangeBatch::Kind;
  for (size_t i = 0; i < batch.entries().size(); ++i) {
    const ChangeBatch::Entry& entry = batch.entries()[i];
    if (entry.kind == kRows) {
      write_rows(batch, i, preparer);
    } else if (entry.kind == kBegin) {
      begin_transaction(entry.origin);
    } else if (entry.kind == kEnd) {
      end_transaction(entry.origin);
    } else {
      advance(batch.offset_of(entry), entry.kind == kUrgentOffset);
    }
  }
}

void Pipeline::write_rows(const ChangeBatch& batch, size_t index, RowPreparer* preparer) {
  const ChangeBatch::Entry& entry = batch.entries()[index];
  RowPreparer::Written written;
  enter_table(entry.rows.layout->table(), entry.origin);
  if (preparer != nullptr && !row_counter_.is_repeat()) {
    written = preparer->write(index);
    row_counter_.count(written.rows);
    table_state_->counter->add_rows(written.rows_with_output, written.bytes);
  }
  if (!written.is_whole) {
    decode_into(*this, entry.rows, entry.origin, scratch_, written.rows);
  }
}

void Pipeline::begin_rows(const TablePtr& table, const Origin& origin) {
  drained().begin_rows(table, origin);
  enter_table(table, origin);
}

void Pipeline::enter_table(const TablePtr& table, const Origin& origin) {
  row_counter_.enter(table->id, origin);
  if (table != table_) {
    // The map would otherwise keep every definition that a table has ever had.
    if (tables_.size() > ConnectorMetrics::kTablesMax) {
      tables_.clear();
    }
    table_ = table;
    table_state_ = &tables_[table];
    if (table_state_->counter == nullptr) {
      table_state_->counter = &spec_.source.metrics->counter_of(table->id);
    }
  }
  const Selection& selection = spec_.source.selection;
  const uint64_t revision = selection.lineage ? selection.lineage->revision() : 0;
  if (table_state_->lineage_revision == revision) [[likely]] {
    return;
  }
  if (spec_.format.guards_capture) {
    refuse_excluded_rows(selection, table->id);
  }
  if (applies_policy_) {
    table_state_->policy.emplace(*table, selection, spec_.format.column_rules);
  }
  table_state_->lineage_revision = revision;
}

void Pipeline::row(const RowChange& change) {
  const bool is_as_given = !applies_policy_ && !row_counter_.is_repeat();
  if (const size_t bytes = is_as_given ? destination_.write(change) : write_changed(change);
      bytes > 0) [[likely]] {
    table_state_->counter->add_row(bytes);
  }
  row_counter_.count(1);
}

size_t Pipeline::write_changed(RowChange change) {
  change.is_repeat = row_counter_.is_repeat();
  if (const std::optional<ColumnPolicy>& policy = table_state_->policy) {
    change.before = policy->apply(change.before, rewritten_before_);
    change.after = policy->apply(change.after, rewritten_after_);
  }
  return destination_.write(change);
}

void Pipeline::truncate(const TablePtr& table, const Origin& origin) {
  drained().truncate(table, origin);
}

void Pipeline::change_rows(const UnloggedChange& change, const Origin& origin) {
  using enum UnloggedChange::Kind;
  drain();
  // Before the destination plans a snapshot of the rows that have arrived.
  if (spec_.format.guards_capture && (change.kind == kArrive || change.kind == kSwap)) {
    refuse_excluded_rows(spec_.source.selection, change.table->id);
  }
  destination_.change_rows(change, origin);
}

void Pipeline::change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                             const Position& position) {
  drained().change_schema(changes, origin, position);
  store_column_notes();
  if (connections_.state) {
    connections_.state->append_schema(changes, position);
  }
  destination_.publish_schema(changes, origin);
}

void Pipeline::skip_or_stop(const BadEvent& bad_event) {
  drain();
  if (!connections_.state) {
    throw Blocked("cannot go past {}: {}", bad_event.place, bad_event.cause.message());
  }
  skips_.skip_or_stop(bad_event, *connections_.state, destination_.latest_offset().resume);
  spec_.source.metrics->record_skip();
}

void Pipeline::checkpoint_now(const Offset& offset) {
  checkpoint_soon(offset);
  while (!drained().commit()) {
    if (stop_.stop_requested()) {
      throw Stopped();
    }
    log_.warn_once("waiting for the reader of stdout, which has not taken the last records");
  }
}

void Pipeline::store_column_notes() {
  constexpr size_t kLinksPerNote = 1000;
  std::vector<ColumnNote> notes = destination_.take_column_notes();
  if (const std::shared_ptr<Lineage>& lineage = spec_.source.selection.lineage) {
    size_t count = 0;
    for (Lineage::Link& link : lineage->take_unsaved()) {
      if (count++ % kLinksPerNote == 0) {
        notes.emplace_back(LineageNote());
      }
      std::get<LineageNote>(notes.back()).links.push_back(std::move(link));
    }
  }
  // A note on the rules says that the lineage before it is whole.
  std::ranges::move(std::exchange(notes_, {}), std::back_inserter(notes));
  if (!notes.empty() && connections_.state) [[unlikely]] {
    connections_.state->append_column_notes(notes);
  }
}

void Pipeline::store_notes(const std::vector<SnapshotNote>& notes, const Position& position) {
  drain();
  for (const SnapshotNote& note : notes) {
    if (const auto* end = std::get_if<JobEnd>(&note.body)) {
      destination_.end_snapshot(*end);
    }
  }
  store_column_notes();
  if (connections_.state) {
    connections_.state->append_jobs(notes, position);
  }
}

std::vector<SnapshotNote> Pipeline::read_requests() {
  return connections_.state ? connections_.state->read_requests() : std::vector<SnapshotNote>();
}

std::vector<SignalText> Pipeline::read_signals() {
  std::vector<SignalText> signals;
  for (const auto& channel : connections_.signals) {
    std::ranges::move(channel->read(), std::back_inserter(signals));
  }
  return signals;
}

void Pipeline::acknowledge_signals() {
  for (const auto& channel : connections_.signals) {
    channel->acknowledge();
  }
}

}  // namespace binwake::engine
