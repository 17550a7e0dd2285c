#include "config/time_parser.h"

#include <gmock/gmock.h>

#include "base/error.h"

namespace binwake::config {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// 2025-04-30T03:15:00Z
constexpr int64_t kThen = 1'745'982'900'000'000;
constexpr int64_t kMinute = 60'000'000;

int64_t time_of(std::string_view text, std::string_view zone = "") {
  TimeContext context = TimeContext::current(zone);
  context.now_epoch_micros = kThen + (90 * kMinute) + 123;
  return std::get<locate::Time>(parse_point(text, context).point).epoch_micros;
}

TEST(Point, ReadsOneMomentHoweverItIsTyped) {
  for (const char* text : {"2025-04-30T03:15:00Z",
                           "2025-04-30t03:15z",
                           "2025-04-30 03:15 UTC",
                           "2025-04-30T12:15:00+09:00",
                           "2025-04-30 12:15:00 +0900",
                           "2025-04-30 12:15+09",
                           "2025-04-30 12:15 UTC+9",
                           "2025-04-29 21:45 -05:30",
                           "2025-04-30 12:15 KST",
                           " 2025-4-30  12:15:00.000 kst ",
                           "2025-04-30 12:15 Asia/Seoul",
                           "2025-04-30 12:15 asia/seoul",
                           "2025-04-29 23:15 America/New_York",
                           "2025-04-30 5:15 CEST",
                           "2025-04-30T12:15+09:00[Asia/Seoul]",
                           "1745982900",
                           "1745982900000",
                           "1745982900000000",
                           "1745982900.0",
                           "90m ago",
                           "1h30m ago",
                           "1.5 hours ago",
                           "90 minutes ago",
                           "5400s AGO"}) {
    EXPECT_EQ(time_of(text), kThen) << text;
  }
  EXPECT_EQ(time_of("2025-04-30 12:15", "Asia/Seoul"), kThen);
  EXPECT_EQ(time_of("2025-04-30T03:15Z", "KST"), kThen);
  EXPECT_EQ(time_of("2025-04-30", "UTC"), kThen - (195 * kMinute));
  EXPECT_EQ(time_of("2025-04-30T03:15:00,25Z"), kThen + 250'000);
}

TEST(Point, RefusesWhatIsNotOneMoment) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"2025-04-30 12:15", "2025-04-30 12:15 Asia/Seoul"},
      {"2025-04-30", "--timezone"},
      {"2025-11-02 01:30 America/New_York",
       R"("2025-11-02 01:30:00 -04:00" or "2025-11-02 01:30:00 -05:00")"},
      {"2025-03-09 02:30 America/New_York", "does not exist"},
      {"2025-04-30 12:15 IST", "Asia/Kolkata"},
      {"2025-07-01 12:15 CET", "Europe/Berlin is at +02:00"},
      {"2025-04-30 12:15 Asia/Seol", "no time zone"},
      {"2025-04-30 12:15 a/../../../etc/localtime", "no time zone"},
      {"2025-04-30 12:15 +25:00", "no time zone"},
      {"2025-02-30 12:15Z", "not on the calendar"},
      {"2025-04-30 24:00Z", "not on the calendar"},
      {"12:15", "no point"},
      {"3 months ago", "no point"},
      {"20250430", "no point"},
      {"", "no point"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { time_of(each.first); }, ThrowsMessage<UsageError>(HasSubstr(each.second)))
        << each.first;
  }
}

TEST(Point, ShowsTimesInTheZoneThatWasGiven) {
  EXPECT_EQ(parse_point("2025-04-30 12:15 KST", {}).zone->format(kThen + 1),
            "2025-04-30 12:15:00.000001 +09:00 (KST)");
  EXPECT_EQ(TimeZone::named("Europe/Berlin").format(kThen),
            "2025-04-30 05:15:00 +02:00 (Europe/Berlin)");
}

}  // namespace
}  // namespace binwake::config
