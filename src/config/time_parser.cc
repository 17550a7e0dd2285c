#include "config/time_parser.h"

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "config/redaction.h"
#include "model/calendar.h"
#include "model/setting_ids.h"

namespace binwake::config {
namespace {

using Seconds = cctz::time_point<cctz::seconds>;

struct Abbreviation {
  std::string_view name;
  int minutes;
  std::string_view region;
};

constexpr auto kAbbreviations = std::to_array<Abbreviation>({
    {"Z", 0},
    {"UTC", 0},
    {"GMT", 0},
    {"KST", 540},
    {"JST", 540},
    {"HKT", 480},
    {"SGT", 480},
    {"PHT", 480},
    {"AWST", 480},
    {"ICT", 420},
    {"WIB", 420},
    {"WITA", 480},
    {"WIT", 540},
    {"NPT", 345},
    {"PKT", 300},
    {"MSK", 180},
    {"EAT", 180},
    {"SAST", 120},
    {"CAT", 120},
    {"WAT", 60},
    {"BRT", -180},
    {"HST", -600},
    {"WET", 0, "Europe/Lisbon"},
    {"WEST", 60, "Europe/Lisbon"},
    {"CET", 60, "Europe/Berlin"},
    {"CEST", 120, "Europe/Berlin"},
    {"EET", 120, "Europe/Athens"},
    {"EEST", 180, "Europe/Athens"},
    {"EST", -300, "America/New_York"},
    {"EDT", -240, "America/New_York"},
    {"MDT", -360, "America/Denver"},
    {"PDT", -420, "America/Los_Angeles"},
    {"AKST", -540, "America/Anchorage"},
    {"AKDT", -480, "America/Anchorage"},
    {"AEST", 600, "Australia/Sydney"},
    {"AEDT", 660, "Australia/Sydney"},
    {"ACST", 570, "Australia/Adelaide"},
    {"ACDT", 630, "Australia/Adelaide"},
    {"NZST", 720, "Pacific/Auckland"},
    {"NZDT", 780, "Pacific/Auckland"},
});

constexpr auto kAmbiguous = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"AST", "America/Halifax or Asia/Riyadh"},
    {"BST", "Europe/London or Asia/Dhaka"},
    {"CDT", "America/Chicago or America/Havana"},
    {"CST", "America/Chicago, Asia/Shanghai or America/Havana"},
    {"GST", "Asia/Dubai or Atlantic/South_Georgia"},
    {"IST", "Asia/Kolkata, Asia/Jerusalem or Europe/Dublin"},
    {"MST", "America/Denver, America/Phoenix or Asia/Kuala_Lumpur"},
    {"PST", "America/Los_Angeles or Asia/Manila"},
});

std::optional<cctz::seconds> parse_offset(std::string_view name) {
  static const Pattern offset(R"((?:UTC|GMT)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?)");
  const auto parts = offset.groups(name);
  if (!parts) {
    return std::nullopt;
  }
  const int minutes = (60 * parse_number<int>(parts->at(1)).value_or(0)) +
                      parse_number<int>(parts->at(2)).value_or(0);
  return std::chrono::minutes(parts->at(0) == "-" ? -minutes : minutes);
}

// asia/seoul becomes Asia/Seoul.
std::string capitalised(std::string_view name) {
  std::string text = to_lower(name);
  for (size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || !is_letter(text[i - 1])) {
      text[i] = to_upper(text.substr(i, 1))[0];
    }
  }
  return text;
}

std::string offset_at(const cctz::time_zone& rules, Seconds moment) {
  return cctz::format("%Ez", moment, rules);
}

std::string text_of(const DateTime& local) {
  Buffer text;
  local.append_date_time(text, ' ', local.micros == 0 ? 0 : 6);
  return text.str();
}

constexpr size_t kTextSizeMax = 100;

int64_t number_in(std::string_view digits) {
  return parse_number<int64_t>(digits).value_or(0);
}

int64_t micros_in(std::string fraction) {
  fraction.resize(6, '0');
  return number_in(fraction);
}

std::optional<int64_t> try_epoch(std::string_view text) {
  static const Pattern seconds(R"((\d{9,10})(?:\.(\d{1,9}))?)");
  static const Pattern finer(R"(\d{12,13}|\d{16})");
  if (const auto parts = seconds.groups(text)) {
    return (number_in(parts->at(0)) * kMicrosPerSecond) + micros_in(parts->at(1));
  }
  if (finer.matches(text)) {
    return number_in(text) * (text.size() <= 13 ? 1000 : 1);
  }
  return std::nullopt;
}

// "90m ago", "1h30m ago", "2 days ago".
std::optional<int64_t> try_seconds_ago(std::string_view text) {
  static const Pattern ago(R"((.+?) +ago)");
  static const Pattern first_amount(
      R"((\d{1,7})(?:\.(\d{1,6}))? *(s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:rs?|ours?)?|d(?:ays?)?|w(?:eeks?)?)(?![a-z]) *(.*))");
  constexpr std::string_view kUnits = "smhdw";
  constexpr std::array<int64_t, 5> kSeconds = {1, 60, 3600, kSecondsPerDay, 7 * kSecondsPerDay};
  const auto whole = ago.groups(text);
  if (!whole) {
    return std::nullopt;
  }
  int64_t seconds = 0;
  for (std::string rest = whole->at(0); !rest.empty();) {
    const auto parts = first_amount.groups(rest);
    if (!parts) {
      return std::nullopt;
    }
    const int64_t unit = kSeconds.at(kUnits.find(to_lower(parts->at(2))[0]));
    seconds +=
        (number_in(parts->at(0)) * unit) + (micros_in(parts->at(1)) * unit / kMicrosPerSecond);
    rest = parts->at(3);
  }
  return seconds;
}

std::optional<ZonedTime> try_date_time(std::string_view text, const TimeContext& context) {
  static const Pattern layout(
      R"((\d{4})-(\d\d?)-(\d\d?)(?:(?:T| +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)?)"
      R"( *([a-z+-][^\[]*?)? *(?:\[(.+)\])?)");
  const auto parts = layout.groups(text);
  if (!parts) {
    return std::nullopt;
  }
  const auto small = [&](size_t index) {
    return static_cast<uint8_t>(number_in(parts->at(index)));
  };
  const DateTime local{static_cast<uint16_t>(number_in(parts->at(0))),
                       small(1),
                       small(2),
                       small(3),
                       small(4),
                       small(5),
                       static_cast<uint32_t>(micros_in(parts->at(6)))};
  if (!local.is_real() || local.hour > 23 || local.minute > 59 || local.second > 59) {
    throw UsageError(
        "\"{}\" is not on the calendar. Write year, month and day, and a time up to 23:59:59",
        text);
  }
  // In Java's form, "+09:00[Asia/Seoul]", the offset decides and the brackets are ignored.
  const std::string& name = parts->at(7).empty() ? parts->at(8) : parts->at(7);
  const std::optional<TimeZone> zone = name.empty() ? context.zone : TimeZone::named(name);
  if (!zone) {
    throw UsageError(
        "\"{0}\" is not a time with its zone. Write \"{0} UTC\", \"{0} +09:00\" or \"{0} "
        "Asia/Seoul\", or add {1}",
        text, setting::kTimeZone);
  }
  return ZonedTime{zone->epoch_micros_of(local), context.zone ? context.zone : zone};
}

std::optional<ZonedTime> try_parse_time(std::string_view text, const TimeContext& context) {
  text = trim(text);
  if (text.size() > kTextSizeMax) {
    return std::nullopt;
  }
  if (const auto epoch = try_epoch(text)) {
    return ZonedTime{*epoch, context.zone};
  }
  if (const auto ago = try_seconds_ago(text)) {
    const int64_t seconds =
        std::max<int64_t>((context.now_epoch_micros / kMicrosPerSecond) - *ago, 0);
    return ZonedTime{seconds * kMicrosPerSecond, context.zone};
  }
  return try_date_time(text, context);
}

}  // namespace

TimeZone TimeZone::named(std::string_view name) {
  // Strict, because the name becomes a path under the system's zoneinfo folder.
  static const Pattern area_and_place(R"([a-z]{1,20}(/[a-z][\w+-]{0,30}){1,2})");
  name = trim(name);
  const std::string upper = to_upper(name);
  TimeZone zone;
  if (const auto offset = parse_offset(name)) {
    zone.rules_ = cctz::fixed_time_zone(*offset);
    return zone;
  }
  if (const auto* known = std::ranges::find(kAbbreviations, upper, &Abbreviation::name);
      known != kAbbreviations.end()) {
    zone.name_ = upper;
    zone.rules_ = cctz::fixed_time_zone(std::chrono::minutes(known->minutes));
    zone.region_ = known->region;
    return zone;
  }
  for (const auto& [abbreviation, places] : kAmbiguous) {
    if (upper == abbreviation) {
      throw UsageError(
          "{} is ambiguous. Name the zone, such as {}, or give an offset such as +09:00", upper,
          places);
    }
  }
  for (const std::string& spelling : {std::string(name), capitalised(name)}) {
    if (area_and_place.matches(spelling) && cctz::load_time_zone(spelling, &zone.rules_)) {
      zone.name_ = spelling;
      return zone;
    }
  }
  throw UsageError(
      "\"{}\" is no time zone that this machine knows. Write UTC, an offset such as +09:00, or an "
      "IANA name such as Asia/Seoul",
      name);
}

int64_t TimeZone::epoch_micros_of(const DateTime& local) const {
  using Lookup = cctz::time_zone::civil_lookup;
  const Lookup found = rules_.lookup(cctz::civil_second(local.year, local.month, local.day,
                                                        local.hour, local.minute, local.second));
  if (found.kind != Lookup::UNIQUE) {
    throw UsageError(
        "{0} {1} in {2}, as the clocks change for daylight saving. Give its offset: \"{0} {3}\" or "
        "\"{0} {4}\"",
        text_of(local), found.kind == Lookup::REPEATED ? "comes twice" : "does not exist", name_,
        offset_at(rules_, found.trans - cctz::seconds(1)), offset_at(rules_, found.trans));
  }
  const int64_t seconds = found.pre.time_since_epoch().count();
  check_daylight_saving(local, seconds);
  return (seconds * kMicrosPerSecond) + local.micros;
}

// People write CET in July and mean CEST. That mistake would lose an hour of changes.
void TimeZone::check_daylight_saving(const DateTime& local, int64_t epoch_seconds) const {
  const Seconds moment{cctz::seconds(epoch_seconds)};
  cctz::time_zone region;
  if (!region_.empty() && cctz::load_time_zone(region_, &region) &&
      offset_at(region, moment) != offset_at(rules_, moment)) {
    throw UsageError(
        "{0} is {1}, but on that day {2} is at {3}. Say which is meant: \"{4} {1}\" or \"{4} {2}\"",
        name_, offset_at(rules_, moment), region_, offset_at(region, moment), text_of(local));
  }
}

std::string TimeZone::format(int64_t epoch_micros) const {
  const cctz::time_point<std::chrono::microseconds> moment{std::chrono::microseconds(epoch_micros)};
  const char* layout =
      epoch_micros % kMicrosPerSecond == 0 ? "%Y-%m-%d %H:%M:%S %Ez" : "%Y-%m-%d %H:%M:%E6S %Ez";
  return cctz::format(layout, moment, rules_) + (name_.empty() ? "" : " (" + name_ + ')');
}

TimeContext TimeContext::current(std::string_view zone_name) {
  return {Clock().epoch_micros(),
          zone_name.empty() ? std::nullopt : std::optional(TimeZone::named(zone_name))};
}

ZonedTime parse_time(std::string_view text, const TimeContext& context) {
  if (auto moment = try_parse_time(text, context)) {
    return *moment;
  }
  throw UsageError(
      "\"{}\" is not a time with its zone. Write 2030-01-02T09:30:00Z, \"2030-01-02 18:30 "
      "Asia/Seoul\", \"90m ago\", or epoch seconds",
      text);
}

std::chrono::seconds parse_duration(std::string_view option, const std::string& text) {
  const auto times = TimeContext::current("");
  const auto then = try_parse_time(text == "0" ? "0s ago" : text + " ago", times);
  if (!then) {
    throw UsageError("{} is \"{}\". Write a duration, such as 12h, 7d or 30s", option,
                     without_secrets(text));
  }
  return std::chrono::seconds((times.now_epoch_micros - then->epoch_micros) / kMicrosPerSecond);
}

ParsedPoint parse_point(std::string_view text, const TimeContext& context,
                        std::string_view error_lead) {
  static const Pattern file_and_offset(R"(([^:]+\.\d{6,}):(\d{1,19}))");
  text = trim(text);
  if (equal_ignoring_case(text, "now")) {
    return {locate::Now{}, context.zone};
  }
  if (equal_ignoring_case(text, "earliest")) {
    return {locate::Earliest{}, context.zone};
  }
  if (const auto parts = file_and_offset.groups(text)) {
    const uint64_t offset = parse_number<uint64_t>(parts->at(1)).value_or(0);
    return {FilePosition{parts->at(0), std::max(offset, kFirstEventOffset)}, context.zone};
  }
  // A date alone would also read as a MariaDB GTID.
  static const Pattern date(R"(20\d\d-[01]\d-[0-3]\d)");
  if (const auto gtids = GtidSet::parse(text); gtids && !gtids->empty() && !date.matches(text)) {
    return {*gtids, context.zone};
  }
  if (const std::optional<ZonedTime> moment = try_parse_time(text, context)) {
    return {locate::Time{moment->epoch_micros}, moment->zone};
  }
  throw UsageError(
      "\"{}\" is {} now, earliest, a time such as \"2030-01-02 18:30 Asia/Seoul\" or \"90m ago\", "
      "a file and position such as mysql-bin.000003:157, or the set of GTIDs that come before it",
      without_secrets(text), error_lead);
}

// A mistyped year would resolve to the end of the log, and skip every unread change.
ParsedPoint parse_target(std::string_view text, const TimeContext& context) {
  constexpr int64_t kClockSkewMicros = 300 * kMicrosPerSecond;
  ParsedPoint to = parse_point(text, context);
  const auto* time = std::get_if<locate::Time>(&to.point);
  if (time != nullptr && time->epoch_micros > context.now_epoch_micros + kClockSkewMicros) {
    throw UsageError(
        "{} is in the future. Check the time and its zone, or give now for the end of the log",
        iso_time(time->epoch_micros));
  }
  return to;
}

}  // namespace binwake::config
