#pragma once

#include <cstdint>
#include <stop_token>
#include <string>

#include "model/token_source.h"

namespace binwake::auth {

struct Token {
  std::string value;
  int64_t expiry_epoch_millis = 0;
};

// Throws TransientError while the issuer is unavailable, Error for a refusal, and Stopped as soon
// as `stop` is requested. Thread-safe.
Token fetch_token(const TokenSource& source, const std::stop_token& stop);

// The trimmed content of a file that another program keeps fresh.
std::string read_token_file(const std::string& path);

}  // namespace binwake::auth
