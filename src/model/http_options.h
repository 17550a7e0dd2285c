#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "base/clock.h"

namespace binwake::http {

constexpr size_t kBodyBytesMax = size_t{512} << 10;
constexpr size_t kHeadBytesMax = size_t{32} << 10;
// For each listener.
constexpr unsigned kConnectionsMax = 256;
constexpr Millis kIdleTimeout{30'000};
// For a whole request to arrive.
constexpr Millis kRequestTimeMax{10'000};

struct Listener {
  // Empty for every address.
  std::string host;
  uint16_t port = 0;
  bool is_tls = false;
  bool serves_admin = true;
  bool serves_rest = true;

  [[nodiscard]] std::string authority() const {
    const bool is_ipv6 = host.find(':') != std::string::npos;
    return (is_ipv6 ? '[' + host + ']' : host) + ':' + std::to_string(port);
  }
  [[nodiscard]] std::string url() const { return (is_tls ? "https://" : "http://") + authority(); }
};

// All in PEM.
struct Tls {
  // The key and its chain.
  std::string identity;
  std::string key_password;
  // If not empty, a client needs a certificate from one of these CAs.
  std::string client_authorities;
};

struct Access {
  // By user.
  std::map<std::string, std::string> passwords;
  std::string token;
  // Allows listening beyond loopback without a login.
  bool is_open = false;
  // The other origins that may send requests (CORS).
  std::vector<std::string> origins;
  // Host names that are accepted without a login, besides IP addresses and localhost.
  std::vector<std::string> host_names;

  [[nodiscard]] bool has_login() const { return !passwords.empty() || !token.empty(); }
};

struct Options {
  std::vector<Listener> listeners;
  Tls tls;
  Access access;
};

}  // namespace binwake::http
