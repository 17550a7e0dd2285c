#include "model/vitals.h"

#include <gtest/gtest.h>

namespace binwake {
namespace {

class SetClock : public Clock {
 public:
  [[nodiscard]] Instant now() const override { return Instant(elapsed); }
  [[nodiscard]] int64_t epoch_nanos() const override {
    return std::chrono::nanoseconds(elapsed).count();
  }

  std::chrono::seconds elapsed{1000};
};

class VitalsTest : public testing::Test {
 protected:
  void pass(int seconds) { clock.elapsed += std::chrono::seconds(seconds); }

  SetClock clock;
  Vitals vitals{clock};
};

TEST_F(VitalsTest, LagIsTheAgeOfTheOldestUnacknowledgedChange) {
  EXPECT_EQ(vitals.read().lag_seconds, std::nullopt);
  vitals.note_retention(100);
  vitals.note_flow();
  vitals.note_transaction(990'000'000);
  EXPECT_EQ(vitals.read().lag_seconds, 10);
  vitals.note_sink({.records = 1}, 990'000'000);
  vitals.note_end_of_log();
  pass(2);
  EXPECT_EQ(vitals.read().lag_seconds, 12);
  EXPECT_EQ(vitals.read().binlog_seconds_left, 88);
  vitals.note_sink({}, std::nullopt);
  EXPECT_EQ(vitals.read().lag_seconds, 0);
}

TEST_F(VitalsTest, LagGrowsFromTheLossOfTheServer) {
  vitals.note_flow();
  vitals.note_end_of_log();
  vitals.note_trouble("gone");
  vitals.note_trouble("still gone");
  pass(7);
  const Reading reading = vitals.read();
  EXPECT_EQ(reading.health, Health::kReconnecting);
  EXPECT_EQ(reading.lag_seconds, 7);
  EXPECT_EQ(reading.reconnects, 1U);
}

TEST_F(VitalsTest, IsStuckWithNoPulseOrNoAcknowledgement) {
  vitals.note_flow();
  vitals.note_end_of_log();
  pass(15);
  EXPECT_EQ(vitals.health().first, Health::kStuck);
  EXPECT_EQ(vitals.read().lag_seconds, 15);
  vitals.pulse();
  EXPECT_EQ(vitals.health().first, Health::kStreaming);

  vitals.note_sink({.records = 5}, 1);
  pass(15);
  vitals.pulse();
  vitals.note_sink({.records = 6}, 1);
  EXPECT_EQ(vitals.health().first, Health::kStuck);
  vitals.note_sink({.records = 2}, 1);
  EXPECT_EQ(vitals.health().first, Health::kStreaming);
}

TEST_F(VitalsTest, AStartThatHangsIsStuck) {
  pass(29);
  EXPECT_EQ(vitals.health().first, Health::kStarting);
  pass(1);
  EXPECT_EQ(vitals.health().first, Health::kStuck);
  vitals.pulse();
  EXPECT_EQ(vitals.health().first, Health::kStarting);
}

TEST_F(VitalsTest, CountsTablesPastTheLimitTogether) {
  for (size_t i = 0; i < Vitals::kTablesMax + 5; ++i) {
    vitals.counter_of({"db", std::to_string(i)}).add_row(2);
  }
  const Reading reading = vitals.read();
  EXPECT_EQ(reading.tables.size(), Vitals::kTablesMax + 1);
  EXPECT_EQ(reading.rows, Vitals::kTablesMax + 5);
  EXPECT_EQ(reading.tables[0].rows, 5U);
}

}  // namespace

}  // namespace binwake
