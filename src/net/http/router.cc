#include "net/http/router.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/text.h"

namespace binwake::http {
namespace {

// nlohmann's own message would quote the text, which may hold a secret.
std::string describe_syntax_error(std::string_view text) {
  try {
    return Json::parse(text).is_object() ? "" : ". It has to start with {";
  } catch (const Json::parse_error& error) {
    return fmt::format(". Check the quotes and commas up to line {}; JSON has no comments",
                       1 + std::ranges::count(text.substr(0, error.byte), '\n'));
  } catch (const Json::exception&) {
    return ". A number in it is too large";
  }
}

using Names = std::map<std::string, std::string>;

std::optional<Names> match(const std::vector<std::string>& pattern,
                           const std::vector<std::string>& segments) {
  if (pattern.size() != segments.size()) {
    return std::nullopt;
  }
  Names names;
  for (size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i].starts_with('{')) {
      names[pattern[i].substr(1, pattern[i].size() - 2)] = percent_decoded(segments[i]);
    } else if (pattern[i] != segments[i]) {
      return std::nullopt;
    }
  }
  return names;
}

Response run_handler(const Handler& handler, const Request& request) {
  const auto text_of = [](const Error& error) { return error.message().in(FrontEnd::kApi).text(); };
  try {
    return handler(request);
  } catch (const Refusal& refusal) {
    return Response::of_error(refusal.status(), text_of(refusal));
  } catch (const TransientError& error) {
    return Response::of_error(503, text_of(error));
  } catch (const DeliveryError& error) {
    return Response::of_error(500, text_of(error));
  } catch (const Error& error) {
    return Response::of_error(400, text_of(error));
  } catch (const Stopped&) {
    return Response::of_error(
        503,
        "the request took too long, or this worker is stopping. Look at its log, and try again");
  } catch (const std::exception& error) {
    return Response::of_error(500, error.what());
  }
}

}  // namespace

std::string Request::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

std::optional<std::string> Request::parameter(const std::string& name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::nullopt : std::optional(found->second);
}

bool Request::flag(const std::string& name) const {
  const std::string value = to_lower(parameter(name).value_or("false"));
  if (value != "true" && value != "false") {
    throw Refusal(400, "{} has to be true or false", name);
  }
  return value == "true";
}

Json Request::json_object() const {
  const std::string type = to_lower(header("content-type"));
  if (trim(std::string_view(type).substr(0, type.find(';'))) != "application/json") {
    throw Refusal(415, "send JSON, with the header Content-Type: application/json");
  }
  try {
    return parse_object(body);
  } catch (const Error& error) {
    throw Refusal(400, "cannot use the body: {}{}", error.what(), describe_syntax_error(body));
  }
}

Response Response::of_json(const Json& tree, unsigned status) {
  return {status, to_text(tree), {{"Content-Type", "application/json"}}};
}

Response Response::of_error(unsigned status, std::string_view message) {
  return of_json({{"error_code", status}, {"message", message}}, status);
}

void Router::add(std::string method, std::string_view pattern, Handler handler, Audience audience) {
  routes_.push_back({std::move(method), split(pattern, '/'), std::move(handler), audience});
}

void Router::explain_missing(const std::string& prefix, std::string message) {
  explanations_[prefix] = std::move(message);
}

bool Router::is_public(const Request& request) const {
  const std::vector<std::string> segments = split(request.path, '/');
  return std::ranges::any_of(routes_, [&](const Route& route) {
    return route.audience == Audience::kAnyone && match(route.pattern, segments);
  });
}

Response Router::answer(Request& request, const Listener& listener) const {
  const std::vector<std::string> segments = split(request.path, '/');
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::vector<std::string> methods;
  for (const Route& route : routes_) {
    const bool is_served =
        route.audience == Audience::kAdmins ? listener.serves_admin : listener.serves_rest;
    const bool is_allowed = request.is_authenticated || route.audience == Audience::kAnyone;
    std::optional<Names> names = match(route.pattern, segments);
    if (!names || !is_served || !is_allowed) {
      continue;
    }
    if (route.method == method) {
      request.names = std::move(*names);
      return run_handler(route.handler, request);
    }
    methods.push_back(route.method);
  }
  if (methods.empty()) {
    const auto explained = std::ranges::find_if(
        explanations_, [&](const auto& each) { return request.path.starts_with(each.first); });
    const bool has_advice = listener.serves_rest && explained != explanations_.end();
    return Response::of_error(404, has_advice ? explained->second : "HTTP 404 Not Found");
  }
  Response response = Response::of_error(405, "HTTP 405 Method Not Allowed");
  response.headers["Allow"] = join(methods, ", ");
  return response;
}

}  // namespace binwake::http
