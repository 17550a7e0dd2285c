#include "source/mysql_source.h"

#include <utility>

#include "base/text.h"
#include "model/setting_ids.h"
#include "source/stream/checks.h"

namespace binwake::source {

MysqlSource::MysqlSource(SourceOptions options, engine::SourceListener& listener, Clock& clock,
                         Log& log, std::stop_token stop)
    : options_(std::move(options)),
      history_(options_),
      context_{options_, clock, log, history_, std::move(stop)},
      listener_(listener),
      servers_(options_.endpoint, context_),
      budget_(context_, options_.snapshot.threads),
      snapshots_(context_, catalog_, listener),
      supervisor_({.next_step = "Trying again in {} ms",
                   .waits_for_first_start = true,
                   .outages_max = options_.reconnects_max,
                   .stable_time = std::nullopt,
                   .backoff = engine::RestartPolicy::Backoff::kDoubling,
                   .pause = Millis(100),
                   .pause_max = Millis(1000),
                   .failures_always_logged = 5,
                   .warning_period = Millis(10'000),
                   .wait = [this](Millis duration) { wait(duration); }},
                  *options_.metrics, clock, log, context_.stop) {}

void MysqlSource::connect() {
  servers_.connect();
  stream::check_coverage(context_, connection());
  set_limit();
}

void MysqlSource::set_limit() {
  if (std::exchange(limit_server_, context_.server.uuid) == context_.server.uuid) {
    return;
  }
  limit_ = context_.options.limit;
  if (context_.options.until_caught_up) {
    const Position end = mysql::read_end_of_log(connection(), context_.server);
    if (!limit_.position || limit_.position->in_log > end.in_log) {
      limit_.position = end;
    }
  }
}

void MysqlSource::resume_from(const Offset& offset) {
  stored_ = offset;
  replay_.emplace(context_, catalog_, offset.resume);
  create_streamer(offset);
}

void MysqlSource::create_streamer(const Offset& offset) {
  streamer_ = std::make_unique<stream::BinlogStreamer>(context_, catalog_, snapshots_.interceptor(),
                                                       snapshots_, offset);
  snapshots_.attach(*streamer_);
}

void MysqlSource::run() {
  snapshots_.resume(stored_.value_or(Offset()));
  try {
    if (!supervisor_.run<TransientError>([this](auto failure) { run_until_outage(!failure); })) {
      throw Stopped();
    }
  } catch (const TransientError& error) {
    if (supervisor_.is_over_outage_limit()) {
      throw Error("{}. Gave up after {} retries{}", error.message(), options_.reconnects_max,
                  UserMessage(" ({})", setting::kRetriesMax).or_else(""));
    }
    context_.throw_if_stopped();
    throw;
  }
}

// Connects again at once where the server has ended the stream and is still up.
void MysqlSource::run_until_outage(bool is_connected) {
  // Why the server has just refused to send its log. An outage drops it, since a server that is
  // going down may have refused for that reason.
  std::optional<UserMessage> refusal;
  for (;; is_connected = false) {
    try {
      if (!is_connected) {
        servers_.connect();
      }
      // A gap has its own message, which lists the remedies.
      if (refusal &&
          !(streamer_ && stream::find_gap(context_, connection(), streamer_->offset()))) {
        throw Error("{}", *refusal);
      }
      refusal.reset();
      choose_server();
      budget_.check_limit(connection());
      set_limit();
      snapshot_and_stream();
      return;
    } catch (const stream::GtidModeChanged&) {
      snapshots_.interrupt();
    } catch (const stream::UnreadableLog& error) {
      snapshots_.interrupt();
      refusal = error.message();
    } catch (const mysql::ConnectionLimit&) {
      snapshots_.interrupt();
      servers_.close();
      budget_.on_refusal();
      throw;
    } catch (const TransientError&) {
      snapshots_.interrupt();
      servers_.close();
      throw;
    }
  }
}

void MysqlSource::choose_server() {
  const auto* plan = std::get_if<FromSnapshot>(&options_.start);
  const bool is_done =
      plan != nullptr && !plan->then_stream && !plan->at_every_start && !snapshots_.is_unfinished();
  gap_ = streamer_ && !is_done ? servers_.select_for(streamer_->offset()) : std::nullopt;
}

void MysqlSource::refuse(const stream::Gap& gap) const {
  const Position& position = streamer_->position();
  const int64_t age = (context_.clock.epoch_nanos() / 1'000'000'000) - position.epoch_seconds;
  const std::string since = position.epoch_seconds == 0
                                ? ""
                                : fmt::format(", which is at {}, {} ago",
                                              iso_time(position.epoch_seconds * kMicrosPerSecond),
                                              rough_duration(static_cast<double>(age)));
  const UserMessage without_snapshot =
      gap.kind == stream::Gap::Kind::kPurged
          ? UserMessage(
                "{}{}",
                UserMessage(
                    "\nfor Kafka, take that snapshot with {}, which also deletes those rows",
                    setting::kRecover)
                    .or_else(""),
                UserMessage("\naccept the gap with {}", setting::kStartAtEarliest).or_else(""))
          : UserMessage("\nif this server is meant and has the same rows, {} --new-server",
                        setting::kSetOffset)
                .or_else("");
  throw Error(
      "cannot read the binlog from {}{}: {}. Do one of these:\n"
      "name a server that has those transactions in {}\n"
      "take a new snapshot, with {}{}; only in Kafka do rows deleted meanwhile get a delete "
      "event{}",
      position.to_string(), since, gap.reason, setting::kServers,
      UserMessage("{} or ", setting::kSnapshotWhenNeeded).or_else(""), setting::kNewSnapshot,
      without_snapshot);
}

void MysqlSource::snapshot_and_stream() {
  const auto* plan = std::get_if<FromSnapshot>(&context_.options.start);
  if (const auto problem = stream::find_start_problem(context_.options.start, streamer_ != nullptr,
                                                      snapshots_.is_unfinished())) {
    throw Error("{}", *problem);
  }
  // A new snapshot writes its own history.
  const bool needs_history = lacks_history_ && !gap_ && !snapshots_.is_unfinished();
  if (!has_started_ && (needs_history || (plan != nullptr && plan->rebuilds_history))) {
    rebuild_history();
  }
  snapshots_.on_connected();
  if (plan == nullptr) {
    start_without_snapshot();
  } else if (is_snapshot_due(*plan)) {
    take_snapshot(*plan);
  }
  if (!has_started_) {
    finish_startup();
  }
  stream(plan != nullptr && !plan->then_stream);
}

void MysqlSource::check_server() {
  if (hooks_.on_gap && has_checked_server_ && gap_) {
    hooks_.on_gap(catalog_);
  }
  if (hooks_.check_server && (!has_checked_server_ || gap_)) {
    hooks_.check_server(connection(), streamer_ ? std::optional(streamer_->offset()) : std::nullopt,
                        gap_.has_value());
  }
  has_checked_server_ = true;
}

void MysqlSource::finish_startup() {
  if (gap_ && gap_->kind == stream::Gap::Kind::kForeign && hooks_.on_foreign_log) {
    hooks_.on_foreign_log(connection(), streamer_->offset());
  }
  if (gap_) {
    refuse(*gap_);
  }
  check_server();
  if (hooks_.check_tables && !has_taken_snapshot_) {
    hooks_.check_tables(catalog_);
  }
  for (SnapshotJob& job :
       hooks_.plan_jobs ? hooks_.plan_jobs(catalog_) : std::vector<SnapshotJob>()) {
    snapshots_.request(std::move(job));
  }
  snapshots_.on_start(has_taken_snapshot_);
  has_started_ = true;
}

void MysqlSource::start_without_snapshot() {
  const StartPoint& start = context_.options.start;
  if (streamer_) {
    return;
  }
  if (std::holds_alternative<FromNow>(start)) {
    create_streamer({stream::DefinitionFinder(context_).load_current(connection(), catalog_)});
  } else if (const auto* position = std::get_if<Position>(&start)) {
    create_streamer({*position});
    choose_server();
  } else {
    const FilePosition first{mysql::read_log_files(connection()).at(0).name, kFirstEventOffset};
    // A stored offset needs a history that begins before it, on any server.
    const SchemaChange opening{.ddl = "SET character_set_server=" + context_.server.charset,
                               .history_only = true};
    listener_.change_schema(
        {&opening, 1}, {},
        {first, context_.server.has_gtids ? std::optional(GtidSet()) : std::nullopt});
    create_streamer({{first}});
  }
}

void MysqlSource::rebuild_history() {
  if (!replay_ || replay_->has_any()) {
    return;
  }
  const Position& position = streamer_->position();
  if (gap_) {
    refuse(*gap_);
  }
  listener_.change_schema(snapshot::recover_schema(context_, catalog_, position), {}, position);
  replay_.reset();
  context_.log.info(
      "the schema history is rebuilt from today's tables, which the log shows unchanged since the "
      "offset");
}

bool MysqlSource::is_snapshot_due(const FromSnapshot& plan) {
  const bool is_unfinished = snapshots_.is_unfinished();
  if (!streamer_ || (is_unfinished && !(plan.with_rows && snapshots_.can_resume()))) {
    return true;
  }
  if (plan.at_every_start && !has_started_ && !is_unfinished) {
    return true;
  }
  return (is_unfinished || plan.when_log_is_gone) && gap_;
}

void MysqlSource::take_snapshot(const FromSnapshot& plan) {
  wait(context_.options.snapshot_delay);
  check_server();
  if (snapshots_.can_resume() && !plan.with_rows) {
    context_.log.warn(
        "the unfinished snapshot is given up. Its unread rows are never published, nor the changes "
        "so far to unread tables that have no key. binwake snapshot reads a table later");
  }
  snapshots_.abandon();
  servers_.close();
  ddl::Catalog catalog;
  snapshot::SnapshotStart opening =
      snapshot::SnapshotStart::make(context_, catalog, plan.with_rows);
  const Position& position = opening.position;
  if (hooks_.on_snapshot) {
    hooks_.on_snapshot(position);
  }
  if (hooks_.check_tables) {
    hooks_.check_tables(catalog);
  }
  opening.job.is_first = !streamer_;
  const bool is_continuous = streamer_ && !gap_;
  if (!is_continuous) {
    snapshots_.restart_cascades(opening.job);
  }
  if (streamer_) {
    catch_up_before_snapshot(position);
  }
  catalog.inherit_names(catalog_);
  catalog_ = std::move(catalog);
  if (hooks_.on_lost_changes && !is_continuous) {
    hooks_.on_lost_changes(catalog_, streamer_ != nullptr);
  }
  listener_.change_schema(opening.schema,
                          {.epoch_micros = position.epoch_seconds * kMicrosPerSecond,
                           .file = position.in_log.file,
                           .offset = position.in_log.offset},
                          position);
  create_streamer(
      {.resume = position, .log = stream::read_log_identity(context_, position.in_log.file)});
  gap_.reset();
  options_.metrics->record_transaction(position.epoch_seconds * kMicrosPerSecond);
  snapshots_.begin(std::move(opening.job), std::move(opening.views));
  has_taken_snapshot_ = true;
  needs_streaming_delay_ = true;
}

// Only the log shows whether a row that was published earlier has been deleted since.
void MysqlSource::catch_up_before_snapshot(const Position& until) {
  if (gap_) {
    context_.log.warn("the changes since {} cannot be read: {}. Taking a new snapshot",
                      streamer_->position().to_string(), gap_->reason);
    return;
  }
  context_.log.info("publishing the changes since the offset, then a new snapshot");
  streamer_->catch_up(until);
}

void MysqlSource::stream(bool only_for_snapshot) {
  if (only_for_snapshot) {
    snapshots_.ignore_requests();
  }
  while (!only_for_snapshot || snapshots_.is_unfinished()) {
    const std::string from = streamer_->position().to_string();
    if (gap_) {
      refuse(*gap_);
    }
    servers_.close();
    if (wait_while_held()) {
      continue;
    }
    if (std::exchange(needs_streaming_delay_, false) && !snapshots_.is_unfinished()) {
      wait(context_.options.streaming_delay);
    }
    const auto on_data = [&] {
      supervisor_.mark_progress();
      options_.metrics->record_streaming();
      context_.log.info("streaming from {}", from);
    };
    if (streamer_->follow(only_for_snapshot ? StreamLimit{streamer_->position()} : limit_,
                          on_data)) {
      break;
    }
  }
  snapshots_.finish();
}

// Returns whether a snapshot blocked the stream.
bool MysqlSource::wait_while_held() {
  bool was_held = false;
  while (snapshots_.advance(true) == stream::SnapshotScheduler::Need::kHold) {
    context_.throw_if_stopped();
    if (!std::exchange(was_held, true)) {
      options_.metrics->record_streaming(true);
    }
  }
  return was_held;
}

void MysqlSource::wait(Millis duration) {
  constexpr Millis kSlice{50};
  const Instant end = context_.clock.now() + duration;
  while (context_.clock.now() < end) {
    listener_.idle();
    context_.clock.sleep(kSlice, context_.stop);
    context_.throw_if_stopped();
  }
}

}  // namespace binwake::source
