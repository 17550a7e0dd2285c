#pragma once

#include <stop_token>
#include <string>

#include "base/log.h"
#include "model/mysql_url.h"

namespace binwake::cli {

// What the commands take from the user's environment.

// Completes the URL from `option_file` (or else ~/.my.cnf) and MYSQL_PWD.
MySqlUrl resolve_url(const std::string& text, const std::string& option_file);
// Asks on the terminal if the URL has no password and the server wants one.
Endpoint with_password(const MySqlUrl& url, Log& log, const std::stop_token& stop);

}  // namespace binwake::cli
