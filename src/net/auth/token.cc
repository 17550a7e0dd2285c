#include "net/auth/token.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/binary_text.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "net/auth/msk_token.h"
#include "net/http/client.h"

namespace binwake::auth {
namespace {

using Json = nlohmann::json;

// For a token that states no expiry.
constexpr int64_t kDefaultLifetimeSeconds = 300;

int64_t now_epoch_seconds() {
  return Clock().epoch_nanos() / 1'000'000'000;
}

std::optional<int64_t> seconds_in(const Json& object, const char* name) {
  constexpr double kSecondsMax = 1e11;
  if (!object.is_object() || !object.contains(name) || !object.at(name).is_number()) {
    return std::nullopt;
  }
  return static_cast<int64_t>(std::clamp(object.at(name).get<double>(), 0.0, kSecondsMax));
}

std::optional<int64_t> expiry_of_jwt(const std::string& token) {
  const std::vector<std::string> parts = split(token, '.');
  if (parts.size() < 2) {
    return std::nullopt;
  }
  std::string claims = parts[1];
  std::ranges::replace(claims, '-', '+');
  std::ranges::replace(claims, '_', '/');
  claims.append((4 - (claims.size() % 4)) % 4, '=');
  std::string_view text = claims;
  return seconds_in(Json::parse(take_base64(text), nullptr, false), "exp");
}

Token token_lasting(std::string value, std::optional<int64_t> seconds = std::nullopt) {
  const int64_t now = now_epoch_seconds();
  const int64_t expiry =
      expiry_of_jwt(value).value_or(now + seconds.value_or(kDefaultLifetimeSeconds));
  if (expiry <= now) {
    throw Error("the token ran out {} s ago. Check this machine's clock, and what renews the token",
                now - expiry);
  }
  return {std::move(value), expiry * 1000};
}

Token request_token(const OAuthClient& client, const std::stop_token& stop) {
  http::Fields form = client.form;
  form["grant_type"] = "client_credentials";
  http::HttpRequest request = http::form_post(client.url, form);
  request.headers["Accept"] = "application/json";
  request.headers["Authorization"] = http::basic_authorization(
      client.escapes_login ? percent_encoded(client.id) + ':' + percent_encoded(client.secret)
                           : client.id + ':' + client.secret);
  const Json reply = Json::parse(
      http::fetch({"the token endpoint", client.authorities}, request, stop), nullptr, false);
  if (!reply.is_object() || !reply.contains("access_token") ||
      !reply.at("access_token").is_string()) {
    throw Error("the token endpoint gave no access_token. Check its URL");
  }
  return token_lasting(reply.at("access_token"), seconds_in(reply, "expires_in"));
}

Token unsecured_token(const UnsecuredToken& token) {
  Json body = token.claims;
  body["iat"] = now_epoch_seconds();
  body["exp"] = now_epoch_seconds() + token.lifetime_seconds;
  return token_lasting(
      fmt::format("{}.{}.", http::base64_url(R"({"alg":"none"})"), http::base64_url(body.dump())));
}

}  // namespace

std::string read_token_file(const std::string& path) {
  constexpr size_t kBytesMax = size_t{1} << 20;
  return std::string(trim(without_byte_order_mark(read_small_file(path, kBytesMax))));
}

Token fetch_token(const TokenSource& source, const std::stop_token& stop) {
  if (const auto* client = std::get_if<OAuthClient>(&source.issuer)) {
    return request_token(*client, stop);
  }
  if (const auto* iam = std::get_if<MskIam>(&source.issuer)) {
    return make_msk_token(iam->region, stop);
  }
  if (const auto* file = std::get_if<TokenFile>(&source.issuer)) {
    return token_lasting(read_token_file(file->path));
  }
  if (const auto* token = std::get_if<UnsecuredToken>(&source.issuer)) {
    return unsecured_token(*token);
  }
  return token_lasting(std::get<StaticToken>(source.issuer).value);
}

}  // namespace binwake::auth
