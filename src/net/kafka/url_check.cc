#include "net/kafka/url_check.h"

#include <algorithm>

#include "base/text.h"
#include "net/kafka/client.h"

namespace binwake::kafka {

void UrlCheck::while_waiting(bool seems_to_need_login) {
  constexpr Millis kProbeAfter{2000};
  constexpr std::chrono::seconds kWarnAfter{5};
  const auto waited = std::chrono::steady_clock::now() - start_;
  if (waited < kProbeAfter) {
    return;
  }
  refuse_faulty_brokers(seems_to_need_login);
  if (waited >= kWarnAfter) {
    log_.warn_once(
        "Kafka at {} has not answered in {} s. Check the host, the port and any firewall. Waiting "
        "up to {} s, in case the broker is only slow",
        settings_.at("bootstrap.servers"), kWarnAfter.count(), kAnswerTimeout.count() / 1000);
  }
}

void UrlCheck::after_tls_failure(const std::stop_token& stop) {
  const Instant deadline = std::chrono::steady_clock::now() + Millis(3000);
  Clock clock;
  while (!stop.stop_requested() && !refuse_faulty_brokers(false) &&
         std::chrono::steady_clock::now() < deadline) {
    clock.sleep(Millis(10), stop);
  }
}

bool UrlCheck::refuse_faulty_brokers(bool seems_to_need_login) {
  const std::string& servers = settings_.at("bootstrap.servers");
  if (probes_.empty()) {
    for (const std::string& server : split(servers, ',')) {
      const size_t colon = server.rfind(':');
      std::string host = server.substr(0, colon);
      std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
      probes_.emplace_back(host, parse_number<uint16_t>(server.substr(colon + 1)).value_or(0));
    }
  }
  std::vector<std::string> faults;
  bool may_be_outage = false;
  for (const tcp::PortProbe& probe : probes_) {
    const std::optional<tcp::Service> service = probe.result();
    if (!service) {
      return false;
    }
    faults.push_back(fault_of(*service, seems_to_need_login));
    may_be_outage |= service == tcp::Service::kNoHost || service == tcp::Service::kNoListener;
  }
  if (std::ranges::count(faults, "") > 0) {
    return true;
  }
  const std::string message = fmt::format("cannot connect to Kafka at {}: {}{}", servers,
                                          faults.size() > 1 ? "at the first, " : "", faults.at(0));
  if (may_be_outage) {
    throw Unreachable("{}", message);
  }
  throw DeliveryError("{}", message);
}

std::string UrlCheck::fault_of(tcp::Service service, bool seems_to_need_login) const {
  using enum tcp::Service;
  const std::string& protocol = settings_.at("security.protocol");
  const bool has_tls = protocol.ends_with("ssl");
  if (service == kUnknown) {
    return "";
  }
  if (service == kNoHost || service == kNoListener) {
    return fmt::format("{}. Check the host and the port in the URL, and that the broker is up",
                       tcp::describe(service));
  }
  if (service != kKafka && service != kTls) {
    return fmt::format("{}. Give a broker's port, which is usually 9092", tcp::describe(service));
  }
  if (service == kTls && !has_tls) {
    return "that port needs TLS. Write kafkas:// in the URL, and add ?ssl-ca=FILE if the system "
           "does not trust the broker's certificate";
  }
  if (service == kKafka && has_tls) {
    return "that port has no TLS. Give the broker's TLS port, or write kafka:// with no ssl- "
           "parameter";
  }
  if (seems_to_need_login && !protocol.starts_with("sasl")) {
    return fmt::format(
        "the broker hangs up after the first request, as it does when it needs a login. Write "
        "{}://USER@HOST:PORT, and put the password in the variable KAFKA_PASSWORD. A pipeline "
        "from the API needs it in the URL, after the user and a colon",
        has_tls ? "kafkas" : "kafka");
  }
  return "";
}

std::string_view without_library_advice(std::string_view reason) {
  for (const std::string_view start : {": verify that ", ", verify that ", ": might be caused ",
                                       ": increase ", ": connecting to a "}) {
    reason = reason.substr(0, reason.find(start));
  }
  return reason;
}

}  // namespace binwake::kafka
