#include "engine/supervisor.h"

#include <algorithm>

namespace binwake::engine {

void Supervisor::run(const std::function<void(std::optional<Recovery>)>& attempt) {
  // An attempt that has lasted this long ends a series of failures.
  constexpr Millis kStableTime{60'000};
  std::optional<Recovery> failure;
  std::optional<Instant> last_warning;
  while (!stop_.stop_requested()) {
    const Instant began = clock_.now();
    try {
      attempt(failure);
      return;
    } catch (const Error& error) {
      if (clock_.now() - began > kStableTime) {
        outages_ = fences_ = 0;
      }
      failure = error.recovery();
      if (stop_.stop_requested() || !allows_restart(*failure)) {
        throw;
      }
      if (!last_warning || clock_.now() >= *last_warning + policy_.warning_period) {
        last_warning = clock_.now();
        log_.warn("{}. {}", error.message(), policy_.next_step);
      }
      metrics_.record_reconnect(error.what());
    }
    // A failure that allows a restart counts as a first start, so later outages are waited out.
    has_started_ = true;
    clock_.sleep(std::min(policy_.pause * (outages_ + 1), policy_.pause_max), stop_);
  }
}

bool Supervisor::allows_restart(Recovery recovery) {
  switch (recovery) {
    case Recovery::kFatal:
      return false;
    case Recovery::kRestart:
      return true;
    case Recovery::kFenced:
      return ++fences_ <= policy_.fences_max;
    case Recovery::kReconnect:
      return (has_started_ || policy_.waits_for_first_start) &&
             (++outages_ <= policy_.outages_max || policy_.outages_max < 0);
  }
  return false;
}

}  // namespace binwake::engine
