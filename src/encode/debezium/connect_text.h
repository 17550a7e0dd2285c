#pragma once

#include <functional>
#include <string_view>

#include "encode/debezium/connect_value.h"
#include "model/calendar.h"

namespace binwake::debezium {

// Readable times are strings as MySQL has them, so they may be zero dates. A timestamp is in UTC.
constexpr std::string_view kReadableDateName = "binwake.time.Date";
constexpr std::string_view kReadableTimeName = "binwake.time.Time";
constexpr std::string_view kReadableDateTimeName = "binwake.time.DateTime";
constexpr std::string_view kReadableTimestampName = "binwake.time.Timestamp";

constexpr std::string_view kDecimalName = "org.apache.kafka.connect.data.Decimal";
constexpr std::string_view kDateName = "org.apache.kafka.connect.data.Date";
constexpr std::string_view kTimeName = "org.apache.kafka.connect.data.Time";
constexpr std::string_view kTimestampName = "org.apache.kafka.connect.data.Timestamp";

// Whether Connect holds its values as java.util.Date.
bool is_java_date(const ConnectSchema& schema);
int scale_of(const ConnectSchema& decimal);

int64_t millis_of_java_date(const ConnectSchema& schema, const Datum& datum);

using DatumWriter = std::function<void(Buffer&, const Datum&)>;

// Writes values of this schema as JsonConverter does. The writer throws Error for a null in a
// required field.
DatumWriter json_writer(const ConnectSchema& schema, const JsonStyle& style);

// Connect's text for a value inside a struct, which is nearly JSON.
void append_embedded_text(Buffer& out, const ConnectSchema& schema, Datum datum);
// Connect's text for a whole value, which must not be null.
void append_connect_text(Buffer& out, const ConnectSchema& schema, const Datum& datum);
// As Java's toString() does. Throws Error for bytes, where that gives only an address.
void append_java_text(Buffer& out, const ConnectSchema& schema, const Datum& datum);

// Reads a readable DATETIME or TIMESTAMP.
std::optional<DateTime> parse_readable_time(std::string_view text);

}  // namespace binwake::debezium
