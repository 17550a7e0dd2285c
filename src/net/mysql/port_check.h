#pragma once

#include <optional>
#include <stop_token>

#include "base/log.h"
#include "model/endpoint.h"
#include "net/tcp/port_probe.h"

namespace binwake::mysql {

// Tells a port that is not MySQL from a slow server, during one login. Only the answer of another
// protocol fails the login: silence gives a warning. It does nothing once the endpoint has had a
// login, so a reconnect is never cut short. Methods throw TransientError.
class PortCheck {
 public:
  // `log` may be null.
  PortCheck(const Endpoint& endpoint, Log* log) : endpoint_(endpoint), log_(log) {}

  // Call it again and again while the login is under way.
  void while_waiting();
  // For a login that has failed on something that was not MySQL's greeting.
  void after_strange_greeting(const std::stop_token& stop);

 private:
  // Starts the probe if need be. Absent while it is at work.
  std::optional<tcp::Service> refuse_other_service();

  const Endpoint& endpoint_;
  Log* log_;
  Instant start_ = std::chrono::steady_clock::now();
  std::optional<tcp::PortProbe> probe_;
};

}  // namespace binwake::mysql
