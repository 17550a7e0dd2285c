#include "encode/debezium/connect_text.h"
#include "encode/debezium/mapping.h"

namespace binwake::debezium {
namespace {

using enum ColumnType;

constexpr int64_t kMicrosPerMilli = 1000;
constexpr int kMilliDigits = 3;

int needed_digits(int64_t micros) {
  int digits = 6;
  for (; digits > 0 && micros % 10 == 0; micros /= 10) {
    --digits;
  }
  return digits;
}

int64_t floor_millis(int64_t micros) {
  return (micros / kMicrosPerMilli) - (micros % kMicrosPerMilli < 0 ? 1 : 0);
}

WriteResult rounded_unless_whole_millis(int64_t micros) {
  return micros % kMicrosPerMilli == 0 ? WriteResult::kExact : WriteResult::kRounded;
}

// `Write` takes a sink, a day that the calendar has, and the digits of a second.
template <typename Write>
Writers real_day(Write /*write*/) {
  return [](auto& out, const Value& value, WriterOptions detail) {
    constexpr uint16_t kCentury = 100;
    constexpr uint16_t kPivot = 70;
    if (!value.time.is_real()) {
      return WriteResult::kNoSuchDay;
    }
    if (value.time.year >= kCentury || !detail.adjust_short_years) {
      return Write()(out, value.time, detail.width);
    }
    DateTime time = value.time;
    time.year += time.year < kPivot ? 2000 : 1900;
    Write()(out, time, detail.width);
    return WriteResult::kYearMoved;
  };
}

constexpr auto kEpochDays = [](auto& out, const DateTime& time, int /*unused*/) {
  out.integer(time.epoch_days());
  return WriteResult::kExact;
};

constexpr auto kEpochMillis = [](auto& out, const DateTime& time, int /*unused*/) {
  out.integer(floor_millis(time.epoch_micros()));
  return rounded_unless_whole_millis(time.micros);
};

constexpr auto kEpochMicros = [](auto& out, const DateTime& time, int /*unused*/) {
  out.integer(time.epoch_micros());
  return WriteResult::kExact;
};

constexpr auto kEpochNanos = [](auto& out, const DateTime& time, int /*unused*/) {
  int64_t count = 0;
  const bool overflows = __builtin_mul_overflow(time.epoch_micros(), kNanosPerMicro, &count);
  out.integer(count);
  return overflows ? WriteResult::kWrapped : WriteResult::kExact;
};

constexpr auto kIsoDate = [](auto& out, const DateTime& time, int /*unused*/) {
  out.ascii([&](Buffer& text) {
    time.append_date(text);
    text.append('Z');
  });
  return WriteResult::kExact;
};

constexpr auto kIsoInstant = [](auto& out, const DateTime& time, int digits) {
  out.ascii([&](Buffer& text) {
    time.append_date_time(text, 'T',
                          digits == kTrimmedFraction ? needed_digits(time.micros) : digits);
    text.append('Z');
  });
  return WriteResult::kExact;
};

bool is_within_day(const Value& value) {
  return value.integer >= 0 && value.integer < kMicrosPerDay;
}

constexpr Writers kTimeAsMicros = [](auto& out, const Value& value) { out.integer(value.integer); };

constexpr Writers kTimeAsNanos = [](auto& out, const Value& value) {
  out.integer(value.integer * kNanosPerMicro);
};

constexpr Writers kTimeAsMillis = [](auto& out, const Value& value, WriterOptions /*unused*/) {
  if (!is_within_day(value)) {
    return WriteResult::kOutOfRange;
  }
  out.integer(floor_millis(value.integer));
  return rounded_unless_whole_millis(value.integer);
};

constexpr Writers kTimeAsIso = [](auto& out, const Value& value, WriterOptions /*unused*/) {
  if (!is_within_day(value)) {
    return WriteResult::kOutOfRange;
  }
  out.ascii([&](Buffer& text) {
    append_duration(text, value.integer, needed_digits(value.integer % kMicrosPerSecond));
    text.append('Z');
  });
  return WriteResult::kExact;
};

template <ColumnType Type>
Writers as_readable() {
  return [](auto& out, const Value& value, [[maybe_unused]] WriterOptions detail) {
    out.ascii([&](Buffer& text) {
      if constexpr (Type == kDate) {
        value.time.append_date(text);
      } else if constexpr (Type == kTime) {
        append_duration(text, value.integer, detail.width);
      } else {
        value.time.append_date_time(text, 'T', detail.width);
        text.append(Type == kTimestamp ? "Z" : "");
      }
    });
    return WriteResult::kExact;
  };
}

Mapping map_readable_temporal(ColumnType type, int digits) {
  const auto named = [&](std::string_view name, Writers write) {
    return Mapping{named_schema("string", std::string(name)), write, {.width = digits}};
  };
  switch (type) {
    case kDate:
      return named(kReadableDateName, as_readable<kDate>());
    case kTime:
      return named(kReadableTimeName, as_readable<kTime>());
    case kDateTime:
      return named(kReadableDateTimeName, as_readable<kDateTime>());
    default:
      return named(kReadableTimestampName, as_readable<kTimestamp>());
  }
}

ConnectSchema debezium_time(std::string type, const std::string& name) {
  return named_schema(std::move(type), "io.debezium.time." + name);
}

ConnectSchema connect_time(std::string type, const std::string& name) {
  return named_schema(std::move(type), "org.apache.kafka.connect.data." + name);
}

Mapping map_date(TimeMode mode) {
  switch (mode) {
    case TimeMode::kConnect:
      return {connect_time("int32", "Date"), real_day(kEpochDays)};
    case TimeMode::kIsoString:
      return {debezium_time("string", "IsoDate"), real_day(kIsoDate)};
    default:
      return {debezium_time("int32", "Date"), real_day(kEpochDays)};
  }
}

Mapping map_time(TimeMode mode) {
  switch (mode) {
    case TimeMode::kConnect:
      return {connect_time("int32", "Time"), kTimeAsMillis};
    case TimeMode::kIsoString:
      return {debezium_time("string", "IsoTime"), kTimeAsIso};
    case TimeMode::kNanoseconds:
      return {debezium_time("int64", "NanoTime"), kTimeAsNanos};
    default:
      return {debezium_time("int64", "MicroTime"), kTimeAsMicros};
  }
}

Mapping map_date_time(TimeMode mode, int digits) {
  if (mode == TimeMode::kAdaptive && digits <= kMilliDigits) {
    return {debezium_time("int64", "Timestamp"), real_day(kEpochMillis)};
  }
  switch (mode) {
    case TimeMode::kConnect:
      return {connect_time("int64", "Timestamp"), real_day(kEpochMillis)};
    case TimeMode::kIsoString:
      return {debezium_time("string", "IsoTimestamp"),
              real_day(kIsoInstant),
              {.width = kTrimmedFraction}};
    case TimeMode::kNanoseconds:
      return {debezium_time("int64", "NanoTimestamp"), real_day(kEpochNanos)};
    default:
      return {debezium_time("int64", "MicroTimestamp"), real_day(kEpochMicros)};
  }
}

void write_precision(auto& out, int digits) {
  if (digits < 0) {
    out.field("precision").null();
  } else {
    out.field("precision").integer(digits);
  }
}

void write_day(auto& out, const DateTime& time) {
  out.field("year").integer(time.year);
  out.field("month").integer(time.month);
  out.field("day").integer(time.day);
}

constexpr Writers kAsStructuredDate = [](auto& out, const Value& value) {
  out.begin_struct(4);
  write_day(out, value.time);
  out.field("specialValue").null();
  out.end_struct();
};

template <bool IsZoned>
Writers as_structured_timestamp() {
  return [](auto& out, const Value& value, WriterOptions detail) {
    out.begin_struct(IsZoned ? 11 : 9);
    write_day(out, value.time);
    out.field("hour").integer(value.time.hour);
    out.field("minute").integer(value.time.minute);
    out.field("second").integer(value.time.second);
    out.field("nanos").integer(value.time.micros * kNanosPerMicro);
    if (IsZoned) {
      out.field("offsetSeconds").integer(0);
      out.field("zoneId").borrowed_text("Z");
    }
    out.field("specialValue").null();
    write_precision(out, detail.width);
    out.end_struct();
    return WriteResult::kExact;
  };
}

constexpr Writers kAsStructuredDuration = [](auto& out, const Value& value, WriterOptions detail) {
  const int64_t seconds = value.integer / kMicrosPerSecond;
  out.begin_struct(8);
  out.field("years").integer(0);
  out.field("months").integer(0);
  out.field("days").integer(0);
  out.field("hours").integer(seconds / 3600);
  out.field("minutes").integer(seconds / 60 % 60);
  out.field("seconds").integer(seconds % 60);
  out.field("nanos").integer(value.integer % kMicrosPerSecond * kNanosPerMicro);
  write_precision(out, detail.width);
  out.end_struct();
  return WriteResult::kExact;
};

void add_fields(ConnectSchema& schema, std::initializer_list<const char*> names, const char* type) {
  for (const char* name : names) {
    schema.parts.push_back(optional_field(name, type));
  }
}

ConnectSchema duration_schema() {
  ConnectSchema schema = struct_schema("io.debezium.time.StructuredDuration", {});
  add_fields(schema, {"years", "months", "days", "hours", "minutes"}, "int32");
  add_fields(schema, {"seconds"}, "int64");
  add_fields(schema, {"nanos", "precision"}, "int32");
  return schema;
}

ConnectSchema day_schema(const std::string& name) {
  ConnectSchema schema = struct_schema("io.debezium.time." + name, {});
  add_fields(schema, {"year"}, "int32");
  add_fields(schema, {"month", "day"}, "int8");
  return schema;
}

Mapping map_structured_temporal(const Column& column) {
  const WriterOptions detail{.width = column.length.value_or(-1)};
  if (column.type == kTime) {
    return {duration_schema(), kAsStructuredDuration, detail};
  }
  if (column.type == kDate) {
    ConnectSchema schema = day_schema("StructuredDate");
    add_fields(schema, {"specialValue"}, "string");
    return {schema, kAsStructuredDate};
  }
  const bool is_zoned = column.type == kTimestamp;
  ConnectSchema schema = day_schema(is_zoned ? "StructuredZonedTimestamp" : "StructuredTimestamp");
  add_fields(schema, {"hour", "minute", "second"}, "int8");
  add_fields(schema, {"nanos"}, "int32");
  if (is_zoned) {
    add_fields(schema, {"offsetSeconds"}, "int32");
    add_fields(schema, {"zoneId"}, "string");
  }
  add_fields(schema, {"specialValue"}, "string");
  add_fields(schema, {"precision"}, "int32");
  return {schema, is_zoned ? as_structured_timestamp<true>() : as_structured_timestamp<false>(),
          detail};
}

}  // namespace

Mapping map_temporal(const Column& column, const TypeModes& modes) {
  const int digits = column.length.value_or(0);
  if (modes.readable) {
    return map_readable_temporal(column.type, digits);
  }
  if (modes.time == TimeMode::kStructured) {
    return map_structured_temporal(column);
  }
  if (column.type == kTimestamp) {
    return {debezium_time("string", "ZonedTimestamp"),
            real_day(kIsoInstant),
            {.width = modes.release == Release::k19 ? kTrimmedFraction : digits}};
  }
  if (column.type == kTime) {
    return map_time(modes.time);
  }
  Mapping mapping = column.type == kDate ? map_date(modes.time) : map_date_time(modes.time, digits);
  mapping.detail.adjust_short_years = modes.lossy.moved_years;
  return mapping;
}

}  // namespace binwake::debezium
