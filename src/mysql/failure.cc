#include "mysql/failure.h"

#include <errmsg.h>

#include <algorithm>
#include <array>

namespace binwake::mysql {
namespace {

constexpr unsigned kInsecureTransport = 3159;
constexpr unsigned kPluginNotLoaded = 1524;

// The server or the account is full, or the server is going down or offline, or it dropped or
// killed the session.
constexpr auto kPassingCodes = std::to_array<unsigned>({
    1040,
    1043,
    1053,
    1135,
    1152,
    1158,
    1159,
    1160,
    1161,
    1184,
    1203,
    1226,
    1317,
    1927,
    3032,
    3168,
    3169,
    4031,
});

bool is_client_error(unsigned code) {
  // Newer libraries give these for a failed read or write, and for a packet that does not unpack.
  constexpr unsigned kFirstOfNetwork = 5013;
  constexpr unsigned kLastOfNetwork = 5015;
  return (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) ||
         (code >= kFirstOfNetwork && code <= kLastOfNetwork) || code == 0;
}

[[noreturn]] void throw_login_failure(const Endpoint& endpoint, unsigned code,
                                      std::string_view message) {
  const std::string address = endpoint.address();
  if (code == Refusal::kLoginDenied) {
    throw Refusal(code, fmt::format("MySQL at {} refused the login of user {}: {}. Check the user "
                                    "name and the password, and the hosts and TLS that the "
                                    "account allows",
                                    address, endpoint.user, message));
  }
  if (code == kPluginNotLoaded) {
    // The server gives an unknown user a plugin at random, to hide which accounts exist.
    throw Refusal(code, fmt::format("MySQL at {} refused the login of user {}: {}. Check the user "
                                    "name. If it is right, give the account another plugin, with "
                                    "ALTER USER ... IDENTIFIED WITH caching_sha2_password",
                                    address, endpoint.user, message));
  }
  if (code == kInsecureTransport) {
    throw Refusal(code, fmt::format("MySQL at {} takes only TLS connections: {} Set "
                                    "database.ssl.mode (ssl-mode in a URL) to required",
                                    address, message));
  }
  if (code == CR_CONNECTION_ERROR || code == CR_CONN_HOST_ERROR) {
    // The library's text has only an errno, and a stale one.
    message = "the connection was refused, or timed out";
  }
  if (code == CR_SSL_CONNECTION_ERROR) {
    throw TransientError(
        "TLS with MySQL at {} failed: {}. Check database.ssl.mode and database.ssl.truststore "
        "(ssl-mode and ssl-ca in a URL) against the server's certificate",
        address, message);
  }
  if (is_client_error(code) || std::ranges::count(kPassingCodes, code) > 0) {
    throw TransientError(
        "cannot connect to MySQL at {}: {}. Check the host and the port, and that the server is up",
        address, message);
  }
  throw Refusal(code, fmt::format("MySQL at {} refused the connection: {} (error {})", address,
                                  message, code));
}

}  // namespace

bool Refusal::is_denial() const {
  return code_ == kDatabaseDenied || code_ == kLoginDenied || code_ == kTableDenied ||
         code_ == kColumnDenied || code_ == kPrivilegeDenied;
}

bool Refusal::is_missing_table() const {
  return code_ == kNoSuchTable || code_ == kNoSuchDatabase;
}

void throw_failure(const Endpoint& endpoint, unsigned code, std::string_view message,
                   bool is_login) {
  if (is_login) {
    throw_login_failure(endpoint, code, message);
  }
  if (is_client_error(code) || std::ranges::count(kPassingCodes, code) > 0) {
    throw TransientError("lost the connection to MySQL at {}: {}", endpoint.address(), message);
  }
  throw Refusal(code,
                fmt::format("MySQL at {} says: {} (error {})", endpoint.address(), message, code));
}

}  // namespace binwake::mysql
