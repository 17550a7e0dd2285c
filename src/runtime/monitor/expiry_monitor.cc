#include "runtime/monitor/expiry_monitor.h"

#include <algorithm>

#include "base/process.h"
#include "base/text.h"
#include "model/calendar.h"
#include "net/mysql/server.h"
#include "source/locate/server_archive.h"
#include "state/stored_state.h"

namespace binwake::monitor {
namespace {

constexpr Millis kShortestPause{2000};
constexpr Millis kLongestPause{300'000};

}  // namespace

ExpiryMonitor::ExpiryMonitor(SourceOptions source, Log& log)
    : source_(std::move(source)),
      log_(log),
      poller_([this](const std::stop_token& stop) { poll_loop(stop); }) {}

void ExpiryMonitor::set_offset(std::optional<std::string> offset) {
  const std::scoped_lock lock(mutex_);
  offset_ = std::move(offset);
}

void ExpiryMonitor::poll_loop(const std::stop_token& stop) {
  for (Millis pause = kShortestPause; clock_.sleep(pause, stop), !stop.stop_requested();) {
    std::unique_lock lock(mutex_);
    const std::optional<std::string> offset = offset_;
    lock.unlock();
    try {
      pause = offset ? poll(*offset, stop) : kShortestPause;
      release_memory();
    } catch (const std::exception&) {
      pause = kLongestPause / 10;  // the connector itself reports what is wrong with the server
    }
  }
}

Millis ExpiryMonitor::poll(const std::string& offset, const std::stop_token& stop) {
  const stream::StandaloneContext standalone(source_, log_, stop);
  mysql::Connection connection = standalone.context().connect();
  const int64_t kept =
      mysql::read_retention(connection, mysql::Variables(connection)).value_or(mysql::kKeptForEver);
  if (kept == mysql::kKeptForEver || kept == 0) {
    return kLongestPause;
  }
  const Position position = state::read_offset(offset).resume;
  const int64_t now = clock_.epoch_nanos() / 1'000'000'000;
  // An old offset is not enough: on an idle server no change is pending.
  if (now - position.epoch_seconds > kept / 2) {
    const auto next = locate::ServerLog(source_, log_, stop).locator.locate_stored(position).next;
    if (const int64_t age = next ? now - (next->epoch_micros / kMicrosPerSecond) : 0;
        age > kept / 2) {
      log_.warn(
          "the oldest unpublished change is {} old, and the server keeps binlogs for {}: {} left. "
          "Raise the retention now, or a new snapshot will be needed",
          rough_duration(static_cast<double>(age)), rough_duration(static_cast<double>(kept)),
          rough_duration(static_cast<double>(std::max<int64_t>(kept - age, 0))));
    }
  }
  return std::clamp<Millis>(std::chrono::seconds(kept / 20), kShortestPause, kLongestPause);
}

}  // namespace binwake::monitor
