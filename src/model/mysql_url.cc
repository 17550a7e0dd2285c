#include "model/mysql_url.h"

#include <algorithm>
#include <array>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/text.h"

namespace binwake {
namespace {

constexpr size_t kNone = std::string_view::npos;

[[noreturn]] void refuse(std::string_view problem) {
  throw UsageError("the URL {}. Its form is mysql://user:password@host:port/database", problem);
}

// Cuts `text` at the first `separator`, and returns what followed it.
std::optional<std::string_view> cut(std::string_view& text, char separator, size_t from = 0) {
  const size_t index = text.find(separator, from);
  if (index == kNone) {
    return std::nullopt;
  }
  return std::exchange(text, text.substr(0, index)).substr(index + 1);
}

void read_parameter(std::string_view name, Endpoint& endpoint) {
  // In the order of SslMode.
  constexpr auto kModes = std::to_array<std::string_view>(
      {"disabled", "preferred", "required", "verify_ca", "verify_identity"});
  const std::string value = percent_decoded(cut(name, '=').value_or(""));
  if (name == "ssl-mode") {
    const auto* mode = std::ranges::find(kModes, to_lower(value));
    if (mode == kModes.end()) {
      throw UsageError("ssl-mode is disabled, preferred, required, verify_ca or verify_identity");
    }
    endpoint.ssl_mode = static_cast<SslMode>(mode - kModes.begin());
  } else if (name == "ssl-ca") {
    endpoint.ssl_authorities = value;
  } else if (name == "ssl-cert") {
    endpoint.ssl_certificate = value;
  } else if (name == "ssl-key") {
    endpoint.ssl_key = value;
  } else {
    throw UsageError("the URL's parameters can be ssl-mode, ssl-ca, ssl-cert and ssl-key");
  }
}

Address read_address(std::string_view text) {
  Address address{.port = Endpoint().port};
  const bool is_ipv6 = text.starts_with('[') && text.find(']') != kNone;
  if (const auto port = cut(text, ':', is_ipv6 ? text.find(']') : 0)) {
    address.port = parse_number<uint16_t>(*port).value_or(0);
    if (address.port == 0) {
      refuse("has a port that is not a number from 1 to 65535");
    }
  }
  address.host = is_ipv6 ? text.substr(1, text.size() - 2) : text;
  if (address.host.empty()) {
    refuse("names no host");
  }
  return address;
}

std::string option_value(std::string_view text) {
  const char mark = text.empty() ? '\0' : text[0];
  const size_t close = text.rfind(mark);
  const bool is_quoted = (mark == '"' || mark == '\'') && close > 0;
  const std::string_view body =
      is_quoted ? text.substr(1, close - 1) : trim(text.substr(0, text.find('#')));
  constexpr std::string_view kEscapes = "btnrs\\\"'";
  constexpr std::string_view kMeanings = "\b\t\n\r \\\"'";
  std::string value;
  for (size_t i = 0; i < body.size(); ++i) {
    const size_t escape =
        body[i] == '\\' && i + 1 < body.size() ? kEscapes.find(body[i + 1]) : kNone;
    value += escape == kNone ? body[i] : kMeanings[escape];
    i += escape == kNone ? 0 : 1;
  }
  return value;
}

}  // namespace

MySqlUrl MySqlUrl::parse(std::string_view text) {
  constexpr std::string_view kScheme = "mysql://";
  if (!equal_ignoring_case(text.substr(0, kScheme.size()), kScheme)) {
    refuse("has to start with mysql://");
  }
  text.remove_prefix(kScheme.size());
  MySqlUrl url;
  // Split at the last @, so that a password may contain @, / and ? unescaped.
  if (const size_t at = text.rfind('@'); at != kNone) {
    std::string_view user = text.substr(0, at);
    const auto password = cut(user, ':');
    url.has_password = password.has_value();
    url.endpoint.password = percent_decoded(password.value_or(""));
    url.endpoint.user = percent_decoded(user);
    text.remove_prefix(at + 1);
  }
  const std::string_view parameters = cut(text, '?').value_or("");
  url.database = percent_decoded(cut(text, '/').value_or(""));
  for (std::optional rest = text; rest;) {
    std::string_view address = *rest;
    rest = cut(address, ',');
    url.addresses.push_back(read_address(address));
  }
  url.endpoint.host = url.addresses[0].host;
  url.endpoint.port = url.addresses[0].port;
  for (const std::string& parameter : split(parameters, '&')) {
    read_parameter(parameter, url.endpoint);
  }
  // As in the mysql client, ssl-ca without ssl-mode implies verify_ca.
  if (!url.endpoint.ssl_authorities.empty() && parameters.find("ssl-mode=") == kNone) {
    url.endpoint.ssl_mode = SslMode::kVerifyCa;
  }
  return url;
}

void MySqlUrl::complete_from_option_file(std::string_view text) {
  std::optional<std::string> user;
  std::optional<std::string> password;
  bool in_client_group = false;
  for (const std::string& line : split(text, '\n')) {
    std::string_view name = line;
    if (line.starts_with('[')) {
      in_client_group = to_lower(line).starts_with("[client]");
    } else if (const auto value = cut(name, '='); value && in_client_group) {
      if (trim(name) == "user") {
        user = option_value(trim(*value));
      } else if (trim(name) == "password") {
        password = option_value(trim(*value));
      }
    }
  }
  if (endpoint.user.empty()) {
    endpoint.user = user.value_or("");
  }
  // Never send the password of a different user.
  if (!has_password && password && user.value_or(endpoint.user) == endpoint.user) {
    endpoint.password = *password;
    has_password = true;
  }
}

}  // namespace binwake
