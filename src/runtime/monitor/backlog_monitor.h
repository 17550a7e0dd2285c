#pragma once

#include <functional>
#include <thread>

#include "source/stream/context.h"

namespace binwake::monitor {

// Starts a thread that warns when the binlog is about to expire before the stored offset, as the
// source's metrics have it. The margin shrinks just when the connector's own thread is blocked.
std::jthread watch_expiry(SourceOptions source, Log& log);

// Polls the server, on its own thread, for a connector's lag and the binlog retention, and updates
// the metrics. It rarely queries while the connector is caught up.
class BacklogMonitor {
 public:
  // Loads the offset of a connector that is not running, since others may move it. May throw.
  using OffsetLoader = std::function<std::optional<std::string>(const std::stop_token&)>;

  BacklogMonitor(SourceOptions source, std::shared_ptr<ConnectorMetrics> metrics,
                 OffsetLoader load_offset, Log& log);

 private:
  void poll_loop(const std::stop_token& stop);
  void poll(const std::stop_token& stop);
  void measure(const Position& offset, bool needs_time, const std::stop_token& stop);
  mysql::Connection& connection(const std::stop_token& stop);

  SourceOptions source_;
  std::shared_ptr<ConnectorMetrics> metrics_;
  OffsetLoader load_offset_;
  Log& log_;
  Clock clock_;
  std::optional<stream::StandaloneContext> standalone_;
  std::optional<mysql::Connection> connection_;
  Instant next_retention_;
  Instant next_search_;
  std::optional<Health> last_health_;
  ConnectorMetrics::Backlog backlog_;
  std::jthread poller_;
};

}  // namespace binwake::monitor
