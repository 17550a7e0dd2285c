#pragma once

#include <cstdint>
#include <string>

#include "model/token_source.h"

namespace binwake::auth {

struct Token {
  std::string value;
  int64_t expiry_epoch_millis = 0;
};

// Throws TransientError while the issuer is unavailable, and Error for a refusal. Thread-safe.
Token fetch_token(const TokenSource& source);

}  // namespace binwake::auth
