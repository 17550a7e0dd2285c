#include "runtime/operations/signal_file.h"

#include <algorithm>
#include <utility>

#include "base/error.h"
#include "base/json_scan.h"
#include "base/text.h"
#include "config/settings.h"

namespace binwake::operations {
namespace {

// Splits `text` into JSON objects, which may span lines. Any other line is returned unchanged.
std::vector<std::string_view> split_signals(std::string_view text) {
  // Bounds the search for the end of an object that is never closed.
  constexpr size_t kSearchedBytesMax = size_t{1} << 20;
  constexpr size_t kSignalsMax = 10'000;
  std::vector<std::string_view> signals;
  for (text = trim(text); !text.empty(); text = trim(text.substr(signals.back().size()))) {
    if (signals.size() == kSignalsMax) {
      throw UsageError("it has over {} signals", kSignalsMax);
    }
    const size_t size = size_of_object(text.substr(0, kSearchedBytesMax));
    signals.push_back(text.substr(0, size != 0 ? size : text.find('\n')));
  }
  return signals;
}

}  // namespace

SignalFile::SignalFile(std::filesystem::path path, Log& log)
    : path_(std::move(path)), log_(log), seen_(version()) {
  log_.info("taking signals from {}", std::filesystem::absolute(path_).string());
}

SignalFile::Version SignalFile::version() const {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path_, error);
  return error ? Version() : Version{size, std::filesystem::last_write_time(path_, error)};
}

std::vector<SignalText> SignalFile::read() {
  const Version current = version();
  // A file that has changed since the last poll may be half written.
  if (std::exchange(seen_, current) != current || std::exchange(read_, current) == current) {
    return {};
  }
  std::vector<SignalText> signals;
  try {
    std::string text = current.size == 0 ? "" : config::read_text_file(path_.string());
    const size_t old_size = text.starts_with(delivered_) ? delivered_.size() : 0;
    const auto stamp = static_cast<uint64_t>(current.time.time_since_epoch().count());
    for (const std::string_view each : split_signals(std::string_view(text).substr(old_size))) {
      const auto line = std::count(std::as_const(text).data(), each.data(), '\n') + 1;
      signals.push_back({fmt::format("{}:{} (version {:x})", path_.filename().string(), line,
                                     stamp + signals.size()),
                         std::string(each)});
    }
    delivered_ = std::move(text);
  } catch (const UsageError& error) {
    delivered_.clear();
    log_.warn("the signal file {} is left as it is: {}", path_.string(), error.message());
  }
  return signals;
}

void SignalFile::acknowledge() {
  if (delivered_.empty() || version() != read_) {
    return;
  }
  std::error_code error;
  std::filesystem::resize_file(path_, 0, error);
  if (error) {
    log_.warn_once("cannot empty the signal file {}: {}. Add new signals at its end",
                   path_.string(), error.message());
  } else {
    delivered_.clear();
  }
}

}  // namespace binwake::operations
