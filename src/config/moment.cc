#include "config/moment.h"

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "model/calendar.h"

namespace binwake::config {
namespace {

// `+09:00`, `-0530` or `+09`.
int64_t offset_seconds(std::string zone) {
  std::erase(zone, ':');
  const int64_t hours = parse_number<int64_t>(zone.substr(1, 2)).value_or(0);
  const int64_t minutes = parse_number<int64_t>(zone.substr(3)).value_or(0);
  return (zone[0] == '-' ? -60 : 60) * ((60 * hours) + minutes);
}

}  // namespace

int64_t parse_moment(std::string_view text) {
  static const Pattern epoch(R"(\d{9,10}|\d{12,13})");
  static const Pattern zoned(
      R"(\d{4}-\d\d-\d\d[T ]([01]\d|2[0-3])(:[0-5]\d)(:[0-5]\d(\.\d{1,6})?)? ?(Z|UTC|[+-][01]\d(:?[0-5]\d)?))");
  text = trim(text);
  if (epoch.matches(text)) {
    return parse_number<int64_t>(text).value_or(0) * (text.size() > 10 ? 1000 : kMicrosPerSecond);
  }
  if (zoned.matches(text)) {
    constexpr size_t kClockStart = 11;
    const size_t zone_start = text.find_first_not_of("0123456789:.", kClockStart);
    const std::optional<DateTime> time = DateTime::parse(text.substr(0, zone_start));
    const std::string zone(trim(text.substr(zone_start)));
    if (time && time->is_real()) {
      return time->epoch_micros() -
             (is_letter(zone[0]) ? 0 : offset_seconds(zone) * kMicrosPerSecond);
    }
  }
  throw UsageError(
      "\"{}\" is not a time with its zone. Write 2030-01-02T09:30:00Z, \"2030-01-02 18:30 "
      "+09:00\", "
      "or epoch seconds",
      text);
}

}  // namespace binwake::config
