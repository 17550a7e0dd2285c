#pragma once

#include <fmt/core.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "base/user_message.h"

namespace binwake {

// `text` on one line, with control characters spelled out, so that a name cannot forge a log line.
std::string printable(std::string_view text);

// Logger that writes to stderr. Thread-safe.
class Log {
 public:
  enum class Level : uint8_t { kDebug, kInfo, kWarn, kError, kOff };

  Log();
  // A logger that shares `parent`'s output, and names the connector in each line.
  Log(const Log& parent, std::string connector);

  // From here on, each line is a JSON object.
  void use_json();
  [[nodiscard]] bool is_json() const;
  // Lines below this level are dropped.
  void set_level(Level level) { level_ = level; }
  // Whose words name a setting. A logger starts with its parent's.
  void set_front_end(FrontEnd front_end) { front_end_ = front_end; }
  [[nodiscard]] FrontEnd front_end() const { return front_end_; }

  // A message in this logger's words, for output other than the log.
  template <typename... Args>
  [[nodiscard]] std::string text(MessageFormat<Args...> format, Args&&... args) const {
    return Wording(front_end_, format, args...).text();
  }

  template <typename... Args>
  void debug(MessageFormat<Args...> format, Args&&... args) {
    write(Level::kDebug, Wording(front_end_, format, args...).text());
  }
  template <typename... Args>
  void info(MessageFormat<Args...> format, Args&&... args) {
    write(Level::kInfo, Wording(front_end_, format, args...).text());
  }
  template <typename... Args>
  void warn(MessageFormat<Args...> format, Args&&... args) {
    write(Level::kWarn, Wording(front_end_, format, args...).text());
  }
  template <typename... Args>
  void error(MessageFormat<Args...> format, Args&&... args) {
    write(Level::kError, Wording(front_end_, format, args...).text());
  }
  // Says nothing if the same warning was given before.
  template <typename... Args>
  void warn_once(MessageFormat<Args...> format, Args&&... args) {
    write_once(Wording(front_end_, format, args...).text());
  }

  // Whether stderr is a terminal on which a status line makes sense.
  [[nodiscard]] bool has_status_line() const;
  // Shows a line that the next status or message replaces.
  void status(std::string_view text);
  void clear_status();
  // Shows `text` on the status line, or logs it if there is no status line.
  void progress(std::string_view text);

 private:
  struct Output;

  void write(Level level, std::string_view text);
  void write_once(const std::string& text);

  std::shared_ptr<Output> output_;
  std::string connector_;
  std::atomic<Level> level_ = Level::kInfo;
  std::atomic<FrontEnd> front_end_ = FrontEnd::kConnect;
  std::mutex mutex_;
  std::set<std::string> warned_;  // guarded by mutex_
};

}  // namespace binwake
