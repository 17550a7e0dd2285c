#include "runtime/monitor/backlog_monitor.h"

#include <algorithm>
#include <cmath>

#include "base/process.h"
#include "base/text.h"
#include "model/calendar.h"
#include "net/mysql/server.h"
#include "source/locate/server_archive.h"
#include "state/stored_state.h"

namespace binwake::monitor {
namespace {

constexpr Millis kPollPeriod{5000};
// Finding an offset's time may read a whole binlog file.
constexpr Millis kSearchPeriod{60'000};
constexpr Millis kRetentionPeriod{600'000};
constexpr Millis kExpiryPauseMin{2000};
constexpr Millis kExpiryPauseMax{300'000};

// Only the server that the connector reads has the offset's file.
SourceOptions with_server_first(SourceOptions source, const std::string& address) {
  for (const SourceOptions& each : stream::options_per_server(source)) {
    if (each.endpoint.address() == address) {
      source.addresses.insert(source.addresses.begin(), {each.endpoint.host, each.endpoint.port});
      source.endpoint = each.endpoint;
    }
  }
  return source;
}

std::optional<uint64_t> bytes_after(const FilePosition& place,
                                    const std::vector<mysql::LogFile>& files) {
  auto file = std::ranges::find(files, place.file, &mysql::LogFile::name);
  if (file == files.end()) {
    return std::nullopt;
  }
  uint64_t bytes = 0;
  for (; file != files.end(); ++file) {
    bytes += file->size;
  }
  return bytes - std::min(bytes, place.offset);
}

// Returns the delay until the next check.
Millis check_expiry(const SourceOptions& source, const std::string& offset, Log& log,
                    const std::stop_token& stop) {
  const stream::StandaloneContext standalone(source, log, stop);
  mysql::Connection connection = standalone.context().connect();
  const int64_t kept =
      mysql::read_retention(connection, mysql::Variables(connection)).value_or(mysql::kKeptForEver);
  if (kept == mysql::kKeptForEver || kept == 0) {
    return kExpiryPauseMax;
  }
  const Position position = state::read_offset(offset).resume;
  const int64_t now = Clock().epoch_nanos() / 1'000'000'000;
  // An old offset is not enough: on an idle server no change is pending.
  if (now - position.epoch_seconds > kept / 2) {
    const auto next = locate::ServerLog(source, log, stop).locator.locate_stored(position).next;
    if (const int64_t age = next ? now - (next->epoch_micros / kMicrosPerSecond) : 0;
        age > kept / 2) {
      log.warn(
          "the oldest unpublished change is {} old, and the server keeps binlogs for {}: {} left. "
          "Raise the retention now, or a new snapshot will be needed",
          rough_duration(static_cast<double>(age)), rough_duration(static_cast<double>(kept)),
          rough_duration(static_cast<double>(std::max<int64_t>(kept - age, 0))));
    }
  }
  return std::clamp<Millis>(std::chrono::seconds(kept / 20), kExpiryPauseMin, kExpiryPauseMax);
}

}  // namespace

std::jthread watch_expiry(SourceOptions source, Log& log) {
  return std::jthread([source = std::move(source), &log](const std::stop_token& stop) {
    for (Millis pause = kExpiryPauseMin; Clock().sleep(pause, stop), !stop.stop_requested();) {
      try {
        const std::optional<std::string> offset = source.metrics->offset();
        pause = offset ? check_expiry(source, *offset, log, stop) : kExpiryPauseMin;
        release_memory();
      } catch (const std::exception&) {
        pause = kExpiryPauseMax / 10;  // the connector itself reports what is wrong with the server
      }
    }
  });
}

BacklogMonitor::BacklogMonitor(SourceOptions source, std::shared_ptr<ConnectorMetrics> metrics,
                               OffsetLoader load_offset, Log& log)
    : source_(std::move(source)),
      metrics_(std::move(metrics)),
      load_offset_(std::move(load_offset)),
      log_(log),
      poller_([this](const std::stop_token& stop) { poll_loop(stop); }) {}

void BacklogMonitor::poll_loop(const std::stop_token& stop) {
  for (Millis pause{1000}; clock_.sleep(pause, stop), !stop.stop_requested(); pause = kPollPeriod) {
    try {
      poll(stop);
    } catch (const std::exception& error) {
      // The connector itself reports what is wrong with the server.
      log_.debug("cannot measure the backlog: {}", error.what());
      metrics_->record_backlog({std::nullopt, backlog_.epoch_micros, backlog_.is_purged});
      connection_.reset();
    }
  }
  connection_.reset();
}

void BacklogMonitor::poll(const std::stop_token& stop) {
  using enum Health;
  ConnectorMetrics& metrics = *metrics_;
  if (clock_.now() >= next_retention_) {
    mysql::Connection& server = connection(stop);
    if (const auto kept = mysql::read_retention(server, mysql::Variables(server))) {
      metrics.record_retention(*kept == mysql::kKeptForEver ? HUGE_VAL
                                                            : static_cast<double>(*kept));
    }
    next_retention_ = clock_.now() + kRetentionPeriod;
  }
  const Health health = metrics.health().first;
  const bool has_changed = std::exchange(last_health_, health) != health;
  if (metrics.is_caught_up()) {
    metrics.record_backlog(backlog_ = {.bytes = 0});
    if (connection_) {
      connection_.reset();
      release_memory();
    }
    return;
  }
  const bool is_idle = health >= kPaused;
  const bool needs_time = is_idle && (has_changed || clock_.now() >= next_search_);
  if (needs_time) {
    next_search_ = clock_.now() + kSearchPeriod;
    metrics.record_offset(load_offset_(stop), false);
  }
  if (const std::optional<std::string> offset = metrics.offset()) {
    backlog_.epoch_micros = is_idle ? backlog_.epoch_micros : std::nullopt;
    measure(state::read_offset(*offset).resume, needs_time, stop);
    metrics.record_backlog(backlog_);
  }
}

void BacklogMonitor::measure(const Position& offset, bool needs_time, const std::stop_token& stop) {
  const std::optional<uint64_t> before = std::exchange(
      backlog_.bytes, bytes_after(offset.in_log, mysql::read_log_files(connection(stop))));
  const bool is_idle = last_health_ >= Health::kPaused;
  backlog_.is_purged = backlog_.is_purged && !backlog_.bytes;
  // The first pending change has arrived, or the offset's file was purged.
  const bool has_new_backlog = before != backlog_.bytes && (before == 0 || !backlog_.bytes);
  if (is_idle && backlog_.bytes == 0) {
    backlog_.epoch_micros = clock_.epoch_micros();
  } else if (needs_time || (is_idle && has_new_backlog)) {
    locate::ServerLog server(standalone_->context().options, log_, stop);
    const std::optional<locate::Located> place = server.locator.find_stored(offset);
    backlog_.is_purged = !place;
    if (!place) {
      backlog_.epoch_micros = offset.epoch_seconds * kMicrosPerSecond;
    } else {
      backlog_.epoch_micros = place->next ? place->next->epoch_micros : clock_.epoch_micros();
    }
  }
}

mysql::Connection& BacklogMonitor::connection(const std::stop_token& stop) {
  const std::string server = metrics_->server();
  if (!connection_ || (!server.empty() && server != connection_->endpoint().address())) {
    connection_.reset();
    standalone_.emplace(with_server_first(source_, server), log_, stop);
    connection_.emplace(standalone_->context().options.endpoint, stream::Context::kQuerySilenceMax,
                        stop);
  }
  return *connection_;
}

}  // namespace binwake::monitor
