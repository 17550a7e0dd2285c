#include "base/clock.h"

#include <condition_variable>
#include <mutex>

namespace binwake {

int64_t Clock::epoch_nanos() const {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

void Clock::sleep(Millis duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
}

}  // namespace binwake
