#include "app/cli/environment.h"

#include <filesystem>
#include <random>

#include "app/cli/terminal.h"
#include "config/settings.h"
#include "net/mysql/login.h"

namespace binwake::cli {

uint32_t random_replica_id() {
  std::random_device random;
  return std::uniform_int_distribution<uint32_t>(1U << 30, INT32_MAX)(random);
}

bool is_url(const std::string& text) {
  std::error_code error;
  return text.find("://") != std::string::npos ||
         (text.find('@') != std::string::npos && !std::filesystem::exists(text, error));
}

MySqlUrl resolve_url(const std::string& text, const std::string& option_file) {
  return mysql::resolve_url(text, option_file, config::read_text_file);
}

Endpoint with_password(const MySqlUrl& url, const std::stop_token& stop) {
  return mysql::with_password(url, ask_for_password, stop);
}

}  // namespace binwake::cli
