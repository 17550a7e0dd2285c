#pragma once

#include <cstdint>
#include <future>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/noncopyable.h"

namespace binwake::tcp {

// What a probe has found at a port.
enum class Service : uint8_t {
  kUnknown,  // it stayed silent or hung up, as a slow or starting server may
  kNoHost,
  kNoListener,
  kMySql,
  kMySqlX,
  kKafka,
  kPostgres,
  kHttp,
  kTls,
  kOther,
};

// A clause, such as "that port answers as an HTTP server".
std::string_view describe(Service service);

// Finds out what listens at a port, to explain why a first connection makes no progress. It listens
// for a greeting, and without one sends a single request that has no login and changes nothing. It
// works on a thread of its own, which nothing waits for, since a name lookup cannot be interrupted.
class PortProbe : NonCopyable {
 public:
  PortProbe(const std::string& host, uint16_t port);
  ~PortProbe() { cancel_.request_stop(); }

  // Absent while it is at work. Never blocks.
  [[nodiscard]] std::optional<Service> result() const;

 private:
  std::stop_source cancel_;
  std::shared_future<Service> result_;
};

}  // namespace binwake::tcp
