#include "state/connect/rest_client.h"

#include <nlohmann/json.hpp>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/url.h"

namespace binwake::connect {
namespace {

constexpr std::chrono::seconds kConnectTimeout{15};
// Connect itself gives up on a request after 90 s.
constexpr std::chrono::seconds kReplyTimeout{100};

// Null for invalid JSON.
Json parse_reply(const std::string& text) {
  try {
    return parse_object("{\"reply\":" + text + '}').at("reply");
  } catch (const Error&) {
    return nullptr;
  }
}

std::string explain(http::HttpFailure failure) {
  switch (failure) {
    case http::HttpFailure::kUntrustedCertificate:
      return "its certificate is not trusted, or is for another name. SSL_CERT_FILE may name its "
             "authority";
    case http::HttpFailure::kTlsHandshake:
      return "TLS failed. Check whether it serves http or https";
    case http::HttpFailure::kReplyTooLarge:
      return fmt::format("its reply is over {} MiB", http::kHttpReplyBytesMax >> 20);
    default:
      return "it did not answer. Check the URL, and that the worker is up";
  }
}

std::string explain(int status, const Json& reply) {
  if (status == 401 || status == 403) {
    return "it wants a login. Write --connect https://user:password@host:port";
  }
  const bool has_message = reply.is_object() && reply.value("message", Json()).is_string();
  return has_message ? reply.at("message").get<std::string>()
                     : "this may be no Kafka Connect. Check the URL";
}

}  // namespace

RestClient::RestClient(std::string_view url)
    : headers_{{"Accept", "application/json"}, {"Content-Type", "application/json"}} {
  static const Pattern has_scheme(R"(\w+://.*)");
  static const Pattern route(R"((\w+://[^/?#]+[^?#]*?)(?:/connectors(?:/([^/?#]+))?)?/?)");
  std::string text(trim(url));
  if (!has_scheme.matches(text)) {
    text.insert(0, "http://");
  }
  const std::string login = take_login(text);
  const auto parts = route.groups(text);
  if (!parts || !HttpUrl::parse(parts->at(0))) {
    throw UsageError("--connect takes a worker's REST address, such as http://connect:8083");
  }
  address_ = parts->at(0);
  named_connector_ = percent_decoded(parts->at(1));
  if (!login.empty() && !login.starts_with(':')) {
    const bool has_password = login.find(':') != std::string::npos;
    headers_["Authorization"] =
        http::basic_authorization(percent_decoded(login) + (has_password ? "" : ":"));
  }
}

Json RestClient::request(const std::string& method, const std::string& path, const Json& body,
                         const std::stop_token& stop) const {
  http::HttpReply result;
  try {
    result = http_.send({.method = method,
                         .url = address_ + path,
                         .headers = headers_,
                         .body = body.is_null() ? "" : to_text(body),
                         .timeouts = {kConnectTimeout, kReplyTimeout}},
                        stop);
  } catch (const http::HttpError& error) {
    throw DeliveryError("cannot use Kafka Connect at {}: {}", address_, explain(error.failure()));
  }
  Json reply = parse_reply(result.body);
  if (result.status / 100 != 2 || (reply.is_null() && !result.body.empty())) {
    throw DeliveryError("Kafka Connect at {} answered {} {} with status {}: {}", address_, method,
                        path, result.status, explain(result.status, reply));
  }
  return reply;
}

}  // namespace binwake::connect
