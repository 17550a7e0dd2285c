#include <cctz/time_zone.h>

#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

using Names = std::set<std::string>;

constexpr cctz::civil_second kClockZero(1970, 1, 1);

int64_t floor_divided(int64_t number, int64_t divisor) {
  return (number / divisor) - (number % divisor < 0 ? 1 : 0);
}

// The zone's offset for `seconds` read as a local time. At a clock change, the earlier offset.
int64_t offset_of_local(const cctz::time_zone& zone, int64_t seconds) {
  return seconds - zone.lookup(kClockZero + seconds).pre.time_since_epoch().count();
}

int64_t shifted(int64_t count, int64_t seconds, int64_t per_second) {
  return static_cast<int64_t>(static_cast<uint64_t>(count) +
                              static_cast<uint64_t>(seconds * per_second));
}

// Debezium picks the offset by the text's own clock time, which keeps the instant all the same.
std::string in_zone(const cctz::time_zone& zone, std::string_view text) {
  cctz::time_point<std::chrono::microseconds> instant;
  cctz::time_point<std::chrono::microseconds> clock_time;
  const cctz::time_zone utc = cctz::utc_time_zone();
  if (!cctz::parse("%Y-%m-%dT%H:%M:%E*S%E*z", std::string(text), utc, &instant) ||
      !cctz::parse("%Y-%m-%dT%H:%M", std::string(text.substr(0, 16)), utc, &clock_time)) {
    throw Error(Fault{"cut_timestamp"},
                "TimezoneConverter cannot read a TIMESTAMP that was cut. Leave its column out");
  }
  const int64_t offset =
      offset_of_local(zone, clock_time.time_since_epoch().count() / kMicrosPerSecond);
  const char* suffix = offset == 0 ? "Z" : (offset % 60 == 0 ? "%Ez" : "%E*z");
  return cctz::format(std::string("%E4Y-%m-%dT%H:%M:%E*S") + suffix, instant,
                      cctz::fixed_time_zone(cctz::seconds(offset)));
}

// What Debezium does to a DATETIME's number, done to its text. The fraction stays as it is.
std::string local_to_utc(const cctz::time_zone& zone, const DateTime& time, std::string_view text) {
  const int64_t seconds = floor_divided(time.epoch_micros(), kMicrosPerSecond);
  return cctz::format("%E4Y-%m-%dT%H:%M:%S", zone.lookup(kClockZero + seconds).pre,
                      cctz::utc_time_zone())
      .append(text.substr(std::min(text.find('.'), text.size())));
}

// A zero or impossible date names no moment, and stays as it is.
plan::Mapper readable_mapper(const cctz::time_zone& zone, bool is_timestamp) {
  return [zone, is_timestamp](const Datum& datum, plan::Arena& arena) {
    const std::optional<DateTime> time = debezium::parse_readable_time(datum.bytes);
    if (!time) {
      throw Error(Fault{"cut_timestamp"},
                  "TimezoneConverter cannot read a time that was cut. Leave its column out");
    }
    if (!time->is_real()) {
      return datum;
    }
    return arena.keep(is_timestamp ? in_zone(zone, datum.bytes)
                                   : local_to_utc(zone, *time, datum.bytes));
  };
}

// Null for a field that holds no such time.
plan::Mapper mapper_for(const cctz::time_zone& zone, const Node& field, bool is_source) {
  static const std::map<std::string, int64_t, std::less<>> units = {
      {"io.debezium.time.Timestamp", 1000},
      {std::string(debezium::kTimestampName), 1000},
      {"io.debezium.time.MicroTimestamp", 1'000'000},
      {"io.debezium.time.NanoTimestamp", 1'000'000'000},
      {"ts_ms", 1000},
      {"ts_us", 1'000'000},
      {"ts_ns", 1'000'000'000},
  };
  if (field.schema.name == "io.debezium.time.ZonedTimestamp") {
    return [zone](const Datum& datum, plan::Arena& arena) {
      return arena.keep(in_zone(zone, datum.bytes));
    };
  }
  if (const bool is_timestamp = field.schema.name == debezium::kReadableTimestampName;
      is_timestamp || field.schema.name == debezium::kReadableDateTimeName) {
    return readable_mapper(zone, is_timestamp);
  }
  const auto unit = units.find(is_source ? field.name() : field.schema.name);
  if (unit == units.end()) {
    return nullptr;
  }
  return [zone, is_source, per_second = unit->second](const Datum& datum, plan::Arena&) {
    const int64_t seconds = floor_divided(datum.integer, per_second);
    const cctz::time_point<cctz::seconds> instant{cctz::seconds(seconds)};
    const int64_t shift = is_source ? zone.lookup(instant).offset : -offset_of_local(zone, seconds);
    return Datum::of_integer(shifted(datum.integer, shift, per_second));
  };
}

struct TimezoneConverter {
  void operator()(RecordTemplate& record) const {
    if (!record.has_envelope() || record.is_null(record.value)) {
      return;
    }
    Node& envelope = record.open(*record.value);
    Node* source = envelope.find("source");
    const Node* table = source == nullptr ? nullptr : record.open(*source).find("table");
    const Names* listed = find_listed(
        record.topic, std::string(table == nullptr ? "" : record.evaluate(*table).bytes));
    if (includes ? listed == nullptr : listed != nullptr && listed->empty()) {
      return;
    }
    for (Node& holder : envelope.fields) {
      if (holder.name() == "before" || holder.name() == "after" || holder.name() == "source") {
        convert(record.open(holder), listed == nullptr ? Names() : *listed, record.nulls);
      }
    }
  }

  [[nodiscard]] const Names* find_listed(const std::string& topic, const std::string& table) const {
    for (const std::string& key : {"topic:" + topic, "source:" + table, ':' + topic, ':' + table}) {
      if (const auto found = rules.find(key); found != rules.end()) {
        return &found->second;
      }
    }
    return nullptr;
  }

  void convert(Node& holder, const Names& listed, NullPolicy nulls) const {
    const bool is_source = holder.name() == "source";
    const auto after_source = listed.lower_bound("source.");
    const bool names_source = after_source != listed.end() && after_source->starts_with("source.");
    if (holder.is_null || (is_source && !names_source)) {
      return;
    }
    for (Node& field : holder.fields) {
      const bool is_listed = listed.contains(holder.name() + '.' + field.name()) ||
                             (!is_source && listed.contains(field.name()));
      const plan::Mapper mapper = mapper_for(zone, field, is_source);
      if (mapper && (listed.empty() || is_listed == includes)) {
        field = field.with_default(nulls).mapped(field.schema, mapper);
      }
    }
  }

  cctz::time_zone zone;
  bool includes = false;
  // The fields, by "topic:NAME", "source:TABLE" or ":EITHER".
  std::map<std::string, Names> rules;
};

cctz::time_zone read_zone(Params& params) {
  static const Pattern offset(R"(([+-])(0\d|1[0-8]):([0-5]\d)(?::([0-5]\d))?)");
  // The name becomes a path under the system's zone folder.
  static const Pattern place(R"([A-Z][\w+-]{0,30}(/[A-Za-z][\w+-]{0,30}){0,2})", false);
  const std::string name = params.required("converted.timezone");
  cctz::time_zone zone;
  if (const auto parts = offset.groups(name)) {
    const auto number = [&](size_t i) { return parse_number<int>(parts->at(i)).value_or(0); };
    const cctz::seconds seconds((3600 * number(1)) + (60 * number(2)) + number(3));
    zone = cctz::fixed_time_zone(parts->at(0) == "-" ? -seconds : seconds);
  } else if (!place.matches(name) || !cctz::load_time_zone(name, &zone)) {
    params.error("converted.timezone",
                 fmt::format("is \"{}\": write a zone such as Asia/Seoul, or +09:00", name));
  }
  return zone;
}

}  // namespace

Transform make_timezone_converter(Params& params) {
  const std::vector<std::string> included = params.list("include.list");
  const std::vector<std::string> excluded = params.list("exclude.list");
  TimezoneConverter converter{read_zone(params), !included.empty()};
  if (converter.includes && !excluded.empty()) {
    params.error("exclude.list", "cannot stand beside include.list. Remove one");
  }
  // An item with no prefix inherits the previous item's prefix.
  std::string prefix;
  for (const std::string& item : converter.includes ? included : excluded) {
    std::vector<std::string> words = split(item, ':');
    if (words.size() > 1 && (words[0] == "source" || words[0] == "topic")) {
      prefix = words[0];
      words.erase(words.begin());
    }
    if (words.empty() || words.size() > 2) {
      params.error(converter.includes ? "include.list" : "exclude.list",
                   fmt::format("has \"{}\": write source:TABLE:FIELD or topic:TOPIC:FIELD", item));
      continue;
    }
    converter.rules[prefix + ':' + words[0]].insert(words.begin() + 1, words.end());
  }
  return {converter};
}

}  // namespace binwake::transforms
