#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "base/error.h"
#include "base/log.h"
#include "model/connector_metrics.h"

namespace binwake::engine {

struct RestartPolicy {
  // How the pause grows with the failures in a row.
  enum class Backoff : uint8_t {
    kLinear,  // by `pause` with each outage
    kDoubling,
    kRandom,  // from none, by up to `pause`, so that two rivals do not fail in lockstep
  };

  // Ends the warning at a restart, with {} for the pause in ms. Empty for no warning.
  std::string_view next_step;
  // Otherwise an outage before the first start ends the work, since the address may be wrong.
  bool waits_for_first_start = false;
  // These limit the failures in a row of each Recovery. Negative for no limit.
  int64_t outages_max = -1;
  int64_t fences_max = 0;
  int64_t restarts_max = -1;
  // An attempt that has lasted this long ends a series of outages or fences. It does not end a
  // series of lost transactions, since a long attempt may be what loses them.
  std::optional<Millis> stable_time = Millis(60'000);
  Backoff backoff = Backoff::kLinear;
  Millis pause{500};
  Millis pause_max{500};
  // After so many failures in a row, there is at most one warning in each period.
  int64_t failures_always_logged = 0;
  Millis warning_period{0};
  // Takes the place of the sleep, for a caller that has work to do meanwhile.
  std::function<void(Millis)> wait;
};

// Repeats failed work, as the Recovery of each error and the policy say.
class Supervisor {
 public:
  Supervisor(RestartPolicy policy, ConnectorMetrics& metrics, Clock& clock, Log& log,
             std::stop_token stop)
      : policy_(std::move(policy)),
        metrics_(metrics),
        clock_(clock),
        log_(log),
        stop_(std::move(stop)) {}

  // Calls `attempt` until it returns, and then returns true, or until a stop is requested. Rethrows
  // an error that is no `Failure`, or that no restart can fix. `attempt` gets the class of the
  // previous failure, or nothing the first time.
  template <typename Failure = Error>
  bool run(const std::function<void(std::optional<Recovery>)>& attempt) {
    for (std::optional<Recovery> failure; !stop_.stop_requested(); pause()) {
      const Instant began = clock_.now();
      try {
        attempt(failure);
        return true;
      } catch (const Failure& error) {
        failure = error.recovery();
        if (!prepare_restart(error, began)) {
          throw;
        }
      }
    }
    return false;
  }
  // For `attempt` to call once all its connections are made.
  void mark_started() { has_started_ = true; }
  // For `attempt` to call when it has got past the failures so far. Ends their series.
  void mark_progress() { outages_ = fences_ = restarts_ = 0; }
  [[nodiscard]] bool is_over_outage_limit() const { return exceeds(outages_, policy_.outages_max); }

 private:
  static bool exceeds(int64_t count, int64_t limit) { return limit >= 0 && count > limit; }
  // Counts the failure, and returns whether a restart follows.
  bool prepare_restart(const Error& error, Instant began);
  bool allows_restart(Recovery recovery);
  [[nodiscard]] int64_t failures() const { return outages_ + fences_ + restarts_; }
  [[nodiscard]] Millis choose_pause() const;
  void pause();

  RestartPolicy policy_;
  ConnectorMetrics& metrics_;
  Clock& clock_;
  Log& log_;
  std::stop_token stop_;
  bool has_started_ = false;
  int64_t outages_ = 0;
  int64_t fences_ = 0;
  int64_t restarts_ = 0;
  Millis pause_{0};
  std::optional<Instant> last_warning_;
};

}  // namespace binwake::engine
