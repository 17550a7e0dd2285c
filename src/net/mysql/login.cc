#include "net/mysql/login.h"

#include <unistd.h>

#include <filesystem>

#include "base/process.h"
#include "net/mysql/connection.h"

namespace binwake::mysql {
namespace {

// A password from the file is read again at each login, so that it can be rotated.
void complete_from_file(MySqlUrl& url, const std::string& path, const ReadFile& read_file) {
  const MySqlUrl given = url;
  url.complete_from_option_file(read_file(path));
  if (std::error_code error;
      given.has_password || !url.has_password || !std::filesystem::is_regular_file(path, error)) {
    return;
  }
  url.endpoint.read_login_again = [given, path, read_file](Endpoint& login) {
    MySqlUrl fresh = given;
    try {
      fresh.complete_from_option_file(read_file(path));
    } catch (const Error& error) {
      throw TransientError("{}", error.what());
    }
    login.password = fresh.endpoint.password;
  };
}

}  // namespace

MySqlUrl resolve_url(const std::string& text, const std::string& option_file,
                     const ReadFile& read_file) {
  MySqlUrl url = MySqlUrl::parse(text);
  if (!option_file.empty()) {
    complete_from_file(url, option_file, read_file);
  }
  if (!url.has_password) {
    url.endpoint.password = environment_variable("MYSQL_PWD");
    url.has_password = !url.endpoint.password.empty();
  }
  const std::string own_file = environment_variable("HOME") + "/.my.cnf";
  if (option_file.empty() && (!url.has_password || url.endpoint.user.empty()) &&
      access(own_file.c_str(), R_OK) == 0) {
    complete_from_file(url, own_file, read_file);
  }
  if (url.endpoint.user.empty()) {
    throw UsageError("the URL names no user. Its form is mysql://user:password@host:port/database");
  }
  return url;
}

Endpoint with_password(const MySqlUrl& url, const AskForPassword& ask,
                       const std::stop_token& stop) {
  Endpoint endpoint = url.endpoint;
  if (!url.has_password) {
    try {
      const Connection trial(url.endpoint, url.endpoint.connect_timeout, stop);
    } catch (const Refusal& refusal) {
      if (refusal.is_denial()) {
        endpoint.password = ask(endpoint.user + " at " + endpoint.address()).value_or("");
      }
    }
  }
  return endpoint;
}

}  // namespace binwake::mysql
