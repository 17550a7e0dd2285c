#pragma once

#include <functional>
#include <optional>
#include <stop_token>
#include <string>

#include "base/log.h"
#include "model/mysql_url.h"

namespace binwake::mysql {

using ReadFile = std::function<std::string(const std::string& path)>;
using AskForPassword = std::function<std::optional<std::string>(const std::string& account)>;

// Completes the URL from `option_file` and, if it `may_borrow`, from MYSQL_PWD and ~/.my.cnf.
void complete_login(MySqlUrl& url, const std::string& option_file, const ReadFile& read_file,
                    bool may_borrow = true);
// Parses the URL, and completes it.
MySqlUrl resolve_url(const std::string& text, const std::string& option_file,
                     const ReadFile& read_file);
// Asks if the URL has no password and the server wants one. `log` is as for a Connection.
Endpoint with_password(const MySqlUrl& url, const AskForPassword& ask, const std::stop_token& stop,
                       Log* log = nullptr);

}  // namespace binwake::mysql
