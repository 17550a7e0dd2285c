#include "engine/pipeline.h"

#include <algorithm>

namespace binwake::engine {

Pipeline::Pipeline(const PipelineSpec& spec, Destination& destination, Log& log,
                   std::stop_token stop)
    : spec_(spec),
      destination_(destination),
      log_(log),
      stop_(std::move(stop)),
      skips_(spec.tolerated, log) {}

StateStore* Pipeline::open() {
  connections_ = destination_.open(*this);
  return connections_.state.get();
}

void Pipeline::begin_rows(const TablePtr& table, const Origin& origin) {
  destination_.begin_rows(table, origin);
  if (table == table_) {
    return;
  }
  // The map would otherwise keep every definition that a table has ever had.
  if (counters_.size() > ConnectorMetrics::kTablesMax) {
    counters_.clear();
  }
  ConnectorMetrics::Counter*& counter = counters_[table];
  if (counter == nullptr) {
    counter = &spec_.source.metrics->counter_of(table->id);
  }
  table_ = table;
  counter_ = counter;
}

void Pipeline::row(const RowChange& change) {
  if (const size_t bytes = destination_.write(change); bytes > 0) [[likely]] {
    counter_->add_row(bytes);
  }
}

void Pipeline::truncate(const TablePtr& table, const Origin& origin) {
  destination_.truncate(table, origin);
}

void Pipeline::change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                             const Position& position) {
  destination_.change_schema(changes, origin, position);
  store_column_notes();
  if (connections_.state) {
    connections_.state->append_schema(changes, position);
  }
  destination_.publish_schema(changes, origin);
}

void Pipeline::skip_or_stop(const BadEvent& bad_event) {
  if (!connections_.state) {
    throw Blocked("cannot go past {}: {}", bad_event.place, bad_event.cause.message());
  }
  skips_.skip_or_stop(bad_event, *connections_.state, destination_.latest_offset().resume);
  spec_.source.metrics->record_skip();
}

void Pipeline::checkpoint_now(const Offset& offset) {
  checkpoint_soon(offset);
  while (!destination_.commit()) {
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
