#include "app/cli/terminal.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <iostream>

#include "base/error.h"
#include "base/log.h"
#include "base/text.h"

namespace binwake::cli {

void write_to_stdout(std::string_view text) {
  if (!text.empty() &&
      (std::fwrite(text.data(), text.size(), 1, stdout) != 1 || std::fflush(stdout) != 0)) {
    throw DeliveryError("cannot write to stdout: {}", system_message(errno));
  }
}

void print_field(std::string_view label, std::string_view value) {
  write_to_stdout(fmt::format("{:<14}{}\n", label, printable(value)));
}

void require_confirmation(std::string_view question, const std::stop_token& stop) {
  if (isatty(STDIN_FILENO) != 1) {
    throw UsageError(
        "nothing was written, since there is no terminal to ask on. Add --yes to go ahead, or "
        "--dry-run to only look");
  }
  constexpr int kSliceMillis = 100;
  std::cerr << printable(question) << " [y/N] ";
  std::string answer;
  for (char c = '\0'; c != '\n' && !stop.stop_requested();) {
    pollfd watched{STDIN_FILENO, POLLIN, 0};
    if (poll(&watched, 1, kSliceMillis) > 0) {
      c = read(STDIN_FILENO, &c, 1) == 1 ? c : '\n';
      answer += c;
    }
  }
  answer = to_lower(trim(answer));
  if (stop.stop_requested() || (answer != "y" && answer != "yes")) {
    throw Error("nothing was written");
  }
}

std::optional<std::string> ask_for_password(const std::string& account) {
  termios usual{};
  if (tcgetattr(STDIN_FILENO, &usual) != 0) {
    return std::nullopt;
  }
  // Ctrl-C ends the line instead of the process, so that the echo is always turned on again.
  termios silent = usual;
  silent.c_lflag &= ~static_cast<tcflag_t>(ECHO | ISIG);
  silent.c_cc[VEOL] = usual.c_cc[VINTR];
  tcsetattr(STDIN_FILENO, TCSANOW, &silent);
  std::cerr << printable(fmt::format("Password for {}: ", account));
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
