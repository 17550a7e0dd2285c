#include "destination/record_destination.h"

#include <algorithm>

#include "base/ranges.h"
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
  note.republished = map_to_vector(options.format.republished_tables, &Pattern::expression);
  return note;
}

// Appends records whose slices lie in `bytes` of `from`.
void copy_records(const RecordBatch& from, std::span<const Record> records, Slice bytes,
                  RecordBatch& to) {
  const size_t begin = to.bytes.size();
  to.bytes.append(from.bytes.view(bytes.begin).substr(0, bytes.size));
  for (Record record : records) {
    for (Slice* slice : {&record.key, &record.value, &record.headers}) {
      slice->begin = slice->is_null() ? Slice::kNull : slice->begin - bytes.begin + begin;
    }
    to.records.push_back(record);
  }
}

size_t largest_column(const debezium::StructPlan& plan, const RowChange& change) {
  const auto bytes_in = [](Row row, size_t index) {
    return row.empty() ? 0 : row[index].bytes.size();
  };
  std::pair<size_t, size_t> largest;
  for (size_t i = 0; i < plan.field_schemas().size(); ++i) {
    const size_t index = plan.column_of(i);
    const size_t bytes = bytes_in(change.before, index) + bytes_in(change.after, index);
    // A masked value's size says nothing of its field's.
    largest = std::max(largest, {plan.is_rewritten(i) ? 0 : bytes, index});
  }
  return largest.second;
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
  sink_topics_ = sink_->topics();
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
      encoder_.add_table(change.id);
    }
  }
}

void RecordDestination::restore_note(const ColumnNote& note) {
  has_history_ = true;
  if (const auto* forms = std::get_if<FormsNote>(&note)) {
    was_readable_ = forms->is_readable();
  }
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
  // `apply` goes by the note's time to tell how a record's values are spelled.
  if (was_readable_ && *was_readable_ != options_.format.types.readable) {
    context_->store_column_notes();
  }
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
    encoder_.add_table(id);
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
  if (is_transaction_lost_) {
    return true;
  }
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
    table_keys_ = encoder_.plan_for(table)->topic_keys;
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
  std::optional<RecordBatch> doubtful;
  try {
    if (!encode(change) || change.is_repeat) [[unlikely]] {
      take_back();
    }
    if (is_compared && !reconciler_.admits_row(batch_, records)) {
      take_back();
    }
    if (const std::span own = std::span(batch_.records).subspan(records);
        !are_within_limits(batch_, own, table_keys_)) [[unlikely]] {
      copy_records(batch_, own, batch_.since(bytes), doubtful.emplace());
      take_back();
    }
  } catch (...) {
    take_back();
    throw;
  }
  size_t size =
      batch_.records.size() > records ? std::max<size_t>(batch_.bytes.size() - bytes, 1) : 0;
  if (doubtful && send_each_alone(change, *doubtful)) [[unlikely]] {
    size = doubtful->bytes.size();
  }
  finish_row(change.operation);
  return size;
}

std::unique_ptr<engine::RowPreparer> RecordDestination::new_preparer(size_t number) {
  return std::make_unique<RecordPreparer>(encoder_, number, options_.record_bytes_max / 2,
                                          std::bind_front(&RecordDestination::append_row, this));
}

bool RecordDestination::append_row(const RecordBatch& prepared, std::span<const Record> records,
                                   Slice bytes, Operation operation, kafka::TopicKeys keys) {
  if (!are_within_limits(prepared, records, keys)) [[unlikely]] {
    return false;
  }
  copy_records(prepared, records, bytes, batch_);
  finish_row(operation);
  return true;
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
  return batch_.bytes.size() - bytes <= options_.record_bytes_max / 2 ||
         check_producer_limit(change, records);
}

bool RecordDestination::check_producer_limit(const RowChange& change, size_t first_record) {
  const std::span own = std::span(batch_.records).subspan(first_record);
  const auto large = std::ranges::find_if(own, [&](const Record& record) {
    return record_bytes(batch_, record) > options_.record_bytes_max;
  });
  if (large == own.end()) {
    return true;
  }
  skip_large_or_stop(change, *large->topic, record_bytes(batch_, *large));
  return false;
}

bool RecordDestination::are_within_limits(const RecordBatch& batch, std::span<const Record> records,
                                          kafka::TopicKeys keys) {
  return sink_topics_ == nullptr || std::ranges::all_of(records, [&](const Record& record) {
           const TopicLimits& limits = sink_topics_->limits_of(*record.topic, keys);
           return limits.surely_fits(record_bytes(batch, record)) &&
                  !(limits.is_compacted && record.key.is_null());
         });
}

// A topic's limit applies after compression, so only the broker can tell whether a record fits. Its
// answer names no record, unless there is only one.
bool RecordDestination::send_each_alone(const RowChange& change, const RecordBatch& row) {
  for (const Record& record : row.records) {
    require_key(change, record);
    const size_t bytes = record_bytes(row, record);
    if (!sink_topics_->limits_of(*record.topic, table_keys_).surely_fits(bytes) &&
        context_->is_skipped(place_of(change), LargeRecord{.topic = record.topic->name}.fault())) {
      skip_large_or_stop(change, *record.topic, bytes);
      return false;
    }
  }
  flush();
  sink_->drain();
  return std::ranges::all_of(row.records,
                             [&](const Record& record) { return send_alone(change, row, record); });
}

bool RecordDestination::send_alone(const RowChange& change, const RecordBatch& row,
                                   const Record& record) {
  copy_records(row, {&record, 1}, row.since(0), batch_);
  try {
    flush();
    sink_->drain();
    return true;
  } catch (const RecordTooLarge&) {
    is_transaction_lost_ = committer_.has_value();
  }
  if (!is_transaction_lost_) {
    sink_topics_->drop_refused();
  }
  skip_large_or_stop(change, *record.topic, record_bytes(row, record));
  if (is_transaction_lost_) {
    throw RestartNeeded("Kafka has refused a record, which is skipped from now on");
  }
  return false;
}

void RecordDestination::require_key(const RowChange& change, const Record& record) {
  if (!record.key.is_null() || !sink_topics_->limits_of(*record.topic, table_keys_).is_compacted) {
    return;
  }
  if (const TopicLimits& limits = sink_topics_->refresh(*record.topic); limits.is_compacted) {
    // A pipeline does not change a table's key unasked.
    const UserMessage key_settings =
        UserMessage("{}", setting::kKeyColumns)
            .for_pipeline(UserMessage("{} and give {} {}", setting::kKeyColumns,
                                      setting::kRepublishTables, table_->id.to_string()));
    throw Blocked(
        "cannot go past {}: a row of table {} has no key, and the compacted topic {} takes only "
        "records with one. Name the columns that identify a row with {}, or end the compaction "
        "with `{}cleanup.policy=delete,retention.ms=-1`. Then start again; nothing is lost "
        "meanwhile",
        place_of(change), table_->id.to_string(), record.topic->name, key_settings,
        limits.alter_command);
  }
}

LargeRecord RecordDestination::describe_large(const RowChange& change, const Topic& topic,
                                              size_t bytes) {
  const size_t column = largest_column(encoder_.plan_for(table_)->row, change);
  LargeRecord large{"the row", ColumnId{table_->id, table_->columns.at(column).name}.to_string(),
                    topic.name, bytes};
  // The place of a snapshot's row names it already.
  if (change.operation != Operation::kRead) {
    const std::string key = encoder_.describe_row(
        change.after.empty() ? change.before : change.after, !chain_ || !chain_->hides_values());
    large.row = fmt::format("{} of table {}", key.starts_with('{') ? "the row " + key : "a row",
                            table_->id.to_string());
  }
  return large;
}

void RecordDestination::skip_large_or_stop(const RowChange& change, const Topic& topic,
                                           size_t bytes) {
  const TopicLimits* limits = nullptr;
  if (sink_topics_ != nullptr) {
    limits = &sink_topics_->limits_of(topic, table_keys_);
    // The advice changes the topic, so that has to exist. A failed producer can ask nothing.
    limits = is_transaction_lost_ ? limits : &sink_topics_->refresh(topic);
  }
  context_->skip_or_stop(
      {BadEvent::Kind::kTooLarge, place_of(change),
       describe_large(change, topic, bytes).error(options_.record_bytes_max, limits)});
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
      encoder_.add_table(change.table_change->id);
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
