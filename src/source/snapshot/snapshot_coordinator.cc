#include "source/snapshot/snapshot_coordinator.h"

#include <algorithm>

#include "base/text.h"

namespace binwake::snapshot {

SnapshotCoordinator::SnapshotCoordinator(const stream::Context& context, ddl::Catalog& catalog,
                                         engine::SourceListener& listener)
    : context_(context),
      catalog_(catalog),
      listener_(listener),
      interceptor_(listener, *this),
      notifier_(context, listener),
      controller_(context, listener, notifier_, registry_,
                  {.closing =
                       [this](const OpenJob& open) {
                         if (is_running(open)) {
                           runner_.reset();
                         }
                       },
                   .changed =
                       [this](const OpenJob& open) {
                         if (is_running(open)) {
                           runner_->on_job_changed();
                         }
                       },
                   .position = [this] { return streamer_->position(); }}),
      follow_ups_(context, registry_, controller_) {
  const auto* plan = std::get_if<FromSnapshot>(&context.options.start);
  if (context.options.cascades.mode == CascadeOptions::Mode::kPublish &&
      (plan == nullptr || plan->then_stream)) {
    cascades_ = std::make_unique<cascade::CascadeTracker>(context, catalog);
    listener.set_checkpoint_hook([this](const Offset& offset) { cascades_->commit(offset); });
  }
}

SnapshotCoordinator::~SnapshotCoordinator() {
  listener_.set_checkpoint_hook([](const Offset& /*offset*/) {});
}

void SnapshotCoordinator::on_connected() {
  if (cascades_ && unstarted_) {
    // Otherwise a full snapshot follows, and `restart_cascades` reads them.
    if (*unstarted_ != Offset() || !std::holds_alternative<FromSnapshot>(context_.options.start)) {
      cascades_->tables().start(unstarted_->cascades);
    }
    unstarted_.reset();
  } else if (cascades_) {
    cascades_->tables().check_server();
  }
}

void SnapshotCoordinator::resume(const Offset& offset) {
  unstarted_ = offset;
  registry_.resume(offset.snapshots);
  is_unfinished_ = offset.snapshot_unfinished;
  if (!is_unfinished_) {
    abandon();
  }
}

void SnapshotCoordinator::abandon() {
  interrupt();
  if (const OpenJob* open = registry_.initial()) {
    registry_.close({open->job.uid, JobEnd::Outcome::kStopped});
  }
}

void SnapshotCoordinator::restart_cascades(const SnapshotJob& job) {
  if (cascades_) {
    std::vector<TableId> whole = job.tables;
    std::erase_if(whole,
                  [&](const auto& id) { return !restriction_of(context_, job, id).empty(); });
    cascades_->tables().start_snapshot(whole, job.uid);
  }
}

void SnapshotCoordinator::begin(SnapshotJob job, ReadViews views) {
  is_unfinished_ = true;
  views_ = std::move(views);
  OpenJob& open =
      job.tables.empty() ? registry_.open(std::move(job)) : controller_.open(std::move(job));
  open.is_announced = true;
  notifier_.started(open);
  checkpoint(Urgency::kNow);
}

void SnapshotCoordinator::on_start(bool is_first_start) {
  if (!is_first_start && !is_unfinished_) {
    notifier_.skipped();
  }
  controller_.check_new_tables(is_first_start);
}

void SnapshotCoordinator::request(SnapshotJob job) {
  if (!registry_.knows(job.uid)) {
    controller_.open(std::move(job));
  }
}

SnapshotCoordinator::Need SnapshotCoordinator::advance(bool may_wait) {
  const Need need = advance_jobs(may_wait);
  if (!cascades_ || need == Need::kHold || (!cascades_->tables().has_work() && !rereader_)) {
    return need;
  }
  const Need of_cascades = advance_cascades(may_wait && need != Need::kTime);
  if (of_cascades != Need::kNothing) {
    report_idle_if_quiet(context_.clock.now());
  }
  return std::max(need, of_cascades);
}

SnapshotCoordinator::Need SnapshotCoordinator::advance_cascades(bool may_wait) {
  if (!rereader_) {
    rereader_.emplace(job_context());
    last_round_.reset();
  }
  // The round that is under way may have passed re-reads that are due, and one may leave some.
  if (is_at_limit_ && !last_round_) {
    last_round_ = rereader_->rounds() + 4;
  }
  const bool is_over = last_round_ && rereader_->rounds() >= *last_round_;
  Need need = is_over ? Need::kNothing : rereader_->advance(may_wait);
  const size_t jobs = registry_.jobs().size();
  if (follow_ups_.open_for_cascades(*cascades_, *streamer_)) {
    need = std::max(need, Need::kLog);
  }
  if (registry_.jobs().size() > jobs) {
    return Need::kTime;
  }
  if (need == Need::kNothing) {
    const bool had_work = cascades_->tables().has_work();
    cascades_->tables().recount();
    if (had_work && !cascades_->tables().has_work()) {
      checkpoint(Urgency::kUsual);
    }
    if (!is_over && rereader_->is_unused()) {
      rereader_.reset();
    }
  }
  return need;
}

void SnapshotCoordinator::on_limit() {
  is_at_limit_ = true;
  follow_ups_.limit();
}

bool SnapshotCoordinator::open_follow_ups() {
  const size_t jobs = registry_.jobs().size();
  for (SnapshotJob& job : listener_.take_follow_ups()) {
    follow_ups_.open(std::move(job));
  }
  if (cascades_ && cascades_->tables().has_work()) {
    follow_ups_.open_for_doubted(*cascades_);
  }
  return registry_.jobs().size() > jobs;
}

SnapshotCoordinator::Need SnapshotCoordinator::advance_jobs(bool may_wait) {
  constexpr Millis kPollPeriod{200};
  const Instant now = context_.clock.now();
  if (now >= next_poll_ && takes_requests_) {
    next_poll_ = now + kPollPeriod;
    const std::vector<SnapshotProgress> before = registry_.progress();
    controller_.poll();
    if (cascades_) {
      cascades_->index().idle();
    }
    close_delivered_jobs();
    if (registry_.progress() != before && !(runner_ && runner_->is_inside_chunk())) {
      checkpoint(Urgency::kSoon);
    }
  }
  OpenJob* open = takes_requests_ ? registry_.next() : registry_.initial();
  if (open == nullptr) {
    runner_.reset();
    return Need::kNothing;
  }
  Need need = Need::kTime;
  if (!open->is_read()) {
    if (!is_running(*open)) {
      start_runner(*open);
    }
    need = runner_->advance(may_wait);
  }
  if (!open->is_read()) {
    report_idle_if_quiet(now);
    return need;
  }
  finish_reading(*open);
  return advance_jobs(false);
}

// A short wait for the next chunk is not idleness: a flush then would only make requests small.
void SnapshotCoordinator::report_idle_if_quiet(Instant now) {
  constexpr Millis kPause{20};
  if (const uint64_t records = listener_.records_made(); records != records_before_quiet_) {
    records_before_quiet_ = records;
    quiet_since_ = now;
  } else if (now - quiet_since_ >= kPause) {
    listener_.idle();
    quiet_since_ = now;
  }
}

JobContext SnapshotCoordinator::job_context() {
  return {context_,
          listener_,
          notifier_,
          catalog_,
          *streamer_,
          std::bind_front(&SnapshotCoordinator::checkpoint, this),
          [this] { return controller_.has_stop_for(runner_->job().job); },
          [this](const TableId& id) {
            follow_ups_.open(
                {.tables = {id}, .published_rows = JobRows::kNone, .deletes_stale_keys = true});
          },
          cascades_.get()};
}

void SnapshotCoordinator::start_runner(OpenJob& open) {
  runner_.reset();
  runner_.emplace(job_context(), open, std::exchange(views_, ReadViews()));
  if (!std::exchange(open.is_announced, true)) {
    notifier_.started(open);
  }
}

void SnapshotCoordinator::finish_reading(OpenJob& open) {
  if (is_running(open)) {
    runner_->finish();
  }
  runner_.reset();
  views_ = {};
  notifier_.completed(open);
  if (open.job.kind != SnapshotKind::kInitial) {
    open.last_mark = listener_.mark();
    checkpoint(Urgency::kSoon);
    return;
  }
  controller_.close(open, JobEnd::Outcome::kDone);
  is_unfinished_ = false;
  checkpoint(Urgency::kNow);
  context_.log.info("snapshot done, at {}", streamer_->position().to_string());
}

// The history says that a job is done only once the sink has its rows.
void SnapshotCoordinator::close_delivered_jobs() {
  for (auto each = registry_.jobs().begin(); each != registry_.jobs().end();) {
    OpenJob& open = *each++;
    if (open.last_mark && listener_.has_arrived(*open.last_mark)) {
      context_.log.info(
          "{} done: {}",
          open.job.published_rows == JobRows::kAll ? name_of(open.job.kind) : "comparison",
          counted(open.progress.rows, "row"));
      controller_.close(open,
                        open.problems.empty() ? JobEnd::Outcome::kDone : JobEnd::Outcome::kFailed);
    }
  }
}

void SnapshotCoordinator::interrupt() {
  if (runner_) {
    runner_->abort_chunk();
  }
  runner_.reset();
  views_ = {};
  rereader_.reset();
  if (cascades_) {
    cascades_->roll_back();
    cascades_->index().idle();
  }
}

void SnapshotCoordinator::finish() {
  if (!registry_.jobs().empty()) {
    checkpoint(Urgency::kNow);
    close_delivered_jobs();
    checkpoint(Urgency::kUsual);
  }
}

void SnapshotCoordinator::checkpoint(Urgency urgency) {
  open_follow_ups();
  Offset offset = streamer_->offset();
  offset.snapshot_unfinished = is_unfinished_;
  offset.snapshots = registry_.progress();
  offset.cascades = cascades_ ? cascades_->mark() : std::nullopt;
  if (urgency == Urgency::kNow) {
    listener_.checkpoint_now(offset);
  } else if (urgency == Urgency::kSoon) {
    listener_.checkpoint_soon(offset);
  } else {
    listener_.advance_offset(offset);
  }
}

void SnapshotCoordinator::on_offset(const Offset& offset) {
  // A signal or a follow-up is in the history before the offset passes its cause.
  if (controller_.process_signals() || open_follow_ups() || is_unfinished_ ||
      !registry_.jobs().empty() || (cascades_ && cascades_->mark())) {
    checkpoint(Urgency::kUsual);
  } else {
    listener_.advance_offset(offset);
  }
}

void SnapshotCoordinator::on_transaction(const stream::Transaction& transaction) {
  if (runner_) {
    runner_->on_transaction(transaction);
  }
}

void SnapshotCoordinator::on_statement(const ddl::Statement& statement) {
  if (runner_) {
    runner_->on_statement(statement);
  }
  if (rereader_) {
    rereader_->on_statement(statement);
  }
  controller_.follow_renames(statement);
}

StreamInterceptor::RowAction SnapshotCoordinator::on_begin_rows(const Table& table,
                                                                const Origin& origin) {
  is_runner_watching_ = runner_ && runner_->on_rows(table, origin);
  signal_place_.reset();
  if (context_.options.snapshot.reads_signal_table &&
      context_.options.selection.is_signal_table(table.id)) {
    signal_place_ = origin.gtid.empty() ? fmt::format("{}:{}", origin.file, origin.offset)
                                        : std::string(origin.gtid);
    return StreamInterceptor::RowAction::kWatch;
  }
  if (runner_ && runner_->withholds(table)) {
    return StreamInterceptor::RowAction::kWithhold;
  }
  if (is_runner_watching_) {
    return StreamInterceptor::RowAction::kWatch;
  }
  return is_unread_child(table) ? StreamInterceptor::RowAction::kDivert
                                : StreamInterceptor::RowAction::kPass;
}

// A replica cannot pass a cascade through a row that it lacks. So the stream must add no rows to a
// cascade's child before a job reads it, which is after its ancestors. The job may still be queued.
bool SnapshotCoordinator::is_unread_child(const Table& table) {
  const auto will_read_all = [&](const OpenJob& open) {
    const std::vector<TableId>& ids = open.job.tables;
    const size_t first = open.progress.table + (open.progress.after.empty() ? 0 : 1);
    return fills_replica(context_, open.job) && first < ids.size() &&
           std::ranges::count(std::span(ids).subspan(first), table.id) > 0;
  };
  return runner_ && context_.options.snapshot.needs_exact_passes && !table.key.empty() &&
         runner_->is_cascade_child(table.id) &&
         std::ranges::any_of(registry_.jobs(), will_read_all);
}

// The job will write every row that exists then, but removes none. The replica may have rows from
// elsewhere, so the stream still removes those whose key is given up.
void SnapshotCoordinator::on_diverted_row(const TablePtr& table, const RowChange& change,
                                          const Origin& origin) {
  if (change.operation == Operation::kDelete) {
    listener_.row(change);
  }
  if (change.operation != Operation::kUpdate) {
    return;
  }
  const std::vector<size_t> key = context_.options.selection.key_columns_of(*table);
  std::vector<Value> moved(change.after.begin(), change.after.end());
  for (const size_t index : key) {
    if (moved[index].state == Value::State::kAbsent) {
      moved[index] = change.before[index];
    }
  }
  if (identity_of(*table, key, moved) != identity_of(*table, key, change.before)) {
    // The update has to cascade, and the removal of its result must not.
    listener_.row(change);
    Origin unchecked = origin;
    unchecked.checks_foreign_keys = false;
    listener_.begin_rows(table, unchecked);
    listener_.row({.operation = Operation::kDelete, .before = moved});
    listener_.begin_rows(table, origin);
  }
}

void SnapshotCoordinator::on_row(const Table& table, const RowChange& change, bool gave_record) {
  // A change that the settings leave out must not cost a row its only record.
  if (is_runner_watching_ && gave_record) {
    runner_->on_published(table, change);
  }
  if (signal_place_ && change.operation == Operation::kCreate) {
    controller_.add_row(table, change.after, *signal_place_);
  }
}

}  // namespace binwake::snapshot
