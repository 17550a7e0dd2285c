#include "engine/supervisor.h"

#include <algorithm>
#include <random>

namespace binwake::engine {

bool Supervisor::prepare_restart(const Error& error, Instant began) {
  const Instant now = clock_.now();
  if (policy_.stable_time && now - began > *policy_.stable_time) {
    outages_ = fences_ = 0;
  }
  if (stop_.stop_requested() || !allows_restart(error.recovery())) {
    return false;
  }
  pause_ = std::min(choose_pause(), policy_.pause_max);
  if (!policy_.next_step.empty() &&
      (failures() <= policy_.failures_always_logged || !last_warning_ ||
       now >= *last_warning_ + policy_.warning_period)) {
    last_warning_ = now;
    log_.warn("{}. {}", error.message(),
              fmt::format(fmt::runtime(policy_.next_step), pause_.count()));
  }
  metrics_.record_reconnect(error.message().in(log_.front_end()).text());
  // A failure that allows a restart counts as a first start, so later outages are waited out.
  has_started_ = true;
  return true;
}

bool Supervisor::allows_restart(Recovery recovery) {
  switch (recovery) {
    case Recovery::kFatal:
      return false;
    case Recovery::kRestart:
      return !exceeds(++restarts_, policy_.restarts_max);
    case Recovery::kFenced:
      return !exceeds(++fences_, policy_.fences_max);
    case Recovery::kReconnect:
      return (has_started_ || policy_.waits_for_first_start) &&
             !exceeds(++outages_, policy_.outages_max);
  }
  return false;
}

Millis Supervisor::choose_pause() const {
  constexpr int64_t kDoublingsMax = 20;
  const int64_t earlier = failures() - 1;
  switch (policy_.backoff) {
    case RestartPolicy::Backoff::kDoubling:
      return policy_.pause * (int64_t{1} << std::min(earlier, kDoublingsMax));
    case RestartPolicy::Backoff::kRandom:
      return earlier * (Millis(std::random_device()()) % policy_.pause);
    default:
      return policy_.pause * (outages_ + 1);
  }
}

void Supervisor::pause() {
  if (policy_.wait) {
    policy_.wait(pause_);
  } else {
    clock_.sleep(pause_, stop_);
  }
}

}  // namespace binwake::engine
