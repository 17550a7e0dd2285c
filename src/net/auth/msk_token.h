#pragma once

#include "net/auth/token.h"

namespace binwake::auth {

// MSK takes an IAM login as an OAUTHBEARER token too: a request to connect, signed in its URL.
// Throws as `fetch_token` does.
Token make_msk_token(const std::string& region, const std::stop_token& stop);

}  // namespace binwake::auth
