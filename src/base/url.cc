#include "base/url.h"

#include <curl/curl.h>

#include <memory>

#include "base/text.h"

namespace binwake {
namespace {

std::optional<std::string> url_part(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) {
    return std::nullopt;
  }
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

}  // namespace

std::optional<HttpUrl> HttpUrl::parse(const std::string& text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  if (text.find('\0') != std::string::npos ||
      curl_url_set(url.get(), CURLUPART_URL, text.c_str(),
                   CURLU_DISALLOW_USER | CURLU_PATH_AS_IS) != CURLUE_OK) {
    return std::nullopt;
  }
  const std::string scheme = url_part(url.get(), CURLUPART_SCHEME).value_or("");
  // An IPv6 zone chooses the server too, but is no part of `host`.
  if ((scheme != "http" && scheme != "https") || url_part(url.get(), CURLUPART_ZONEID)) {
    return std::nullopt;
  }
  const std::string host = to_lower(url_part(url.get(), CURLUPART_HOST).value_or(""));
  const std::string port = url_part(url.get(), CURLUPART_PORT, CURLU_DEFAULT_PORT).value_or("");
  const bool names_port = url_part(url.get(), CURLUPART_PORT).has_value();
  const std::optional<std::string> query = url_part(url.get(), CURLUPART_QUERY);
  return HttpUrl{.is_tls = scheme == "https",
                 .host = host,
                 .port = parse_number<uint16_t>(port).value_or(0),
                 .origin = scheme + "://" + host + (names_port ? ':' + port : ""),
                 .path = url_part(url.get(), CURLUPART_PATH).value_or("/"),
                 .query = query ? '?' + *query : ""};
}

std::string take_login(std::string& url) {
  constexpr std::string_view kSeparator = "://";
  const size_t scheme_end = url.find(kSeparator);
  const size_t at = url.rfind('@');
  if (at == std::string::npos || at < scheme_end) {
    return "";
  }
  const size_t start = scheme_end + kSeparator.size();
  std::string login = url.substr(start, at - start);
  if (login.find('/') < login.find(':')) {
    return "";  // the "@" is in the path
  }
  url.erase(start, login.size() + 1);
  return login;
}

}  // namespace binwake
