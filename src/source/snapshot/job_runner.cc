#include "source/snapshot/job_runner.h"

#include "source/snapshot/read_consistency.h"
#include "source/stream/definitions.h"

namespace binwake::snapshot {
namespace {

class ReadAborted : public std::exception {};

uint64_t chunk_rows_of(const stream::Context& context, const SnapshotJob& job) {
  const SnapshotOptions& options = context.options.snapshot;
  return job.kind == SnapshotKind::kIncremental ? options.incremental_chunk_rows
                                                : options.chunk_rows;
}

}  // namespace

JobRunner::JobRunner(JobContext job_context, OpenJob& open, ReadViews views)
    : job_context_(std::move(job_context)),
      context_(job_context_.context),
      open_(open),
      control_(context_),
      output_(job_context_, open, control_.connection(),
              views.readers.empty() ? std::nullopt : std::optional(views.tables_with_rows)),
      pass_(job_context_, open),
      lock_(std::move(views.lock)) {
  if (!views.readers.empty()) {
    consistency_ = Consistency::kView;
    ddl_lookahead_.emplace(context_, job_context_.streamer.position());
  }
  chunk_queue_.emplace(context_, chunk_rows_of(context_, open.job), std::move(views.readers),
                       rows_per_second_of(context_, open.job.is_follow_up));
  on_job_changed();
}

JobRunner::Need JobRunner::advance(bool may_wait) {
  if (awaited_ && !job_context_.streamer.has_reached(*awaited_)) {
    return Need::kLog;
  }
  awaited_.reset();
  const size_t table = open_.progress.table;
  if (const auto chunk_error = ChunkError::of_attempt([&] { step(may_wait); })) {
    fail_chunk(*chunk_error);
  }
  if (open_.progress.table != table) {
    rereads_for_last_mark_ = rereads_for_cascades_ = 0;
    pass_.reset();
  }
  if (is_held()) {
    return Need::kHold;
  }
  return awaited_ ? Need::kLog : Need::kTime;
}

void JobRunner::step(bool may_wait) {
  if (chunk_error_) {
    handle_table_error(*std::exchange(chunk_error_, std::nullopt));
  } else if (open_.progress.is_deleting) {
    delete_stale_keys();
  } else if (single_pass_) {
    advance_single_pass();
  } else if (chunk_queue_->empty()) {
    start_table();
    if (locks_rows() && !chunk_queue_->empty()) {
      await_locked_chunk();
      step(may_wait);
    }
  } else {
    request_more_chunks();
    ChunkQueue::PendingChunk& pending = chunk_queue_->front();
    const Chunk::State state = pending.chunk->state();
    if (state.failure) {
      std::rethrow_exception(state.failure);
    }
    const bool has_progressed = is_held() ? publish_with_stream_paused(pending, state)
                                          : publish_between_watermarks(pending, state);
    if (!has_progressed && may_wait) {
      pending.chunk->wait(Millis(2));
    }
  }
}

void JobRunner::start_table() {
  const TableId& id = current();
  if (id.name.empty() || !(context_.options.selection.has_table(id) || pass_.will_fill(id))) {
    if (!id.name.empty() && open_.job.kind != SnapshotKind::kInitial && !open_.job.is_follow_up) {
      open_.problems.push_back(
          fmt::format("the running filters do not select table {}. Add it to them, and restart",
                      id.to_string()));
      context_.log.warn("{}", open_.problems.back());
    }
    output_.skip_table("");
    return;
  }
  // Before that point, the table may have had other foreign keys.
  if (pass_.will_fill(id) &&
      !job_context_.streamer.has_reached(job_context_.cascades->tables().read_at())) {
    awaited_ = job_context_.cascades->tables().read_at();
    return;
  }
  const TablePtr table = job_context_.catalog.find(id);
  if (!table) {
    fail_chunk({ChunkError::Kind::kUndefined, "its definition is not known"});
    return;
  }
  const TablePass::Start start = pass_.start(table);
  if (start == TablePass::Start::kRead) {
    start_reading(table);
  } else if (start == TablePass::Start::kSkip) {
    output_.skip_table("");
  }
}

std::shared_ptr<const TableQuery> JobRunner::prepare_query(const TablePtr& table) {
  const cascade::ChildTable* child = pass_.child_of(table->id);
  auto query = TableQuery::prepare(context_, control_.connection(), open_.job, table, !is_held(),
                                   child != nullptr ? &child->child : nullptr);
  if (pass_.will_fill(table->id) && query->child_columns.empty()) {
    throw UnfitTable("its definition differs from the server's, so its cascades are not followed");
  }
  return query;
}

void JobRunner::start_reading(const TablePtr& table) {
  const TableId& id = table->id;
  if (open_.job.kind == SnapshotKind::kBlocking && !is_held() &&
      held_table_ != open_.progress.table) {
    // The stream's connection is closed before the next step.
    hold_stream();
    return;
  }
  auto query = prepare_query(table);
  const bool was_inside = !open_.progress.after.empty();
  if (pass_.needs_single_pass(id) && !was_inside) {
    TableQuery whole = *query;
    whole.key.reset();
    query = std::make_shared<const TableQuery>(std::move(whole));
  } else if (!query->key && open_.progress.has_begun) {
    context_.log.warn(
        "table {} has no key to resume by, or has its own SELECT, so it starts again and some rows "
        "come twice",
        id.to_string());
    open_.restart_table();
  } else if (!open_.progress.after.empty() && open_.progress.key != query->key->signature()) {
    context_.log.warn("the key of table {} has changed, so it starts again", id.to_string());
    open_.restart_table();
  }
  if (was_inside && open_.progress.after.empty() && open_.job.reconciles()) {
    pass_.reset();
    return;
  }
  // An earlier run may have stored a key that a new rule hides.
  open_.progress.is_key_hidden = query->has_hidden_key;
  if (query->key || is_held()) {
    pass_.begin_filling(*query);
    request_chunk(std::move(query), open_.progress.table, open_.progress.after);
  } else {
    context_.log.warn_once(
        "table {} cannot be cut into chunks{}, so the stream waits while it is read in one pass",
        id.to_string(),
        pass_.needs_single_pass(id) ? " while cascades pass between its rows or move their keys"
                                    : "");
    const bool is_exact = context_.options.snapshot.needs_exact_passes || withholds(*table) ||
                          open_.job.is_follow_up || !query->child_columns.empty();
    single_pass_.emplace(context_, job_context_.streamer, std::move(query), is_exact,
                         !open_.job.is_follow_up);
  }
}

// A chunk starts at the previous chunk's upper bound, so it is requested once that bound is known.
void JobRunner::request_more_chunks() {
  if (!chunk_queue_->has_room() || locks_rows()) {
    return;
  }
  const ChunkQueue::PendingChunk& last = chunk_queue_->back();
  const std::optional<KeyBound> upper = last.chunk->state().upper;
  if (upper && !upper->empty()) {
    request_chunk(last.chunk->request.query, last.table, *upper);
    return;
  }
  const size_t next = last.table + 1;
  if (!upper || next >= open_.job.tables.size() || next == prefetch_barrier_ ||
      open_.job.reconciles()) {
    return;
  }
  const TablePtr table = job_context_.catalog.find(open_.job.tables[next]);
  std::shared_ptr<const TableQuery> query;
  if (table && context_.options.selection.has_table(table->id)) {
    ChunkError::of_attempt([&] { query = prepare_query(table); });
  }
  // The stream's changes to a table pass once its chunks are requested, so a child has to wait.
  const bool awaits_ancestors =
      query && !query->cascades.ancestors().empty() && fills_replica(context_, open_.job);
  if (query && (query->key || is_held()) && !awaits_ancestors) {
    request_chunk(std::move(query), next, {});
  } else {
    prefetch_barrier_ = next;
  }
}

void JobRunner::request_chunk(std::shared_ptr<const TableQuery> query, size_t table,
                              KeyBound lower) {
  cascade::ChildTable* child = pass_.child_of(query->table->id);
  const bool is_followed = child != nullptr && query->child_signature == child->child.signature;
  auto window = is_followed && !is_held() ? cascade::CascadeTracker::open_window(*child) : nullptr;
  chunk_queue_->add({.query = std::move(query),
                     .consistency = consistency_,
                     .lower = std::move(lower),
                     .published = job_context_.streamer.offset().furthest().gtids,
                     .locks_rows = locks_rows(),
                     .may_lock = !open_.job.is_follow_up},
                    table, std::move(window));
}

// Locked rows hold only at the high watermark itself, so the stream waits until that is known.
void JobRunner::await_locked_chunk() {
  context_.log.warn_once(
      "changes that may cascade into table {} never pause, so its chunks are read in share mode. "
      "Writers wait for the rows of one chunk meanwhile",
      current().to_string());
  Chunk& chunk = *chunk_queue_->front().chunk;
  while (!chunk.state().is_read && !chunk.state().failure) {
    context_.throw_if_stopped();
    chunk.wait(Millis(100));
  }
}

bool JobRunner::locks_rows() const {
  constexpr int kRereadsWithoutLocks = 4;
  return rereads_for_cascades_ >= kRereadsWithoutLocks && !open_.job.is_follow_up;
}

bool JobRunner::publish_with_stream_paused(ChunkQueue::PendingChunk& pending,
                                           const Chunk::State& state) {
  if (!state.high) {
    return false;
  }
  if (ddl_lookahead_->has_invalidated(current(), *state.high)) {
    fail_chunk({ChunkError::Kind::kTransient, "it was altered during the snapshot"});
    return true;
  }
  // A Kafka transaction that waited for a slow read would time out, so read the whole chunk first.
  const std::optional<ChunkKey>& key = pending.query().key;
  if (job_context_.listener.is_transactional() && key && !state.is_read && pending.rows == 0) {
    if (!pending.chunk->is_full()) {
      return false;
    }
    if (pending.chunk->request.rows > key->chunk_rows_min()) {
      chunk_queue_->drop_and_shrink();
      return true;
    }
  }
  const std::optional<Chunk::Taken> taken = pending.chunk->take();
  if (!taken) {
    return false;
  }
  pending.rows += taken->block.rows;
  pending.bytes += taken->block.cells.size();
  pass_.index(pending.query(), taken->block, nullptr);
  publish(pending.query(), taken->block, taken->is_last && state.upper->empty());
  if (taken->is_last) {
    finish_chunk(pending.query(), *state.upper, pending.rows == 0);
    chunk_queue_->pop();
  }
  return true;
}

bool JobRunner::publish_between_watermarks(ChunkQueue::PendingChunk& pending,
                                           const Chunk::State& state) {
  if (!state.is_read) {
    return false;
  }
  if (!job_context_.streamer.has_reached(*state.high)) {
    awaited_ = state.high;
  } else if (state.is_too_large) {
    chunk_queue_->drop_and_shrink();
  } else if (pending.window.has_overflowed() ||
             pending.query().table != job_context_.catalog.find(current())) {
    chunk_queue_->drop();
  } else if (pending.may_be_cascaded && !pending.chunk->request.locks_rows) {
    ++rereads_for_cascades_;
    chunk_queue_->drop();
  } else {
    rereads_for_cascades_ = locks_rows() ? rereads_for_cascades_ : 0;
    publish_chunk(pending, *state.upper);
  }
  return true;
}

void JobRunner::publish_chunk(ChunkQueue::PendingChunk& pending, const KeyBound& upper) {
  constexpr int kRereadsMax = 10;
  const RowBlock read = std::move(pending.chunk->take()->block);
  pending.rows = read.rows;
  pending.bytes = read.cells.size();
  const std::optional<RowBlock> unchanged = pending.window.without_changed(read);
  const RowBlock& block = unchanged ? *unchanged : read;
  if (pending.cascades && pass_.is_outdated(pending.query(), read, *pending.cascades)) {
    chunk_queue_->drop_and_halve();
    return;
  }
  // Consumers wait for the mark on a table's last row.
  const bool has_marks = open_.job.kind != SnapshotKind::kIncremental;
  if (has_marks && upper.empty() && block.rows == 0 && pending.rows > 0 &&
      ++rereads_for_last_mark_ <= kRereadsMax) {
    chunk_queue_->drop();
    return;
  }
  pass_.index(pending.query(), read, pending.cascades.get());
  publish(pending.query(), block, upper.empty());
  finish_chunk(pending.query(), upper, pending.rows == 0 && pending.window.empty());
  chunk_queue_->pop();
}

void JobRunner::publish(const TableQuery& query, const RowBlock& block, bool ends_table) {
  if (pass_.publishes()) {
    output_.publish(query, block, ends_table);
  } else {
    output_.pass_over(query, block);
  }
}

void JobRunner::delete_stale_keys() {
  if (pass_.delete_stale_keys()) {
    open_.next_table();
  }
  job_context_.checkpoint(Urgency::kUsual);
}

void JobRunner::skip_table(const std::string& status) {
  if (pass_.will_fill(current())) {
    job_context_.cascades->tables().give_up(*pass_.child_of(current()));
  }
  output_.skip_table(status);
}

void JobRunner::advance_single_pass() {
  awaited_ = single_pass_->prepare();
  if (awaited_) {
    return;
  }
  const TableQuery& query = single_pass_->query();
  if (query.table == job_context_.catalog.find(current())) {
    try {
      bool is_empty = true;
      pass_.begin_filling(query);
      // The stream waits meanwhile, so only the user's own limit applies.
      Throttle throttle(context_.clock, rows_per_second_of(context_, false));
      single_pass_->read(throttle, [&](const RowBlock& block, bool is_last) {
        pass_.index(query, block, nullptr);
        publish(query, block, is_last);
        is_empty = is_empty && block.rows == 0;
        if (context_.options.snapshot.rows_per_second != 0) {
          job_context_.listener.idle();
        }
        if (!is_last && job_context_.is_asked_to_stop()) {
          throw ReadAborted();
        }
      });
      finish_chunk(query, {}, is_empty);
    } catch (const ReadAborted&) {
      pass_.reset();
      output_.forget_chunk();
    }
  }
  single_pass_.reset();
}

void JobRunner::finish_chunk(const TableQuery& query, const KeyBound& upper, bool is_empty) {
  if (is_empty && upper.empty() && open_.progress.after.empty() && !query.has_users_sql()) {
    job_context_.listener.report_empty_table(query.table);
  }
  if (upper.empty()) {
    pass_.finish_filling(query.table->id);
  }
  output_.finish_chunk(query, upper, pass_.will_delete());
}

void JobRunner::hold_stream() {
  held_table_ = open_.progress.table;
  if (await_low_watermark(context_, control_.connection(),
                          job_context_.streamer.offset().furthest().gtids, Millis(2000))) {
    set_consistency(Consistency::kHeld);
    ddl_lookahead_.emplace(context_, job_context_.streamer.position());
  } else {
    context_.log.warn(
        "without GTIDs nothing shows that a read is as new as the stream, so the stream continues "
        "while table {} is read",
        current().to_string());
  }
}

void JobRunner::set_consistency(Consistency consistency) {
  consistency_ = consistency;
  chunk_queue_.emplace(context_, chunk_rows_of(context_, open_.job), Readers(),
                       rows_per_second_of(context_, open_.job.is_follow_up));
  ddl_lookahead_.reset();
  lock_.reset();
  output_.leave_view();
}

void JobRunner::fail_chunk(ChunkError chunk_error) {
  drop_work();
  if (is_held()) {
    held_table_ = open_.progress.table;
    set_consistency(Consistency::kWatermarks);
    if (chunk_error.kind != ChunkError::Kind::kDenied) {
      context_.log.warn(
          "cannot read table {} while the stream waits: {}. Reading it while the stream continues",
          current().to_string(), chunk_error.reason);
      return;
    }
  }
  if (chunk_error.kind == ChunkError::Kind::kDenied) {
    handle_table_error(chunk_error);
    return;
  }
  awaited_ = read_high_watermark(context_, control_.connection());
  if (chunk_error.kind != ChunkError::Kind::kTransient) {
    chunk_error_ = std::move(chunk_error);
  } else {
    context_.log.warn_once("table {} has to be tried again: {}", current().to_string(),
                           chunk_error.reason);
  }
}

void JobRunner::handle_table_error(const ChunkError& chunk_error) {
  const TableId id = current();
  if (chunk_error.kind == ChunkError::Kind::kUndefined) {
    // It exists, so DDL has changed it since, and the stream has to come closer.
    if (job_context_.streamer.learn_table(id) ||
        stream::read_create_table(context_, control_.connection(), id)) {
      return;
    }
  }
  if (chunk_error.kind == ChunkError::Kind::kUndefined ||
      chunk_error.kind == ChunkError::Kind::kMissing) {
    context_.log.info("table {} is gone, so the {} skips it", id.to_string(),
                      name_of(open_.job.kind));
    if (!open_.job.is_follow_up) {
      open_.problems.push_back(
          fmt::format("table {} was dropped or renamed meanwhile", id.to_string()));
    }
    skip_table("UNKNOWN_SCHEMA");
    return;
  }
  const std::string problem =
      chunk_error.kind == ChunkError::Kind::kDenied
          ? fmt::format("user {} may not read table {}: {}. Run GRANT SELECT ON {} TO {}",
                        context_.options.endpoint.user, id.to_string(), chunk_error.reason,
                        id.to_sql(), mysql::read_account(control_.connection()))
          : fmt::format("cannot read table {}: {}", id.to_string(), chunk_error.reason);
  if (open_.job.kind == SnapshotKind::kInitial || open_.job.signal_id == kRecoverySignal) {
    throw Error("{}. The snapshot resumes there at the next start", problem);
  }
  context_.log.warn("{}. The {} continues without it", problem, name_of(open_.job.kind));
  open_.problems.push_back(problem);
  skip_table("SQL_EXCEPTION");
}

void JobRunner::abort_chunk() {
  if (is_inside_chunk() && open_.job.kind == SnapshotKind::kInitial) {
    job_context_.listener.expect_repeated_rows();
  }
}

void JobRunner::drop_work() {
  abort_chunk();
  chunk_queue_->drop();
  if (single_pass_) {
    pass_.reset();
  }
  single_pass_.reset();
  chunk_error_.reset();
  output_.forget_chunk();
}

bool JobRunner::withholds(const Table& table) const {
  const auto index = table_indexes_.find(table.id);
  if (!open_.job.is_first || index == table_indexes_.end()) {
    return false;
  }
  const SnapshotProgress& progress = open_.progress;
  const bool is_untouched =
      index->second > progress.table || (index->second == progress.table && !progress.has_begun);
  return is_untouched && table.key.empty() &&
         context_.options.selection.key_columns_of(table).empty() &&
         restriction_of(context_, open_.job, table.id).empty();
}

bool JobRunner::is_cascade_child(const TableId& id) {
  if (!cascade_children_.contains(id)) {
    const Cascades cascades = Cascades::read(context_, control_.connection(), id);
    cascade_children_[id] = !cascades.ancestors().empty();
  }
  return cascade_children_.at(id);
}

bool JobRunner::on_rows(const Table& table, const Origin& origin) {
  if (single_pass_ && single_pass_->query().table->id == table.id) {
    single_pass_->on_change(origin.gtid);
  }
  return chunk_queue_->watches(table);
}

void JobRunner::on_transaction(const stream::Transaction& transaction) {
  chunk_queue_->record_cascades(transaction);
  if (single_pass_ && single_pass_->query().cascades.may_follow(transaction)) {
    single_pass_->on_change(transaction.gtid ? transaction.gtid->to_string() : "");
  }
}

void JobRunner::on_statement(const ddl::Statement& statement) {
  chunk_queue_->record_cascades(statement);
  cascade_children_.clear();
  const std::vector<TableId> invalidated = tables_invalidated_by(statement);
  const bool outdates_pass = single_pass_ && single_pass_->query().cascades.may_follow(statement);
  if (outdates_pass && std::holds_alternative<ddl::RowStatement>(statement.body)) {
    single_pass_->on_change("");
  } else if (outdates_pass || is_among(invalidated, current()) ||
             chunk_queue_->has_any_of(invalidated)) {
    drop_work();
  }
}

void JobRunner::on_job_changed() {
  // A reader may be deep in a table that is no longer wanted.
  if (consistency_ == Consistency::kHeld) {
    held_table_.reset();
    set_consistency(Consistency::kWatermarks);
  }
  drop_work();
  pass_.reset();
  table_indexes_.clear();
  for (size_t i = 0; i < open_.job.tables.size(); ++i) {
    table_indexes_[open_.job.tables[i]] = i;
  }
}

}  // namespace binwake::snapshot
