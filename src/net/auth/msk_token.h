#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "net/auth/token.h"

namespace binwake::auth {

struct AwsCredentials {
  std::string key_id;
  std::string secret;
  std::string session_token;
  std::optional<int64_t> expiry_epoch_seconds;
};

// From the environment's keys, a web identity or the container's endpoint, in the order of AWS's
// own tools. Throws as `fetch_token` does.
AwsCredentials find_aws_credentials(const std::string& region);

// MSK takes an IAM login as an OAUTHBEARER token too: a request to connect, signed in its URL.
// Throws as `fetch_token` does.
Token make_msk_token(const std::string& region);

}  // namespace binwake::auth
