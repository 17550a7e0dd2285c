#include "net/http/request_filter.h"

#include <openssl/crypto.h>

#include <algorithm>

#include "base/binary_text.h"
#include "base/digest.h"
#include "base/pattern.h"
#include "base/text.h"

namespace binwake::http {
namespace {

// Compares in constant time, revealing neither the secret's length nor the first difference.
bool is_same_secret(std::string_view given, std::string_view secret) {
  const std::string a = sha256(given);
  const std::string b = sha256(secret);
  return CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace

bool RequestFilter::has_login(const Request& request) const {
  if (!access_.has_login()) {
    return true;
  }
  const std::string header = request.header("authorization");
  const size_t space = std::min(header.find(' '), header.size());
  const std::string scheme = to_lower(header.substr(0, space));
  std::string_view given = trim(std::string_view(header).substr(space));
  if (scheme == "bearer") {
    return !access_.token.empty() && is_same_secret(given, access_.token);
  }
  const std::string login = take_base64(given);
  return scheme == "basic" && std::ranges::count_if(access_.passwords, [&](const auto& user) {
                                return is_same_secret(login, user.first + ':' + user.second);
                              }) > 0;
}

std::optional<Response> RequestFilter::intercept(const Request& request, bool is_public,
                                                 bool is_loopback) const {
  // DNS rebinding: another site can make its name resolve to 127.0.0.1, and then has the same
  // origin.
  // Connect only: the advice says so.
  if (is_loopback && !access_.has_login() && !is_allowed_host(request.header("host"))) {
    return Response::of_error(
        403,
        "this server does not answer to that host name. Use localhost. With a worker's file, you "
        "can also set a login, or give the name as rest.advertised.host.name");
  }
  // Connect only: only serve has routes that a page would call.
  if (is_cross_origin(request, is_public)) {
    return Response::of_error(
        403,
        "a page of another origin may not ask. access.control.allow.origin lists those that may");
  }
  if (request.method == "OPTIONS" && is_listed_origin(request.header("origin"))) {
    return Response{204,
                    "",
                    {{"Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE"},
                     {"Access-Control-Allow-Headers", "Authorization, Content-Type"}}};
  }
  if (!request.is_authenticated && !is_public) {
    Response response = Response::of_error(
        401, "give a user and its password by basic authentication, or the bearer token");
    // The console has its own login form, so the browser must not show one.
    const bool is_basic = !access_.passwords.empty() && request.header("x-requested-with").empty();
    response.headers["WWW-Authenticate"] =
        is_basic ? R"(Basic realm="binwake", charset="UTF-8")" : R"(Bearer realm="binwake")";
    return response;
  }
  return std::nullopt;
}

void RequestFilter::add_headers(const Request& request, Response& response) const {
  response.headers.insert({
      {"Cache-Control", "no-store"},
      {"Content-Security-Policy",
       "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
      {"Referrer-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
  });
  if (const std::string origin = request.header("origin"); is_listed_origin(origin)) {
    response.headers.insert({{"Access-Control-Allow-Origin", origin}, {"Vary", "Origin"}});
  }
}

bool RequestFilter::is_listed_origin(const std::string& origin) const {
  return !origin.empty() && std::ranges::any_of(access_.origins, [&](const std::string& each) {
    return each == "*" || equal_ignoring_case(each, origin);
  });
}

bool RequestFilter::is_cross_origin(const Request& request, bool is_public) const {
  const std::string origin = request.header("origin");
  const std::string fetch_site = request.header("sec-fetch-site");
  // Behind a proxy, only the browser can tell.
  if (is_listed_origin(origin) || fetch_site == "same-origin") {
    return false;
  }
  if (!origin.empty()) {
    const std::string host = request.header("host");
    return !equal_ignoring_case(origin, "https://" + host) &&
           (request.is_tls || !equal_ignoring_case(origin, "http://" + host));
  }
  // A link to the console may stand anywhere, as in an alert.
  const bool is_link = is_public && request.header("sec-fetch-mode") == "navigate";
  return !fetch_site.empty() && fetch_site != "none" && !is_link;
}

bool RequestFilter::is_allowed_host(const std::string& authority) const {
  static const Pattern plain(R"((localhost|[\d.]+|\[[\da-f:.]+\])?(:\d+)?)");
  const std::string name = authority.substr(0, authority.rfind(':'));
  return plain.matches(authority) ||
         std::ranges::any_of(access_.host_names, [&](const std::string& each) {
           return equal_ignoring_case(each, name);
         });
}

}  // namespace binwake::http
