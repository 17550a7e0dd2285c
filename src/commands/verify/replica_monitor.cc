#include "commands/verify/replica_monitor.h"

#include "base/text.h"

namespace binwake::verify {
namespace {

std::optional<ReplicaPosition> find_apply(Reader& target, const mysql::Server& source,
                                          const Position& source_end, const Options& options) {
  const auto is_of_source = [&](const Offset& offset) {
    const std::optional<GtidSet>& gtids = offset.furthest().gtids;
    return gtids && source_end.gtids ? overlap(*gtids, *source_end.gtids)
                                     : !offset.log || offset.log->server == source.uuid;
  };
  for (const std::string& name : options.apply_names) {
    const std::optional<Offset> stored = target.read_checkpoint(name);
    if (!stored || !is_of_source(*stored)) {
      continue;
    }
    const auto has_passed = [&target, name](const Position& watermark) {
      const std::optional<Offset> offset = target.read_checkpoint(name);
      // A snapshot's position is stored before its rows have arrived.
      return offset && !offset->snapshot_unfinished && offset->snapshots.empty() &&
             offset->furthest().has_reached(watermark);
    };
    return ReplicaPosition{fmt::format("the position of {} in {}", name, target.checkpoint_place()),
                           has_passed};
  }
  return std::nullopt;
}

constexpr Millis kDefaultLag{3000};
constexpr Millis kPollPeriod{20};

std::string in_words(Millis duration) {
  return rough_duration(std::chrono::duration<double>(duration).count());
}

}  // namespace

ReplicaMonitor::ReplicaMonitor(MysqlSession& source, Reader& target, const Options& options,
                               Clock& clock, Log& log, std::stop_token stop)
    : source_(source.connection),
      server_(source.server),
      options_(options),
      clock_(clock),
      log_(log),
      stop_(std::move(stop)) {
  try {
    if (server_.has_binlog) {
      latest_.end = mysql::read_end_of_log(source_, server_);
    }
  } catch (const mysql::Refusal& refusal) {
    if (!refusal.is_denial()) {
      throw;
    }
  }
  latest_.since = now();
  if (latest_.end && !options.assumed_lag) {
    position_ = find_apply(target, server_, *latest_.end, options);
    if (!position_) {
      position_ = target.find_replication(server_, *latest_.end);
    }
  }
  if (position_) {
    log_.info("the target follows the source, by {}", position_->name);
  }
}

Millis ReplicaMonitor::assumed_lag() const {
  return position_ ? Millis(0) : options_.assumed_lag.value_or(kDefaultLag);
}

Watermark ReplicaMonitor::watermark() {
  if (!latest_.end) {
    return {std::nullopt, now()};
  }
  if (Position end = mysql::read_end_of_log(source_, server_); end != latest_.end) {
    latest_ = {std::move(end), now()};
  }
  return latest_;
}

bool ReplicaMonitor::has_passed(const Watermark& watermark) const {
  return position_ ? position_->has_passed(*watermark.end)
                   : now() - watermark.since >= assumed_lag();
}

bool ReplicaMonitor::is_source_idle(const Watermark& watermark, Millis duration) {
  return watermark.end && now() - watermark.since >= duration &&
         this->watermark().end == watermark.end;
}

Instant ReplicaMonitor::deadline() {
  if (!position_ && !options_.assumed_lag) {
    log_.warn_once(
        "cannot tell how far the target has followed the source, so it is taken to be at most {} "
        "behind. Set that with --assume-lag; for a replica, grant REPLICATION CLIENT on both "
        "servers",
        in_words(kDefaultLag));
  }
  if (missed_ && !has_passed(*missed_)) {
    return now();
  }
  // Confirming a mismatch takes a few watermarks, however short the configured wait is.
  constexpr Millis kMinimumWait{2000};
  return now() + std::max(options_.wait, kMinimumWait) + 3 * assumed_lag();
}

void ReplicaMonitor::record_timeout(const Watermark& watermark) {
  if (position_ && !(missed_ && !has_passed(*missed_))) {
    missed_ = watermark;
    log_.warn(
        "the target has not reached {} in time. Let it catch up, or raise --wait; to compare it as "
        "it is now, add --assume-lag 0s",
        watermark.end->to_string());
  }
}

void ReplicaMonitor::catch_up() {
  const Watermark goal = watermark();
  const Instant end = deadline();
  while (!has_passed(goal)) {
    if (now() >= end) {
      record_timeout(goal);
      return;
    }
    pause(kPollPeriod);
  }
}

void ReplicaMonitor::pause(Millis duration) {
  clock_.sleep(duration, stop_);
  if (stop_.stop_requested()) {
    throw Stopped();
  }
}

}  // namespace binwake::verify
