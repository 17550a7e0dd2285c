#include "encode/avro/registry_client.h"

#include <algorithm>

#include "base/clock.h"
#include "base/json_tree.h"
#include "model/bad_event.h"

namespace binwake::avro {
namespace {

constexpr int kDepthMax = 16;

// Returns a discarded value for text that is not JSON.
Json parse_reply(const std::string& body) {
  const auto is_shallow = [](int depth, Json::parse_event_t, Json&) { return depth < kDepthMax; };
  return Json::parse(body, is_shallow, false);
}

// Empty unless the reply is a registry's error. Apicurio 3 has a `title` for the others' `message`.
std::string message_in(const Json& body) {
  for (const char* name : {"message", "title"}) {
    if (body.is_object() && body.contains(name) && body[name].is_string()) {
      return body[name].get<std::string>();
    }
  }
  return "";
}

std::string reason_in(const http::HttpReply& reply) {
  constexpr size_t kBytesMax = 1500;
  const std::string message = message_in(parse_reply(reply.body)).substr(0, kBytesMax);
  return fmt::format("status {}{}{}", reply.status, message.empty() ? "" : ", ", message);
}

std::optional<std::string> accept(const http::HttpReply& reply, const std::string& url,
                                  std::string_view to) {
  if (reply.status == 401 || reply.status == 403) {
    throw Blocked(
        "the schema registry at {} does not allow this user to {} (status {}). Check {}, and their "
        "rights",
        url, to, reply.status,
        UserMessage("the converter's credentials")
            .for_pipeline("the user and password for --avro"));
  }
  const Json body = parse_reply(reply.body);
  const bool is_found = reply.status != 404;
  if (body.is_discarded() ||
      (!is_found && !body.contains("error_code") && !body.contains("title"))) {
    throw Blocked("{} does not answer as a schema registry (status {}). Check {}", url,
                  reply.status,
                  UserMessage("the converter's URL").for_pipeline("the URL in --avro"));
  }
  if (is_found && reply.status / 100 != 2) {
    throw Blocked(
        "the schema registry at {} refuses to {}: {}. Nothing is lost: once it takes the schema, "
        "as after a change of the subject's compatibility, start again",
        url, to, reason_in(reply));
  }
  return is_found ? std::optional(reply.body) : std::nullopt;
}

}  // namespace

RegistryClient::RegistryClient(RegistryOptions options)
    : options_(std::move(options)),
      http_({"the schema registry", options_.authorities, options_.identity}) {
  if (!options_.login.empty()) {
    options_.headers.try_emplace("Authorization", http::basic_authorization(options_.login));
  }
}

std::optional<http::HttpReply> RegistryClient::send(const http::HttpRequest& request,
                                                    const std::stop_token& stop) {
  try {
    return http_.send(request, stop);
  } catch (const http::HttpError& error) {
    if (error.failure() == http::HttpFailure::kUntrustedCertificate) {
      throw Blocked("{}", error.message());
    }
    return std::nullopt;
  } catch (const Error& error) {
    throw Blocked("{}", error.message());
  }
}

std::optional<std::string> RegistryClient::call_for_text(const Request& request,
                                                         const CallContext& context) {
  constexpr Millis kPauseMax(5000);
  constexpr Millis kReadMax(60'000);
  constexpr int kRoundsPerWarning = 12;
  http::HttpRequest sent{.method = request.body.empty() ? "GET" : "POST",
                         .headers = options_.headers,
                         .body = request.body,
                         .timeouts = {options_.connect_timeout, options_.read_timeout}};
  sent.headers.insert(request.headers.begin(), request.headers.end());
  sent.headers["Accept"] = "application/json";
  Millis pause(200);
  for (int round = 0; !context.stop.stop_requested(); ++round) {
    for (const std::string& url : options_.urls) {
      sent.url = url + request.path;
      const std::optional<http::HttpReply> reply = send(sent, context.stop);
      if (reply && reply->status < 500 && reply->status != 408 && reply->status != 429) {
        return accept(*reply, url, request.to);
      }
      if (round % kRoundsPerWarning == 0) {
        context.log.warn("waiting for the schema registry at {} to {}: {}", url, request.to,
                         reply ? reason_in(*reply) : "it does not answer");
      }
    }
    // The timeout grows, so that a slow registry succeeds in the end.
    sent.timeouts.read =
        std::max(options_.read_timeout, std::min(2 * sent.timeouts.read, kReadMax));
    Clock().sleep(pause, context.stop);
    pause = std::min(2 * pause, kPauseMax);
  }
  throw Stopped();
}

std::optional<Json> RegistryClient::call(const Request& request, const CallContext& context) {
  const std::optional<std::string> text = call_for_text(request, context);
  return text ? std::optional(parse_reply(*text)) : std::nullopt;
}

}  // namespace binwake::avro
