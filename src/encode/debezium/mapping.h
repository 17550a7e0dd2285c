#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/buffer.h"
#include "encode/debezium/connect_schema.h"
#include "encode/debezium/value_sinks.h"
#include "model/format_options.h"
#include "model/table.h"
#include "model/value.h"

namespace binwake::debezium {

// The outcome of writing a value.
enum class WriteResult : uint8_t {
  kExact,
  kRounded,
  kWrapped,
  kYearMoved,
  // For these three, nothing was written.
  kOversized,
  kNoSuchDay,
  kOutOfRange,
};

struct WriterOptions {
  // Digits of a second, or bytes of a bit field.
  int width = 0;
  bool adjust_short_years = false;
};

// Stands for as many digits of a second as the value needs.
constexpr int kTrimmedFraction = -1;

using JsonWriter = WriteResult (*)(Buffer& out, const Value& value, WriterOptions detail);

// Converts a column's values to JSON, or to a Datum for transforms and converters.
struct Writers {
  Writers() = default;
  // From a lambda with no captures that takes either sink of value_sinks.h and a value. Unless it
  // is always exact, it also takes the options, and returns a WriteResult.
  template <typename Write>
    requires std::is_empty_v<Write>
  constexpr Writers(Write /*write*/)
      : json([](Buffer& out, const Value& value, WriterOptions detail) {
          JsonSink sink(out);
          return call<Write>(sink, value, detail);
        }),
        datum(call<Write, DatumSink>) {}

  // For a JsonStyle, which changes how a value is printed and never the Connect value.
  [[nodiscard]] constexpr Writers printed_by(JsonWriter other) const {
    Writers copy = *this;
    copy.json = other;
    return copy;
  }

  JsonWriter json = nullptr;
  WriteResult (*datum)(DatumSink& out, const Value& value, WriterOptions detail) = nullptr;

 private:
  template <typename Write, typename Sink>
  static WriteResult call(Sink& out, const Value& value, [[maybe_unused]] WriterOptions detail) {
    if constexpr (std::invocable<Write, Sink&, const Value&>) {
      Write()(out, value);
      return WriteResult::kExact;
    } else {
      return Write()(out, value, detail);
    }
  }
};

// One column's Connect type, and the functions that convert its values.
struct Mapping {
  ConnectSchema schema;
  Writers write;
  WriterOptions detail;
};

Mapping map_column(const Column& column, const TypeModes& modes, const JsonStyle& style);
// The same for a column of a record's key.
Mapping map_key_column(const Column& column, const TypeModes& modes, const JsonStyle& style);

// map_column for each family of types.
Mapping map_number(const Column& column, const TypeModes& modes, const JsonStyle& style);
Mapping map_temporal(const Column& column, const TypeModes& modes);
Mapping map_text(const Column& column, const TypeModes& modes);
Mapping map_binary(const TypeModes& modes);
Mapping map_spatial(const Column& column, Release release);

// Whether a TinyIntOneToBooleanConverter applies to the column.
bool is_boolean_by_rule(std::span<const BooleanRule> rules, const TableId& table,
                        const Column& column);

void append_quoted_base64(Buffer& out, std::string_view bytes);

// The column's literal default, if it has one that reads as its type. Its bytes are in `storage`.
std::optional<Value> default_value(const Column& column, std::string& storage);

}  // namespace binwake::debezium
