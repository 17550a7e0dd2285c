#pragma once

#include <list>
#include <string>
#include <string_view>

#include "base/log.h"
#include "model/kafka_options.h"
#include "net/tcp/port_probe.h"

namespace binwake::kafka {

// Explains why the first connection to a kafka:// URL makes no progress, well before its timeout.
// It fails the connection only if every broker of the URL shows a fault: silence gives a warning.
class UrlCheck {
 public:
  UrlCheck(const ClientSettings& settings, Log& log) : settings_(settings), log_(log) {}

  // Call it again and again while no broker has answered. Throws DeliveryError.
  void while_waiting(bool seems_to_need_login);
  // Throws DeliveryError if the brokers have no TLS, or are no brokers.
  void after_tls_failure(const std::stop_token& stop);

 private:
  // Starts the probes if need be. Returns whether all have finished.
  bool refuse_faulty_brokers(bool seems_to_need_login);
  // Empty if a broker that works may answer like this.
  [[nodiscard]] std::string fault_of(tcp::Service service, bool seems_to_need_login) const;

  const ClientSettings& settings_;
  Log& log_;
  Instant start_ = std::chrono::steady_clock::now();
  std::list<tcp::PortProbe> probes_;
};

// librdkafka's text without its advice, which names settings that a URL does not have.
std::string_view without_library_advice(std::string_view reason);

}  // namespace binwake::kafka
