#include "app/cli/environment.h"

#include <unistd.h>

#include <random>

#include "app/cli/terminal.h"
#include "base/error.h"
#include "base/log.h"
#include "base/process.h"
#include "config/config_files.h"
#include "net/mysql/connection.h"

namespace binwake::cli {
namespace {

std::optional<std::string> variable(const char* name) {
  const std::string value = environment_variable(name);
  return value.empty() ? std::nullopt : std::optional(value);
}

// A password from the file is read again at each login, so that it can be rotated.
void complete_from_file(MySqlUrl& url, const std::string& path) {
  const MySqlUrl given = url;
  url.complete_from_option_file(config::read_text_file(path));
  if (std::error_code error;
      given.has_password || !url.has_password || !std::filesystem::is_regular_file(path, error)) {
    return;
  }
  url.endpoint.read_login_again = [given, path](Endpoint& login) {
    MySqlUrl fresh = given;
    try {
      fresh.complete_from_option_file(config::read_text_file(path));
    } catch (const Error& error) {
      throw TransientError("{}", error.what());
    }
    login.password = fresh.endpoint.password;
  };
}

}  // namespace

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
  MySqlUrl url = MySqlUrl::parse(text);
  if (!option_file.empty()) {
    complete_from_file(url, option_file);
  }
  if (const auto password = variable("MYSQL_PWD"); password && !url.has_password) {
    url.endpoint.password = *password;
    url.has_password = true;
  }
  const std::string own_file = variable("HOME").value_or("") + "/.my.cnf";
  if (option_file.empty() && (!url.has_password || url.endpoint.user.empty()) &&
      access(own_file.c_str(), R_OK) == 0) {
    complete_from_file(url, own_file);
  }
  if (url.endpoint.user.empty()) {
    throw UsageError("the URL names no user. Its form is mysql://user:password@host:port/database");
  }
  return url;
}

Endpoint with_password(const MySqlUrl& url, const std::stop_token& stop) {
  Endpoint endpoint = url.endpoint;
  if (!url.has_password) {
    try {
      const mysql::Connection trial(url.endpoint, url.endpoint.connect_timeout, stop);
    } catch (const mysql::Refusal& refusal) {
      const auto typed = refusal.is_denial() ? ask_for_password(url.endpoint) : std::nullopt;
      endpoint.password = typed.value_or("");
    }
  }
  return endpoint;
}

}  // namespace binwake::cli
