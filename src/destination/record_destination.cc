#include "destination/record_destination.h"

#include <algorithm>

#include "destination/record_preparer.h"
#include "model/setting_ids.h"
#include "state/debezium_state_store.h"

namespace binwake::destination {
namespace {

FormsNote forms_of(const PipelineSpec& options) {
  const Selection& selection = options.source.selection;
  FormsNote note{.lossy = options.format.types.lossy,
                 .encodings = Encodings::of(options.format.types)};
  for (const auto* patterns : {&selection.masked_columns, &selection.columns.exclude}) {
    std::ranges::transform(*patterns, std::back_inserter(note.hidden), &Pattern::expression);
  }
  return note;
}

}  // namespace

RecordDestination::RecordDestination(const PipelineSpec& options,
                                     std::shared_ptr<const plan::TransformChain> chain,
                                     std::function<Outputs()> open_outputs, const Clock& clock,
                                     Log& log, const std::stop_token& stop)
    : options_(options),
      chain_(std::move(chain)),
      open_outputs_(std::move(open_outputs)),
      clock_(clock),
      log_(log),
      transformer_(chain_ ? plan::make_transformer(*chain_, options.format, log, stop) : nullptr),
      republisher_(options, published_, log),
      encoder_(options.format, options.source.selection, published_, clock, log,
               transformer_.get()),
      removal_policy_(options),
      topics_(options, chain_.get(), *this, clock, log, stop),
      ddl_follower_(options, topics_, removal_policy_, *this, clock, log, stop),
      reconciler_(options, topics_, removal_policy_, *this, log),
      last_flush_(clock.now()) {}

engine::Destination::Connections RecordDestination::open(engine::DestinationContext& context) {
  context_ = &context;
  Outputs outputs = open_outputs_();
  sink_ = std::move(outputs.sink);
  topics_.set_access(outputs.topics);
  if (outputs.offsets) {
    auto store = std::make_shared<state::DebeziumStateStore>(options_, outputs.offsets,
                                                             outputs.history, clock_, log_);
    store->set_checkpoint_hook([&context](const Offset& at) { context.before_checkpoint(at); });
    state_ = std::move(store);
  }
  return {state_, std::move(outputs.signals)};
}

void RecordDestination::restore(const HistoryRecord& record) {
  has_history_ = true;
  for (const TableChange& change : record.table_changes) {
    if (change.table && record.role == HistoryRole::kChange) {
      published_.restore_table(change.id);
    }
    if (change.table) {
      topics_.add_table(*change.table);
    }
  }
}

void RecordDestination::restore_note(const ColumnNote& note) {
  has_history_ = true;
  published_.restore(note);
  removal_policy_.restore(note);
  topics_.restore(note);
}

std::vector<ColumnNote> RecordDestination::take_column_notes() {
  // The note on a new connector goes first: after any other, the connector is not new.
  std::vector<ColumnNote> notes = removal_policy_.take_unsaved();
  std::ranges::move(published_.take_unsaved(), std::back_inserter(notes));
  return notes;
}

void RecordDestination::start(const std::optional<engine::Checkpoint>& checkpoint) {
  if (!state_) {
    return;
  }
  latest_offset_ = checkpoint ? checkpoint->offset : Offset();
  removal_policy_.start(!checkpoint && !has_history_, clock_.epoch_millis(), log_);
  published_.start(
      forms_of(options_), options_.format.debezium_lossy,
      checkpoint && !checkpoint->is_binwakes ? latest_offset_.resume.in_log.to_string() : "");
  if (!options_.transaction_timeout) {
    checkpointer_.emplace(*sink_, *state_, clock_, options_.checkpoint_interval);
    return;
  }
  committer_.emplace(*state_, clock_, options_.checkpoint_interval, *options_.transaction_timeout,
                     options_.keeps_lease);
  if (latest_offset_ != Offset()) {
    committer_->advance_offset(latest_offset_, 0);
  }
}

void RecordDestination::check_tables(const engine::Tables& tables) {
  const Selection& selection = options_.source.selection;
  std::map<std::string, TableId> tables_by_topic;
  for (const auto& [id, table] : tables) {
    if (!selection.has_table(id)) {
      continue;
    }
    topics_.add_table(*table);
    if (selection.lineage) {
      debezium::plan_key(*table, selection, options_.format);
    }
    if (const auto [other, is_new] =
            tables_by_topic.emplace(debezium::topic_name_of(options_.format, id), id);
        !is_new) {
      debezium::require_sharing(options_.format, other->second, id);
    }
  }
}

std::vector<SnapshotJob> RecordDestination::plan_snapshots(const engine::Tables& tables) {
  std::vector<SnapshotJob> jobs = republisher_.plan_jobs(tables);
  republisher_.on_progress(latest_offset_);
  return jobs;
}

bool RecordDestination::commit() {
  if (committer_) {
    const bool has_news = options_.keeps_lease || !committer_->is_settled(records_made());
    if (has_news && committer_->can_commit(records_made())) {
      commit_transaction();
    }
    return true;
  }
  flush();
  if (!checkpointer_) {
    return true;
  }
  sink_->drain();
  commit_acknowledged();
  return sink_->acknowledged() == batches_sent_;
}

void RecordDestination::commit_acknowledged() {
  if (checkpointer_) {
    checkpointer_->store();
  }
}

void RecordDestination::begin_transaction(const Origin& origin) {
  is_inside_transaction_ = true;
  encoder_.metadata().begin_transaction(batch_, origin);
  flush_if_full();
}

void RecordDestination::end_transaction(const Origin& origin) {
  encoder_.metadata().end_transaction(batch_, origin);
  flush_if_full();
  is_inside_transaction_ = false;
}

void RecordDestination::begin_rows(const TablePtr& table, const Origin& origin) {
  encoder_.begin_rows(table, origin);
  if (table != table_) {
    table_ = table;
  }
  rows_place_.file = origin.file;
  rows_place_.offset = origin.offset;
  rows_epoch_micros_ = origin.epoch_micros;
  rows_server_id_ = origin.server_id;
}

void RecordDestination::truncate_before_rows() {
  const Origin origin{.epoch_micros = rows_epoch_micros_,
                      .server_id = rows_server_id_,
                      .file = rows_place_.file,
                      .offset = rows_place_.offset};
  publish_truncate(table_, origin);
  encoder_.begin_rows(table_, origin);
}

size_t RecordDestination::write(const RowChange& change) {
  const bool is_compared =
      change.operation == Operation::kRead && reconciler_.is_reading(table_->id);
  if (is_compared && reconciler_.take_truncate()) [[unlikely]] {
    truncate_before_rows();
  }
  const size_t records = batch_.records.size();
  const size_t bytes = batch_.bytes.size();
  const auto take_back = [&] {
    batch_.records.resize(records);
    batch_.bytes.truncate(bytes);
  };
  try {
    if (!encode(change) || change.is_repeat) [[unlikely]] {
      take_back();
    }
    if (is_compared && !reconciler_.admits_row(batch_, records)) {
      take_back();
    }
  } catch (...) {
    take_back();
    throw;
  }
  const size_t size =
      batch_.records.size() > records ? std::max<size_t>(batch_.bytes.size() - bytes, 1) : 0;
  finish_row(change.operation);
  return size;
}

std::unique_ptr<engine::RowPreparer> RecordDestination::new_preparer(size_t number) {
  return std::make_unique<RecordPreparer>(encoder_, number, options_.record_bytes_max / 2,
                                          std::bind_front(&RecordDestination::append_row, this));
}

void RecordDestination::append_row(const RecordBatch& prepared, std::span<const Record> records,
                                   Slice bytes, Operation operation) {
  const size_t begin = batch_.bytes.size();
  batch_.bytes.append(prepared.bytes.view(bytes.begin).substr(0, bytes.size));
  for (Record record : records) {
    for (Slice* slice : {&record.key, &record.value, &record.headers}) {
      slice->begin = slice->is_null() ? Slice::kNull : slice->begin - bytes.begin + begin;
    }
    batch_.records.push_back(record);
  }
  finish_row(operation);
}

void RecordDestination::finish_row(Operation operation) {
  flush_if_full();
  if (committer_ && operation == Operation::kRead && batch_.records.empty()) {
    commit_if_due(false);
  }
}

bool RecordDestination::encode(const RowChange& change) {
  const size_t records = batch_.records.size();
  const size_t bytes = batch_.bytes.size();
  try {
    encoder_.row(batch_, change);
  } catch (const ValueRefused& refusal) {
    throw Blocked("cannot go past {}: {}", place_of(change), refusal.message());
  } catch (const Blocked&) {
    throw;
  } catch (const debezium::PartlyEncoded& error) {
    context_->skip_or_stop({BadEvent::Kind::kUnwritable, place_of(change), error});
  } catch (const Error& error) {
    context_->skip_or_stop({BadEvent::Kind::kUnwritable, place_of(change), error});
    return false;
  }
  if (batch_.bytes.size() - bytes > options_.record_bytes_max / 2) [[unlikely]] {
    try {
      require_fitting(records);
    } catch (const Error& error) {
      context_->skip_or_stop({BadEvent::Kind::kTooLarge, place_of(change), error});
      return false;
    }
  }
  return true;
}

void RecordDestination::require_fitting(size_t first_record) const {
  constexpr size_t kFramingBytes = 36;
  for (const Record& record : std::span(batch_.records).subspan(first_record)) {
    size_t size = kFramingBytes + record.key.size + record.value.size;
    batch_.visit_headers(record, [&](std::string_view name, std::optional<std::string_view> value) {
      size += name.size() + value.value_or("").size() + 2;
    });
    for (const Header& header : record.topic->headers) {
      size += header.name.size() + header.value.size() + 2;
    }
    if (size > options_.record_bytes_max) {
      throw Error(Fault{"record_too_large", record.topic->name},
                  "a record of {} bytes for the topic {} is over the producer's size limit. Raise "
                  "{} and the topic's max.message.bytes, or leave the column out with {}",
                  record.key.size + record.value.size, record.topic->name, setting::kRequestSize,
                  setting::kExcludeColumns);
    }
  }
}

std::string RecordDestination::place_of(const RowChange& change) {
  if (change.operation != Operation::kRead) {
    return fmt::format("{} row {}", rows_place_.to_string(), change.number);
  }
  const bool hides_values = chain_ && chain_->hides_values();
  return fmt::format("a snapshot's row {} of table {}",
                     encoder_.describe_row(change.after, !hides_values), table_->id.to_string());
}

void RecordDestination::truncate(const TablePtr& table, const Origin& origin) {
  ddl_follower_.truncate(table, origin);
}

void RecordDestination::change_rows(const UnloggedChange& change, const Origin& origin) {
  ddl_follower_.change_rows(change, origin);
}

bool RecordDestination::settle() {
  const bool is_open = committer_ && !committer_->is_settled(records_made());
  if (is_open && committer_->can_commit(records_made())) {
    commit_transaction();
    return true;
  }
  flush();
  sink_->drain();
  return !is_open;
}

void RecordDestination::publish(const std::function<void(RecordBatch&)>& append) {
  add_side_record([&] { append(batch_); });
  flush_if_full();
  commit_if_due(false);
}

void RecordDestination::publish_truncate(const TablePtr& table, const Origin& origin) {
  try {
    encoder_.truncate(batch_, table, origin);
  } catch (const Blocked&) {
    throw;
  } catch (const Error& error) {
    const FilePosition place{std::string(origin.file), origin.offset};
    context_->skip_or_stop({BadEvent::Kind::kUnwritable, place.to_string(), error});
  }
  flush_if_full();
}

void RecordDestination::publish_schema(std::span<const SchemaChange> changes,
                                       const Origin& origin) {
  for (const SchemaChange& change : changes) {
    if (change.table_change && change.table_change->table) {
      topics_.add_table(*change.table_change->table);
    }
    encoder_.schema_change(batch_, change, origin);
    flush_if_full();
  }
}

void RecordDestination::advance(const Offset& offset, bool is_urgent) {
  is_urgent_ |= is_urgent;
  context_->store_column_notes();
  republisher_.on_progress(offset);
  if (checkpointer_) {
    latest_offset_ = offset;
    has_new_offset_ = true;
    batches_before_offset_ = batches_sent_ + (batch_.records.empty() ? 0 : 1);
  }
  const Instant now = clock_.now();
  if (committer_) {
    latest_offset_ = offset;
    committer_->advance_offset(offset, records_made());
    commit_if_due(std::exchange(is_urgent_, false));
  }
  send_heartbeat_if_due(now);
  if (is_urgent || now - last_flush_ >= options_.batch_wait_max) {
    flush();
  }
}

void RecordDestination::expect_single_pass() {
  if (committer_) {
    committer_->expect_single_pass();
  }
}

void RecordDestination::expect_repeated_rows() {
  if (committer_) {
    throw RestartNeeded("a chunk of the snapshot was cut short");
  }
}

uint64_t RecordDestination::mark() {
  flush();
  return batches_sent_;
}

bool RecordDestination::has_arrived(uint64_t mark) {
  if (sink_->acknowledged() < mark) {
    return false;
  }
  sink_->sync();
  return true;
}

void RecordDestination::notify(const Notification& notification) {
  add_side_record([&] { encoder_.metadata().notify(batch_, notification); });
  if (options_.logs_notifications) {
    log_.info("notification {}", encoder_.metadata().describe(notification));
  }
  flush_if_full();
}

void RecordDestination::idle() {
  if (committer_ && is_inside_transaction_) {
    throw RestartNeeded("the source was lost in the middle of a transaction");
  }
  send_heartbeat_if_due(clock_.now());
  commit_if_due(true);
  flush();
  sink_->send_lingering();
}

Millis RecordDestination::idle_time_max() const {
  const bool is_settled = committer_ ? committer_->is_settled(records_made())
                                     : !checkpointer_ || checkpointer_->is_settled();
  if (!is_settled || sink_->acknowledged() < batches_sent_) {
    return Millis(0);
  }
  if (options_.heartbeat_interval == Millis(0)) {
    return options_.idle_time_max;
  }
  const auto until_beat = last_heartbeat_ + options_.heartbeat_interval - clock_.now();
  return std::min(options_.idle_time_max, std::chrono::ceil<Millis>(until_beat));
}

void RecordDestination::send_heartbeat_if_due(Instant now) {
  if (options_.heartbeat_interval > Millis(0) &&
      now >= last_heartbeat_ + options_.heartbeat_interval) {
    last_heartbeat_ = now;
    // With no offset yet, it would open a transaction that nothing can commit.
    if (!committer_ || latest_offset_ != Offset()) {
      add_side_record([&] { encoder_.metadata().heartbeat(batch_); });
    }
    // A full snapshot may hold a lock that the query would wait for.
    if (!options_.heartbeat_query.empty() && latest_offset_ != Offset() &&
        !latest_offset_.snapshot_unfinished) {
      context_->run_heartbeat_query();
      // A slow action must leave time for the stream.
      last_heartbeat_ = clock_.now();
    }
  }
}

void RecordDestination::add_side_record(const std::function<void()>& encode) {
  const uint64_t before = records_made();
  encode();
  if (committer_) {
    committer_->exclude_side_records(before, records_made());
  }
}

void RecordDestination::commit_if_due(bool is_pause) {
  using enum Committer::Phase;
  const Committer::Phase between = is_pause ? kPause : kBetween;
  if (committer_ &&
      committer_->is_due(records_made(), is_inside_transaction_ ? kInside : between)) {
    commit_transaction();
  }
}

void RecordDestination::commit_transaction() {
  flush();
  committer_->commit(records_made());
}

void RecordDestination::flush_if_full() {
  if (batch_.records.size() >= options_.batch_records_max ||
      batch_.bytes.size() >= options_.batch_bytes_max) {
    flush();
  }
}

void RecordDestination::flush() {
  if (checkpointer_ && std::exchange(has_new_offset_, false)) {
    checkpointer_->propose(latest_offset_, batches_before_offset_,
                           std::exchange(is_urgent_, false));
  }
  if (!batch_.records.empty()) {
    context_->store_column_notes();
    reconciler_.observe(batch_);
    records_sent_ += batch_.records.size();
    sink_->send(batch_);
    ++batches_sent_;
  }
  sink_->poll();
  topics_.close_if_idle();
  if (checkpointer_) {
    checkpointer_->store_if_due();
  }
  last_flush_ = clock_.now();
}

}  // namespace binwake::destination
