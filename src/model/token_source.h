#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <variant>

namespace binwake::auth {

// OAuth's grant for client credentials.
struct OAuthClient {
  std::string url;
  std::string id;
  std::string secret;
  // Such as the scope.
  std::map<std::string, std::string> form;
  std::string authorities;
  // Whether the id and the secret are escaped in their header, as RFC 6749 has it.
  bool escapes_login = false;
};

// Another program keeps the token in it fresh.
struct TokenFile {
  std::string path;
};

struct StaticToken {
  std::string value;
};

// Kafka's default for development: a JWT with no signature.
struct UnsecuredToken {
  std::map<std::string, std::string> claims;
  int64_t lifetime_seconds = 0;
};

struct MskIam {
  std::string region;
};

// Where the tokens for SASL's OAUTHBEARER come from.
struct TokenSource {
  std::variant<OAuthClient, TokenFile, StaticToken, UnsecuredToken, MskIam> issuer;
  std::map<std::string, std::string> extensions;
};

}  // namespace binwake::auth
