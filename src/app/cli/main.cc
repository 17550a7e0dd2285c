#include <fcntl.h>
#include <unistd.h>
#ifdef BINWAKE_MIMALLOC
#include <mimalloc.h>
#endif

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <span>
#include <thread>

#include "app/cli/command_line.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "config/redaction.h"

namespace binwake::cli {
namespace {

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

// Under the 30 s that Kubernetes allows by default.
constexpr Millis kStopTimeMax{20'000};
// Wakes the watcher thread when the command has finished. Ignored by default, so safe to reuse.
constexpr int kWakeSignal = SIGURG;

sigset_t watched_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, kWakeSignal);
  return signals;
}

// Turns SIGTERM and SIGINT into a stop request. A second signal, or a stop that takes too long,
// ends the process with status 1. Create it before any other thread.
class StopSignal {
 public:
  explicit StopSignal(Log& log);

  [[nodiscard]] std::stop_token token() const { return stop_.get_token(); }

 private:
  void watch(const std::stop_token& finished);

  Log& log_;
  std::stop_source stop_;
  std::jthread watcher_;
};

StopSignal::StopSignal(Log& log) : log_(log) {
  const sigset_t signals = watched_signals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  watcher_ = std::jthread([this](const std::stop_token& finished) { watch(finished); });
}

void StopSignal::watch(const std::stop_token& finished) {
  // timeout(1) and some shells send one signal twice.
  constexpr Millis kDuplicateWindow{500};
  const std::stop_callback wake(finished,
                                [self = pthread_self()] { pthread_kill(self, kWakeSignal); });
  const sigset_t signals = watched_signals();
  std::optional<Instant> asked;
  while (!finished.stop_requested()) {
    const timespec slice{.tv_sec = 1};
    const int signal = sigtimedwait(&signals, nullptr, &slice);
    const bool is_request = signal == SIGTERM || signal == SIGINT;
    const Instant now = std::chrono::steady_clock::now();
    if (is_request && !asked) {
      asked = now;
      stop_.request_stop();
    } else if (asked && now - *asked >= (is_request ? kDuplicateWindow : kStopTimeMax)) {
      log_.warn(
          "stopped before every record was acknowledged. The checkpoint is before those records, "
          "so the next run sends them again");
      std::_Exit(1);
    }
  }
}

// Keeps a socket from taking the number of a closed stdout. Writes to the placeholder fail.
void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) {
      open("/dev/null", O_RDONLY);
    }
  }
}

// Logins and Kafka clients use short-lived threads, whose memory mimalloc would otherwise keep.
void release_memory_of_ended_threads() {
#if defined(BINWAKE_MIMALLOC) && MI_MALLOC_VERSION < 210
  mi_option_enable(mi_option_abandoned_page_decommit);
#elif defined(BINWAKE_MIMALLOC) && MI_MALLOC_VERSION < 300
  mi_option_enable(mi_option_abandoned_page_purge);
#endif
}

// Copies the arguments, and redacts the originals, which `ps` shows.
std::vector<std::string> take_arguments(std::span<char*> given) {
  std::vector<std::string> arguments(given.begin(), given.end());
  for (size_t i = 0; i < given.size(); ++i) {
    std::string shown = config::without_secrets(arguments[i]);
    shown.resize(arguments[i].size(), '\0');
    std::ranges::copy(shown, given[i]);
  }
  return arguments;
}

// An error may quote an argument, or the value in `--option=value`.
std::string message_without_secrets(const std::exception& error, FrontEnd front_end,
                                    const std::vector<std::string>& arguments) {
  std::string message = message_of(error).in(front_end).text();
  for (const std::string_view argument : arguments) {
    const size_t value_start = argument.starts_with("--") ? argument.find('=') + 1 : 0;
    message = config::without_secrets_of(std::move(message), argument.substr(value_start));
  }
  return message;
}

int report(const std::string& message, int status, Log& log) {
  if (log.is_json()) {
    log.set_level(Log::Level::kError);
    log.error("{}", message);
    return status;
  }
  std::string_view lead = "binwake: ";
  std::string text;
  for (const std::string& line : split(message, '\n')) {
    text += fmt::format("{}{}\n", std::exchange(lead, "  - "), printable(line));
  }
  std::cerr << (isatty(STDERR_FILENO) == 1 ? "\r\x1b[K" : "") << text;
  return status;
}

int run(const std::vector<std::string>& arguments) {
  Log log;
  try {
    const Command command = parse_command_line(arguments);
    const StopSignal signal(log);
    command(log, signal.token());
    return 0;
  } catch (const Stopped&) {
    return 0;
  } catch (const UsageError& error) {
    return report(message_without_secrets(error, log.front_end(), arguments), kWrongUsage, log);
  } catch (const std::exception& error) {
    return report(message_without_secrets(error, log.front_end(), arguments), kFailure, log);
  }
}

}  // namespace
}  // namespace binwake::cli

int main(int count, char** values) {
  using namespace binwake::cli;
  reserve_standard_descriptors();
  release_memory_of_ended_threads();
  // With these signals ignored, the write that caused them fails with an error.
  (void)std::signal(SIGPIPE, SIG_IGN);
  (void)std::signal(SIGXFSZ, SIG_IGN);
  // Skip the destructors of globals: an interrupted login may still be running on its thread.
  std::_Exit(run(take_arguments(std::span(values, static_cast<size_t>(count)).subspan(1))));
}
