#pragma once

#include <cctz/time_zone.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

#include "model/calendar.h"
#include "model/point.h"

namespace binwake::config {

// A time zone, from an offset, an IANA name or an unambiguous abbreviation. Its methods throw a
// UsageError that suggests how to write the time.
class TimeZone {
 public:
  static TimeZone named(std::string_view name);

  // Refuses a local time that a daylight saving change repeats or skips.
  [[nodiscard]] int64_t epoch_micros_of(const DateTime& local) const;
  // 2030-01-02 18:30:00 +09:00 (Asia/Seoul)
  [[nodiscard]] std::string format(int64_t epoch_micros) const;
  [[nodiscard]] bool is_utc() const { return rules_ == cctz::utc_time_zone(); }

 private:
  void check_daylight_saving(const DateTime& local, int64_t epoch_seconds) const;

  // Empty for a plain offset.
  std::string name_;
  cctz::time_zone rules_;
  // For an abbreviation, an IANA zone that uses it.
  std::string region_;
};

// The current time and the default zone, for times that are relative or name no zone.
struct TimeContext {
  int64_t now_epoch_micros = 0;
  std::optional<TimeZone> zone;

  // `zone_name` may be empty.
  static TimeContext current(std::string_view zone_name);
};

struct ZonedTime {
  int64_t epoch_micros = 0;
  // The zone to show times in.
  std::optional<TimeZone> zone;
};

// Parses a date and time with its zone, an epoch time, or "90m ago". Throws UsageError for other
// text, and for a time that is ambiguous or does not exist.
ZonedTime parse_time(std::string_view text, const TimeContext& context);

// Parses a duration such as `12h` or `1h30m`. Throws a UsageError that names `option`.
std::chrono::seconds parse_duration(std::string_view option, const std::string& text);

struct ParsedPoint {
  locate::Point point;
  // The zone to show times in.
  std::optional<TimeZone> zone;
};

// Parses `now`, `earliest`, a time, `file:pos` or a GTID set. Throws a UsageError that lists these
// forms after `error_lead`.
ParsedPoint parse_point(std::string_view text, const TimeContext& context,
                        std::string_view error_lead = "no point in the log. Give");
// Parses the target of an offset move, which must not be in the future.
ParsedPoint parse_target(std::string_view text, const TimeContext& context);

}  // namespace binwake::config
