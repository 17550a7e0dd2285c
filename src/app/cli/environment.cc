#include "app/cli/environment.h"

#include "app/cli/terminal.h"
#include "config/settings.h"
#include "net/mysql/login.h"

namespace binwake::cli {

MySqlUrl resolve_url(const std::string& text, const std::string& option_file) {
  return mysql::resolve_url(text, option_file, config::read_text_file);
}

Endpoint with_password(const MySqlUrl& url, Log& log, const std::stop_token& stop) {
  return mysql::with_password(url, ask_for_password, stop, &log);
}

}  // namespace binwake::cli
