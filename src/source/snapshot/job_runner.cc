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
      lock_(std::move(views.lock)) {
  if (!views.readers.empty()) {
    consistency_ = Consistency::kView;
    ddl_lookahead_.emplace(context_, job_context_.streamer.position());
  }
  chunk_queue_.emplace(context_, chunk_rows_of(context_, open.job), std::move(views.readers));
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
  }
  if (is_held()) {
    return Need::kHold;
  }
  return awaited_ ? Need::kLog : Need::kTime;
}

void JobRunner::step(bool may_wait) {
  if (chunk_error_) {
    handle_table_error(*std::exchange(chunk_error_, std::nullopt));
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
  if (id.name.empty() || !context_.options.selection.has_table(id)) {
    if (!id.name.empty() && open_.job.kind != SnapshotKind::kInitial) {
      open_.problems.push_back(fmt::format(
          "the running connector does not capture table {}. Restart it with filters that do",
          id.to_string()));
      context_.log.warn("{}", open_.problems.back());
    }
    output_.skip_table("");
    return;
  }
  const TablePtr table = job_context_.catalog.find(id);
  if (!table) {
    fail_chunk({ChunkError::Kind::kUndefined, "its definition is not known"});
    return;
  }
  if (open_.job.kind == SnapshotKind::kBlocking && !is_held() &&
      held_table_ != open_.progress.table) {
    // The stream's connection is closed before the next step.
    hold_stream();
    return;
  }
  auto query = TableQuery::prepare(context_, control_.connection(), open_.job, table, !is_held());
  if (!query->key && open_.progress.has_begun) {
    context_.log.warn(
        "table {} has no key to resume by, or has its own SELECT, so it starts again and some rows "
        "come twice",
        id.to_string());
    open_.restart_table();
  } else if (!open_.progress.after.empty() && open_.progress.key != query->key->signature()) {
    context_.log.warn("the key of table {} has changed, so it starts again", id.to_string());
    open_.restart_table();
  }
  // An earlier run may have stored a key that a new rule hides.
  open_.progress.is_key_hidden = query->has_hidden_key;
  if (query->key || is_held()) {
    request_chunk(std::move(query), open_.progress.table, open_.progress.after);
  } else {
    context_.log.warn_once(
        "table {} cannot be cut into chunks, so the stream waits while it is read in one pass",
        id.to_string());
    single_pass_.emplace(context_, job_context_.streamer, std::move(query),
                         context_.options.snapshot.needs_exact_passes || withholds(*table));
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
  if (!upper || next >= open_.job.tables.size() || next == prefetch_barrier_) {
    return;
  }
  const TablePtr table = job_context_.catalog.find(open_.job.tables[next]);
  std::shared_ptr<const TableQuery> query;
  if (table && context_.options.selection.has_table(table->id)) {
    ChunkError::of_attempt([&] {
      query = TableQuery::prepare(context_, control_.connection(), open_.job, table, !is_held());
    });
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
  chunk_queue_->add({.query = std::move(query),
                     .consistency = consistency_,
                     .lower = std::move(lower),
                     .published = job_context_.streamer.offset().furthest().gtids,
                     .locks_rows = locks_rows()},
                    table);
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
  return rereads_for_cascades_ >= kRereadsWithoutLocks;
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
  output_.publish(pending.query(), taken->block, taken->is_last && state.upper->empty());
  if (taken->is_last) {
    finish_chunk(pending.query(), *state.upper, pending.rows == 0);
    chunk_queue_->pop();
  }
  return true;
}

bool JobRunner::publish_between_watermarks(ChunkQueue::PendingChunk& pending,
                                           const Chunk::State& state) {
  constexpr int kRereadsMax = 10;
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
    RowBlock block = std::move(pending.chunk->take()->block);
    pending.rows = block.rows;
    pending.bytes = block.cells.size();
    block = pending.window.without_changed(std::move(block));
    const bool ends_table = state.upper->empty();
    // Consumers wait for the mark on a table's last row.
    const bool has_marks = open_.job.kind != SnapshotKind::kIncremental;
    if (has_marks && ends_table && block.rows == 0 && pending.rows > 0 &&
        ++rereads_for_last_mark_ <= kRereadsMax) {
      chunk_queue_->drop();
      return true;
    }
    output_.publish(pending.query(), block, ends_table);
    finish_chunk(pending.query(), *state.upper, pending.rows == 0 && pending.window.empty());
    chunk_queue_->pop();
  }
  return true;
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
      single_pass_->read(chunk_queue_->throttle(), [&](const RowBlock& block, bool is_last) {
        output_.publish(query, block, is_last);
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
      output_.forget_chunk();
    }
  }
  single_pass_.reset();
}

void JobRunner::finish_chunk(const TableQuery& query, const KeyBound& upper, bool is_empty) {
  if (is_empty && upper.empty() && open_.progress.after.empty() && !query.has_users_sql()) {
    job_context_.listener.report_empty_table(query.table);
  }
  output_.finish_chunk(query, upper);
}

void JobRunner::hold_stream() {
  held_table_ = open_.progress.table;
  if (await_low_watermark(context_, control_.connection(),
                          job_context_.streamer.offset().furthest().gtids, Millis(2000))) {
    set_consistency(Consistency::kHeld);
    ddl_lookahead_.emplace(context_, job_context_.streamer.position());
  } else {
    context_.log.warn(
        "without GTIDs nothing shows that a read is as new as the stream, so the stream goes on "
        "beside table {}",
        current().to_string());
  }
}

void JobRunner::set_consistency(Consistency consistency) {
  consistency_ = consistency;
  chunk_queue_.emplace(context_, chunk_rows_of(context_, open_.job), Readers());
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
          "cannot read table {} while the stream waits: {}. Going on by watermarks, beside the "
          "stream",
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
    context_.log.info("table {} is gone, so the {} passes over it", id.to_string(),
                      name_of(open_.job.kind));
    open_.problems.push_back(
        fmt::format("table {} was dropped or renamed meanwhile", id.to_string()));
    output_.skip_table("UNKNOWN_SCHEMA");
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
  context_.log.warn("{}. The {} goes on without it", problem, name_of(open_.job.kind));
  open_.problems.push_back(problem);
  output_.skip_table("SQL_EXCEPTION");
}

void JobRunner::abort_chunk() {
  if (is_inside_chunk() && open_.job.kind == SnapshotKind::kInitial) {
    job_context_.listener.expect_repeated_rows();
  }
}

void JobRunner::drop_work() {
  abort_chunk();
  chunk_queue_->drop();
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
  table_indexes_.clear();
  for (size_t i = 0; i < open_.job.tables.size(); ++i) {
    table_indexes_[open_.job.tables[i]] = i;
  }
}

}  // namespace binwake::snapshot
