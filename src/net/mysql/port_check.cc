#include "net/mysql/port_check.h"

#include <utility>

#include "base/error.h"

namespace binwake::mysql {

void PortCheck::while_waiting() {
  // MySQL counts a probe as an aborted connection, so a login of the usual length gets none.
  constexpr Millis kProbeAfter{2000};
  constexpr std::chrono::seconds kWarnAfter{4};
  const auto waited = std::chrono::steady_clock::now() - start_;
  if (*endpoint_.has_logged_in || waited < kProbeAfter) {
    return;
  }
  const bool is_mysql = refuse_other_service() == tcp::Service::kMySql;
  if (!is_mysql && waited >= kWarnAfter && log_ != nullptr) {
    std::exchange(log_, nullptr)
        ->warn_once(
            "{} has not answered in {} s, and MySQL usually answers at once. Check the host, the "
            "port and any firewall. Waiting up to {} s, in case the server is only slow",
            endpoint_.address(), kWarnAfter.count(),
            std::chrono::ceil<std::chrono::seconds>(endpoint_.connect_timeout).count());
  }
}

void PortCheck::after_strange_greeting(const std::stop_token& stop) {
  const Instant deadline = std::chrono::steady_clock::now() + Millis(2000);
  Clock clock;
  while (!*endpoint_.has_logged_in && !stop.stop_requested() && !refuse_other_service() &&
         std::chrono::steady_clock::now() < deadline) {
    clock.sleep(Millis(10), stop);
  }
}

std::optional<tcp::Service> PortCheck::refuse_other_service() {
  using enum tcp::Service;
  if (!probe_) {
    probe_.emplace(endpoint_.host, endpoint_.port);
  }
  const std::optional<tcp::Service> service = probe_->result();
  if (!service || service == kUnknown || service == kNoHost || service == kNoListener ||
      service == kMySql) {
    return service;
  }
  throw TransientError("cannot connect to MySQL at {}: {}. Give {}, which is usually 3306",
                       endpoint_.address(), tcp::describe(*service),
                       service == kMySqlX ? "the port of its classic protocol" : "MySQL's port");
}

}  // namespace binwake::mysql
