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
      throw TransientError("{}", error.message());
    }
    login.password = fresh.endpoint.password;
  };
}

}  // namespace

void complete_login(MySqlUrl& url, const std::string& option_file, const ReadFile& read_file,
                    bool may_borrow) {
  if (!option_file.empty()) {
    complete_from_file(url, option_file, read_file);
  }
  if (may_borrow && !url.has_password) {
    url.endpoint.password = environment_variable("MYSQL_PWD");
    url.has_password = !url.endpoint.password.empty();
  }
  const std::string own_file = environment_variable("HOME") + "/.my.cnf";
  if (may_borrow && option_file.empty() && (!url.has_password || url.endpoint.user.empty()) &&
      access(own_file.c_str(), R_OK) == 0) {
    complete_from_file(url, own_file, read_file);
  }
  if (url.endpoint.user.empty()) {
    throw UsageError("the URL names no user. Its form is mysql://user:password@host:port/database");
  }
}

MySqlUrl resolve_url(const std::string& text, const std::string& option_file,
                     const ReadFile& read_file) {
  MySqlUrl url = MySqlUrl::parse(text);
  complete_login(url, option_file, read_file);
  return url;
}

Endpoint with_password(const MySqlUrl& url, const AskForPassword& ask, const std::stop_token& stop,
                       Log* log) {
  Endpoint endpoint = url.endpoint;
  if (!url.has_password) {
    try {
      const Connection trial(url.endpoint, url.endpoint.connect_timeout, stop, log);
    } catch (const Refusal& refusal) {
      if (refusal.is_denial()) {
        endpoint.password = ask(endpoint.user + " at " + endpoint.address()).value_or("");
      }
    } catch (const TransientError&) {
      // Another of the servers may be up.
      if (url.addresses.size() < 2) {
        throw;
      }
      MySqlUrl rest = url;
      rest.addresses.erase(rest.addresses.begin());
      rest.endpoint.host = rest.addresses[0].host;
      rest.endpoint.port = rest.addresses[0].port;
      endpoint.password = with_password(rest, ask, stop, log).password;
    }
  }
  return endpoint;
}

}  // namespace binwake::mysql
