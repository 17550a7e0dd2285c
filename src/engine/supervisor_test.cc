#include "engine/supervisor.h"

#include <gtest/gtest.h>

namespace binwake::engine {
namespace {

// Fails with a `Failure` so many times, and returns the number of attempts.
template <typename Failure>
int attempts_with(RestartPolicy policy, int failures, bool starts) {
  policy.pause = policy.pause_max = Millis(0);
  ConnectorMetrics metrics;
  Clock clock;
  Log log;
  log.set_level(Log::Level::kOff);
  Supervisor supervisor(policy, metrics, clock, log, {});
  int attempts = 0;
  supervisor.run([&](std::optional<Recovery> previous) {
    EXPECT_EQ(previous.has_value(), attempts > 0);
    if (starts) {
      supervisor.mark_started();
    }
    if (attempts++ < failures) {
      throw Failure("a failure");
    }
  });
  return attempts;
}

TEST(Supervisor, EndsAtAFatalError) {
  EXPECT_THROW(attempts_with<DeliveryError>({.waits_for_first_start = true}, 1, true),
               DeliveryError);
}

TEST(Supervisor, WaitsOutAnOutageOnlyAfterTheFirstStart) {
  EXPECT_EQ(attempts_with<Outage>({}, 3, true), 4);
  EXPECT_THROW(attempts_with<Outage>({}, 1, false), Outage);
  EXPECT_EQ(attempts_with<TransientError>({.waits_for_first_start = true}, 1, false), 2);
}

TEST(Supervisor, RestartsAfterALostTransactionEvenAtTheFirstStart) {
  EXPECT_EQ(attempts_with<RestartNeeded>({.outages_max = 0}, 2, false), 3);
}

TEST(Supervisor, KeepsToItsLimits) {
  EXPECT_EQ(attempts_with<Outage>({.outages_max = 2}, 2, true), 3);
  EXPECT_THROW(attempts_with<Outage>({.outages_max = 2}, 3, true), Outage);
  EXPECT_EQ(attempts_with<Fenced>({.fences_max = 1}, 1, true), 2);
  EXPECT_THROW(attempts_with<Fenced>({}, 1, true), Fenced);
}

// Stands still, and only notes each sleep.
struct NotingClock : Clock {
  [[nodiscard]] Instant now() const override { return time; }
  void sleep(Millis duration, const std::stop_token& /*stop*/) override {
    pauses.push_back(duration.count());
  }

  Instant time;
  std::vector<int64_t> pauses;
};

// The pauses in ms, until the policy gives up on attempts that fail after an hour each.
template <typename Failure>
std::vector<int64_t> pauses_with(const RestartPolicy& policy, int progresses = 0) {
  ConnectorMetrics metrics;
  NotingClock clock;
  Log log;
  Supervisor supervisor(policy, metrics, clock, log, {});
  const auto attempt = [&](auto /*failure*/) {
    supervisor.mark_started();
    if (progresses-- > 0) {
      supervisor.mark_progress();
    }
    clock.time += std::chrono::hours(1);
    if (clock.pauses.size() < 100) {
      throw Failure("a failure");
    }
  };
  EXPECT_THROW(supervisor.run(attempt), Failure);
  return clock.pauses;
}

TEST(Supervisor, LimitsLostTransactionsUntilProgressHoweverLongAnAttemptLasts) {
  EXPECT_EQ(pauses_with<RestartNeeded>({.restarts_max = 3}).size(), 3U);
  EXPECT_EQ(pauses_with<RestartNeeded>({.restarts_max = 3}, 5).size(), 7U);
}

TEST(Supervisor, DoublesItsPause) {
  EXPECT_EQ(pauses_with<Outage>({.outages_max = 5,
                                 .stable_time = std::nullopt,
                                 .backoff = RestartPolicy::Backoff::kDoubling,
                                 .pause = Millis(100),
                                 .pause_max = Millis(1000)}),
            (std::vector<int64_t>{100, 200, 400, 800, 1000}));
}

}  // namespace
}  // namespace binwake::engine
