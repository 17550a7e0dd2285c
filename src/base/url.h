#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace binwake {

// An http or https URL, as libcurl reads it. HttpClient uses the same parser, so a check of these
// parts holds for the server that gets the request.
struct HttpUrl {
  // Absent for a malformed URL, another scheme, or a URL with a login; see take_login.
  static std::optional<HttpUrl> parse(const std::string& text);

  bool is_tls = false;
  // In lower case. An IPv6 address has its brackets.
  std::string host;
  // The scheme's default if the URL names none.
  uint16_t port = 0;
  // `scheme://host[:port]`, which holds no secret and so is for messages.
  std::string origin;
  // Still percent-encoded, and at least "/".
  std::string path;
  // With its "?", or empty.
  std::string query;
};

// Removes `user[:password]@` from `url`, and returns it without the "@" and still percent-encoded.
// Empty if there is none. The last "@" counts, since people paste passwords with "@", "/" or "#"
// unescaped, and libcurl would refuse those or take a part for the host.
std::string take_login(std::string& url);

}  // namespace binwake
