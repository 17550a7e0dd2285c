#pragma once

#include <functional>
#include <string_view>

#include "encode/debezium/connect_value.h"

namespace binwake::debezium {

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

// A boolean or an integer.
inline void append_integral(Buffer& out, Kind kind, const Datum& datum) {
  if (kind == Kind::kBoolean && !datum.is_oversized) {
    out.append(datum.integer != 0 ? "true" : "false");
  } else if (kind == Kind::kInteger && datum.is_oversized) {
    out.append_number(static_cast<uint64_t>(datum.integer));
  } else {
    out.append_number(datum.integer);
  }
}

// The datum must not be null for these two.
void append_connect_text(Buffer& out, const ConnectSchema& schema, const Datum& datum);
// As Java's toString() does. Throws Error for bytes, where that gives only an address.
void append_java_text(Buffer& out, const ConnectSchema& schema, const Datum& datum);

}  // namespace binwake::debezium
