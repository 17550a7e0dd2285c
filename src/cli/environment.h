#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "config/mysql_url.h"

namespace binwake::cli {

// What the commands take from the user's environment.

std::filesystem::path default_state_folder();
// /tmp is often in memory, which is what a spill is there to spare.
std::string spill_folder();

// Completes the URL from `option_file` (or else ~/.my.cnf) and MYSQL_PWD.
config::MySqlUrl resolve_url(const std::string& text, const std::string& option_file);
// Absent if there is no terminal to ask on.
std::optional<std::string> ask_for_password(const mysql::Endpoint& endpoint);

}  // namespace binwake::cli
