#include "base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <array>

#include "base/json_text.h"
#include "base/unicode.h"

namespace binwake {
namespace {

constexpr std::string_view kEraseLine = "\r\x1b[K";

void show(std::string_view text) {
  // Nothing can be done about a terminal that has gone.
  [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, text.data(), text.size());
}

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string result;
  for (const char c : valid_utf8(text)) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte < ' ' || byte == 0x7F) {
      result += c == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte);
    } else {
      result += c;
    }
  }
  return result;
}

struct Log::Output {
  std::mutex mutex;
  // Both are guarded by mutex.
  spdlog::logger logger{"binwake", std::make_shared<spdlog::sinks::stderr_color_sink_st>()};
  bool is_status_shown = false;
  const bool is_terminal = isatty(STDERR_FILENO) == 1;
  std::atomic<bool> is_json = false;
};

Log::Log() : output_(std::make_shared<Output>()) {
  output_->logger.set_level(spdlog::level::debug);
  output_->logger.set_pattern("%Y-%m-%dT%H:%M:%S.%eZ %^%l%$: %v", spdlog::pattern_time_type::utc);
}

Log::Log(const Log& parent, std::string connector)
    : output_(parent.output_),
      connector_(std::move(connector)),
      level_(parent.level_.load()),
      front_end_(parent.front_end()) {}

void Log::use_json() {
  const std::scoped_lock lock(output_->mutex);
  output_->logger.set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})",
                              spdlog::pattern_time_type::utc);
  output_->is_json = true;
}

bool Log::is_json() const {
  return output_->is_json;
}

bool Log::has_status_line() const {
  return output_->is_terminal && !is_json() && connector_.empty();
}

void Log::status(std::string_view text) {
  if (!has_status_line()) {
    return;
  }
  const std::scoped_lock lock(output_->mutex);
  // The cursor goes back to the start, so that whatever is printed next overwrites the line.
  const std::string line = valid_utf8(printable(text).substr(0, terminal_width() - 1));
  show(fmt::format("{}{}\r", kEraseLine, line));
  output_->is_status_shown = true;
}

void Log::progress(std::string_view text) {
  if (has_status_line()) {
    status(text);
  } else {
    info("{}", text);
  }
}

void Log::clear_status() {
  const std::scoped_lock lock(output_->mutex);
  if (std::exchange(output_->is_status_shown, false)) {
    show(kEraseLine);
  }
}

void Log::write(Level level, std::string_view text) {
  // In the order of Level.
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  if (level < level_) {
    return;
  }
  std::string line;
  if (is_json()) {
    line = connector_.empty() ? "" : R"("connector":)" + json_string(valid_utf8(connector_)) + ',';
    line += R"("message":)" + json_string(valid_utf8(text));
  } else {
    line = printable(connector_.empty() ? std::string(text)
                                        : fmt::format("[{}] {}", connector_, text));
  }
  const std::scoped_lock lock(output_->mutex);
  if (std::exchange(output_->is_status_shown, false)) {
    show(kEraseLine);
  }
  output_->logger.log(kLevels.at(static_cast<size_t>(level)), spdlog::string_view_t(line));
}

void Log::write_once(const std::string& text) {
  std::unique_lock lock(mutex_);
  const bool is_new = warned_.insert(text).second;
  lock.unlock();
  if (is_new) {
    write(Level::kWarn, text);
  }
}

}  // namespace binwake
