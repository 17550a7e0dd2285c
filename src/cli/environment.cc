#include "cli/environment.h"

#include <termios.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "base/error.h"
#include "base/log.h"
#include "config/config_files.h"

namespace binwake::cli {
namespace {

std::optional<std::string> variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr || *value == '\0' ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace

std::filesystem::path default_state_folder() {
  if (const auto folder = variable("XDG_STATE_HOME")) {
    return std::filesystem::path(*folder) / "binwake";
  }
  if (const auto home = variable("HOME")) {
    return std::filesystem::path(*home) / ".local/state/binwake";
  }
  throw UsageError("HOME is not set, so there is no default place for the state. Give --state-dir");
}

std::string spill_folder() {
  return variable("TMPDIR").value_or(access("/var/tmp", W_OK) == 0 ? "/var/tmp" : "/tmp");
}

config::MySqlUrl resolve_url(const std::string& text, const std::string& option_file) {
  config::MySqlUrl url = config::MySqlUrl::parse(text);
  if (!option_file.empty()) {
    url.complete_from_option_file(config::read_text_file(option_file));
  }
  if (const auto password = variable("MYSQL_PWD"); password && !url.has_password) {
    url.endpoint.password = *password;
    url.has_password = true;
  }
  const std::string own_file = variable("HOME").value_or("") + "/.my.cnf";
  if (option_file.empty() && (!url.has_password || url.endpoint.user.empty()) &&
      access(own_file.c_str(), R_OK) == 0) {
    url.complete_from_option_file(config::read_text_file(own_file));
  }
  if (url.endpoint.user.empty()) {
    throw UsageError("the URL names no user. Its form is mysql://user:password@host:port/database");
  }
  return url;
}

std::optional<std::string> ask_for_password(const mysql::Endpoint& endpoint) {
  termios usual{};
  if (tcgetattr(STDIN_FILENO, &usual) != 0) {
    return std::nullopt;
  }
  // Ctrl-C ends the line instead of the process, so that the echo is always turned on again.
  termios silent = usual;
  silent.c_lflag &= ~static_cast<tcflag_t>(ECHO | ISIG);
  silent.c_cc[VEOL] = usual.c_cc[VINTR];
  tcsetattr(STDIN_FILENO, TCSANOW, &silent);
  std::cerr << printable(fmt::format("Password for {} at {}: ", endpoint.user, endpoint.address()));
  std::string password;
  char c = '\0';
  const auto interrupt = static_cast<char>(usual.c_cc[VINTR]);
  while (read(STDIN_FILENO, &c, 1) == 1 && c != '\n' && c != interrupt) {
    password += c;
  }
  tcsetattr(STDIN_FILENO, TCSANOW, &usual);
  std::cerr << '\n';
  if (c != '\n') {
    throw Error("no password was given");
  }
  return password;
}

}  // namespace binwake::cli
