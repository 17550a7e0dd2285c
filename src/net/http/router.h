#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/json_tree.h"
#include "model/http_options.h"

namespace binwake::http {

// A handler throws this to answer with an error status.
class Refusal : public Error {
 public:
  template <typename... Args>
  Refusal(unsigned status, fmt::format_string<Args...> format, Args&&... args)
      : Error(format, std::forward<Args>(args)...), status_(status) {}

  [[nodiscard]] unsigned status() const { return status_; }

 private:
  unsigned status_;
};

struct Request {
  std::string method;
  // Still percent-encoded.
  std::string path;
  std::multimap<std::string, std::string> query;
  // By their names in lower case.
  std::map<std::string, std::string> headers;
  std::string body;
  bool is_tls = false;
  // The request has valid credentials, or none are needed.
  bool is_authenticated = false;
  // What the route's {placeholders} stand for.
  std::map<std::string, std::string> names;

  // Empty for a missing header.
  [[nodiscard]] std::string header(const std::string& name) const;
  [[nodiscard]] std::optional<std::string> parameter(const std::string& name) const;
  // These two throw Refusal.
  [[nodiscard]] bool flag(const std::string& name) const;
  [[nodiscard]] Json json_object() const;
};

struct Response {
  unsigned status = 200;
  std::string body;
  std::map<std::string, std::string> headers;

  static Response of_json(const Json& tree, unsigned status = 200);
  // In Kafka Connect's shape.
  static Response of_error(unsigned status, std::string_view message);
};

using Handler = std::function<Response(const Request&)>;

// Picks a request's handler, and turns the handler's exceptions into responses.
class Router {
 public:
  enum class Audience : uint8_t {
    kUsers,
    kAdmins,  // the same login, but perhaps another listener
    kAnyone,
  };

  // In `pattern`, {name} stands for one segment.
  void add(std::string method, std::string_view pattern, Handler handler,
           Audience audience = Audience::kUsers);

  // `message` is that of the 404 for a path that starts with `prefix` and has no route.
  void explain_missing(const std::string& prefix, std::string message);

  [[nodiscard]] bool is_public(const Request& request) const;
  [[nodiscard]] Response answer(Request& request, const Listener& listener) const;

 private:
  struct Route {
    std::string method;
    std::vector<std::string> pattern;
    Handler handler;
    Audience audience;
  };

  std::vector<Route> routes_;
  // By prefix.
  std::map<std::string, std::string> explanations_;
};

}  // namespace binwake::http
