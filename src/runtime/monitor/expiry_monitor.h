#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "base/clock.h"
#include "base/log.h"
#include "model/source_options.h"

namespace binwake::monitor {

// Warns when the binlog is about to expire before the stored offset passes it. It has its own
// thread, because the margin shrinks while the connector's thread is blocked.
class ExpiryMonitor {
 public:
  ExpiryMonitor(SourceOptions source, Log& log);

  void set_offset(std::optional<std::string> offset);

 private:
  void poll_loop(const std::stop_token& stop);
  // Returns the delay until the next poll.
  Millis poll(const std::string& offset, const std::stop_token& stop);

  SourceOptions source_;
  Log& log_;
  Clock clock_;
  std::mutex mutex_;
  std::optional<std::string> offset_;  // guarded by mutex_
  std::jthread poller_;
};

}  // namespace binwake::monitor
