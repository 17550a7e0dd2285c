#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <stop_token>
#include <string>

#include "base/log.h"
#include "model/encoding_spec.h"
#include "net/http/client.h"

namespace binwake::avro {

// The caller's log and stop token, for waits on the registry.
struct CallContext {
  Log& log;
  const std::stop_token& stop;
};

// HTTP client of a schema registry with any API, for one thread at a time. It tries the URLs in
// turn, and waits while the registry is down.
class RegistryClient {
 public:
  struct Request {
    std::string path;
    // The action for messages, such as "list the subject a".
    std::string to;
    // A request with a body is a POST.
    std::string body;
    http::Fields headers;
  };

  explicit RegistryClient(RegistryOptions options);

  [[nodiscard]] const RegistryOptions& options() const { return options_; }

  // Both return the reply, which is JSON, or nothing for "not found". For any other refusal they
  // throw Blocked.
  std::optional<std::string> call_for_text(const Request& request, const CallContext& context);
  std::optional<nlohmann::ordered_json> call(const Request& request, const CallContext& context);

 private:
  // Absent for a transient failure.
  std::optional<http::HttpReply> send(const http::HttpRequest& request,
                                      const std::stop_token& stop);

  RegistryOptions options_;
  http::HttpClient http_;
};

}  // namespace binwake::avro
