#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <stop_token>
#include <thread>

#include "base/noncopyable.h"

namespace binwake {

using Millis = std::chrono::milliseconds;
using Instant = std::chrono::steady_clock::time_point;

// Time as the pipeline sees it, so that a test can drive it.
class Clock : public Polymorphic {
 public:
  [[nodiscard]] virtual Instant now() const { return std::chrono::steady_clock::now(); }
  [[nodiscard]] virtual int64_t epoch_nanos() const;
  [[nodiscard]] int64_t epoch_micros() const { return epoch_nanos() / 1000; }
  [[nodiscard]] int64_t epoch_millis() const { return epoch_nanos() / 1'000'000; }
  // Returns early when a stop is requested.
  virtual void sleep(Millis duration, const std::stop_token& stop);
};

// A stop token that fires with its parent token, or after a timeout.
class Deadline {
 public:
  Deadline(const std::stop_token& earlier, Millis time)
      : link_(earlier, [this] { source_.request_stop(); }),
        timer_([this, time](const std::stop_token& ended) {
          Clock().sleep(time, ended);
          source_.request_stop();
        }) {}

  [[nodiscard]] const std::stop_token& token() const { return token_; }

 private:
  std::stop_source source_;
  std::stop_token token_ = source_.get_token();
  std::stop_callback<std::function<void()>> link_;
  std::jthread timer_;
};

}  // namespace binwake
