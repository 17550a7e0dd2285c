#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.h"

namespace binwake::http {

using Fields = std::map<std::string, std::string>;

constexpr size_t kHttpReplyBytesMax = size_t{16} << 20;

struct HttpOptions {
  // The name of the service, for messages.
  std::string service;
  // A PEM file of the only authorities to trust. Empty for the system's, or SSL_CERT_FILE's.
  std::string authorities;
  // A PEM file with the client's key and chain.
  std::string identity;
};

struct HttpTimeouts {
  // For the name lookup, TCP and the TLS handshake together.
  std::chrono::milliseconds connect{5000};
  // For each wait for data after that.
  std::chrono::milliseconds read{5000};
};

struct HttpRequest {
  std::string method = "GET";
  // Without a login.
  std::string url;
  Fields headers;
  std::string body;
  HttpTimeouts timeouts;
};

struct HttpReply {
  int status = 0;
  std::string body;
};

enum class HttpFailure : uint8_t {
  kNoAnswer,
  kTlsHandshake,
  kUntrustedCertificate,
  kReplyTooLarge
};

// A request that got no whole reply.
class HttpError : public Error {
 public:
  HttpError(HttpFailure failure, const std::string& message)
      : Error("{}", message), failure_(failure) {}

  [[nodiscard]] HttpFailure failure() const { return failure_; }

 private:
  HttpFailure failure_;
};

// An HTTP/1.1 client that keeps its connections open between requests, for one thread at a time. It
// follows no redirect and uses no proxy. Errors quote only the origin of a URL.
class HttpClient {
 public:
  // The files in `options` have to outlive the client.
  explicit HttpClient(HttpOptions options) : options_(std::move(options)) {}

  // Returns a reply of any status. Throws HttpError if none comes, Error for a malformed request,
  // and Stopped as soon as `stop` is requested.
  HttpReply send(const HttpRequest& request, const std::stop_token& stop);

 private:
  struct CloseConnections {
    void operator()(void* multi) const;
  };

  HttpOptions options_;
  // libcurl's multi handle, which owns the connections. The first request makes it, so an unused
  // client holds no descriptor.
  std::unique_ptr<void, CloseConnections> multi_;
};

// One request for credentials. Returns the reply's body. Throws as `fetch_token` does, and never
// quotes a secret.
std::string fetch(const HttpOptions& options, const HttpRequest& request,
                  const std::stop_token& stop);

HttpRequest form_post(std::string url, const Fields& form);
// The value of an Authorization header, for `user:password`.
std::string basic_authorization(std::string_view login);
// In the order of their names, and escaped as RFC 3986 has it.
std::string query_string(const Fields& fields);
// Without padding.
std::string base64_url(std::string_view bytes);

// The version of the loaded libcurl.
std::string_view http_library_version();

}  // namespace binwake::http
