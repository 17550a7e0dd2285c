#pragma once

#include "model/http_options.h"
#include "net/http/router.h"

namespace binwake::http {

// Checks a request's host, origin and credentials, before any of its body is read.
class RequestFilter {
 public:
  explicit RequestFilter(Access access) : access_(std::move(access)) {}

  [[nodiscard]] bool has_login(const Request& request) const;
  // The response if the filter answers the request itself, or nothing to let the request through.
  [[nodiscard]] std::optional<Response> intercept(const Request& request, bool is_public,
                                                  bool is_loopback) const;
  // Adds the security and CORS headers.
  void add_headers(const Request& request, Response& response) const;

 private:
  [[nodiscard]] bool is_listed_origin(const std::string& origin) const;
  [[nodiscard]] bool is_cross_origin(const Request& request, bool is_public) const;
  [[nodiscard]] bool is_allowed_host(const std::string& authority) const;

  Access access_;
};

}  // namespace binwake::http
