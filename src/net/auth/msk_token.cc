#include "net/auth/msk_token.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>
#include <nlohmann/json.hpp>
#include <optional>

#include "base/binary_text.h"
#include "base/clock.h"
#include "base/digest.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "base/url.h"
#include "net/http/client.h"

namespace binwake::auth {
namespace {

struct AwsCredentials {
  std::string key_id;
  std::string secret;
  std::string session_token;
  std::optional<int64_t> expiry_epoch_seconds;
};

std::string first_set(std::initializer_list<const char*> names, const std::string& fallback) {
  for (const char* name : names) {
    if (std::string value = environment_variable(name); !value.empty()) {
      return value;
    }
  }
  return fallback;
}

AwsCredentials read_reply(std::string_view service, const char* token_name,
                          const std::function<std::string(const char*)>& field) {
  AwsCredentials found{field("AccessKeyId"), field("SecretAccessKey"), field(token_name)};
  if (found.key_id.empty() || found.secret.empty()) {
    throw Error("{} gave no credentials. Check its address", service);
  }
  std::tm time{};
  if (strptime(field("Expiration").c_str(), "%Y-%m-%dT%H:%M:%S", &time) != nullptr) {
    found.expiry_epoch_seconds = timegm(&time);
  }
  return found;
}

AwsCredentials assume_role(const std::string& token_file, const std::string& region,
                           const std::stop_token& stop) {
  const std::string url = first_set({"AWS_ENDPOINT_URL_STS", "AWS_ENDPOINT_URL"},
                                    fmt::format("https://sts.{}.amazonaws.com{}", region,
                                                region.starts_with("cn-") ? ".cn" : ""));
  const http::Fields form = {{"Action", "AssumeRoleWithWebIdentity"},
                             {"Version", "2011-06-15"},
                             {"RoleArn", environment_variable("AWS_ROLE_ARN")},
                             {"RoleSessionName", first_set({"AWS_ROLE_SESSION_NAME"}, "binwake")},
                             {"WebIdentityToken", read_token_file(token_file)}};
  const std::string reply = http::fetch({"AWS STS"}, http::form_post(url, form), stop);
  return read_reply("AWS STS", "SessionToken", [&](const char* name) {
    const auto found = Pattern(fmt::format(R"((?s).*?<{0}>([^<]*)</{0}>.*)", name)).groups(reply);
    return found ? std::string(trim(found->at(0))) : "";
  });
}

AwsCredentials ask_container(const std::string& url, const std::stop_token& stop) {
  // As in AWS's tools, the authorization token is sent over plain HTTP only to these hosts.
  static const Pattern own_host(
      R"(localhost|127(\.\d{1,3}){3}|\[::1\]|169\.254\.170\.23?|\[fd00:ec2::23\])");
  const std::optional<HttpUrl> parts = HttpUrl::parse(url);
  if (!parts || (!parts->is_tls && !own_host.matches(parts->host))) {
    throw Error("AWS_CONTAINER_CREDENTIALS_FULL_URI has to be https, or the container's own host");
  }
  const http::HttpOptions options{"the container's credentials endpoint"};
  http::HttpRequest request{.url = url};
  const std::string token_file = environment_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE");
  const std::string token = token_file.empty()
                                ? environment_variable("AWS_CONTAINER_AUTHORIZATION_TOKEN")
                                : read_token_file(token_file);
  if (!token.empty()) {
    request.headers["Authorization"] = token;
  }
  const auto reply = nlohmann::json::parse(http::fetch(options, request, stop), nullptr, false);
  return read_reply(options.service, "Token", [&](const char* name) {
    return reply.contains(name) && reply.at(name).is_string() ? reply.at(name).get<std::string>()
                                                              : "";
  });
}

constexpr const char* kAlgorithm = "AWS4-HMAC-SHA256";
constexpr int64_t kLifetimeSeconds = 900;

std::string hex(std::string_view bytes) {
  Buffer text;
  append_hex(text, bytes);
  return to_lower(text.view());
}

// From the environment's keys, a web identity or the container's endpoint, in the order of AWS's
// own tools.
AwsCredentials find_aws_credentials(const std::string& region, const std::stop_token& stop) {
  AwsCredentials own{environment_variable("AWS_ACCESS_KEY_ID"),
                     environment_variable("AWS_SECRET_ACCESS_KEY"),
                     environment_variable("AWS_SESSION_TOKEN")};
  if (!own.key_id.empty() && !own.secret.empty()) {
    return own;
  }
  if (const auto file = environment_variable("AWS_WEB_IDENTITY_TOKEN_FILE"); !file.empty()) {
    return assume_role(file, region, stop);
  }
  if (const auto path = environment_variable("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI");
      !path.empty()) {
    return ask_container("http://169.254.170.2" + path, stop);
  }
  if (const auto url = environment_variable("AWS_CONTAINER_CREDENTIALS_FULL_URI"); !url.empty()) {
    return ask_container(url, stop);
  }
  throw Error(
      "there are no AWS credentials. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or "
      "AWS_WEB_IDENTITY_TOKEN_FILE and AWS_ROLE_ARN, or run in a container that has a role");
}

}  // namespace

Token make_msk_token(const std::string& region, const std::stop_token& stop) {
  const AwsCredentials credentials = find_aws_credentials(region, stop);
  const int64_t now = Clock().epoch_nanos() / 1'000'000'000;
  const std::string time = fmt::format("{:%Y%m%dT%H%M%SZ}", fmt::gmtime(now));
  const std::vector<std::string> scope = {time.substr(0, time.find('T')), region, "kafka-cluster",
                                          "aws4_request"};
  const std::string host = fmt::format("kafka.{}.amazonaws.com", region);
  http::Fields query = {
      {"Action", "kafka-cluster:Connect"},
      {"X-Amz-Algorithm", kAlgorithm},
      {"X-Amz-Credential", credentials.key_id + '/' + join(scope, "/")},
      {"X-Amz-Date", time},
      {"X-Amz-Expires", std::to_string(kLifetimeSeconds)},
      {"X-Amz-SignedHeaders", "host"},
  };
  if (!credentials.session_token.empty()) {
    query["X-Amz-Security-Token"] = credentials.session_token;
  }

  const std::string request = fmt::format("GET\n/\n{}\nhost:{}\n\nhost\n{}",
                                          http::query_string(query), host, hex(sha256("")));
  std::string key = "AWS4" + credentials.secret;
  for (const std::string& part : scope) {
    key = hmac_sha256(key, part);
  }
  query["X-Amz-Signature"] =
      hex(hmac_sha256(key, fmt::format("{}\n{}\n{}\n{}", kAlgorithm, time, join(scope, "/"),
                                       hex(sha256(request)))));
  query["User-Agent"] = "binwake";

  const int64_t expiry =
      std::min(now + kLifetimeSeconds, credentials.expiry_epoch_seconds.value_or(INT64_MAX));
  return {http::base64_url(fmt::format("https://{}/?{}", host, http::query_string(query))),
          expiry * 1000};
}

}  // namespace binwake::auth
