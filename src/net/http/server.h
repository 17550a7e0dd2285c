#pragma once

#include <list>
#include <string_view>

#include "base/log.h"
#include "base/noncopyable.h"
#include "net/http/request_filter.h"
#include "net/http/router.h"

namespace binwake::http {

// HTTP server on the configured listeners, with a thread for each connection.
class Server : NonCopyable {
 public:
  // The router must outlive the server. Throws UsageError for an unsafe listener.
  Server(Options options, const Router& router, Log& log);
  // Waits for the running handlers.
  ~Server();

 private:
  class Port;

  Options options_;
  RequestFilter filter_;
  const Router& router_;
  Log& log_;
  std::list<Port> ports_;
};

// The version of the loaded libmicrohttpd.
std::string_view library_version();

}  // namespace binwake::http
