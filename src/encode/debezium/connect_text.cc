#include "encode/debezium/connect_text.h"

#include <cctz/time_zone.h>

#include "base/binary_text.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/json_text.h"
#include "base/text.h"
#include "encode/debezium/decimal_text.h"
#include "encode/debezium/lossy_forms.h"
#include "encode/debezium/mapping.h"
#include "model/calendar.h"

namespace binwake::debezium {
namespace {

std::string in_utc(const char* layout, int64_t epoch_millis) {
  return cctz::format(layout, cctz::time_point<Millis>(Millis(epoch_millis)),
                      cctz::utc_time_zone());
}

// Connect tells a date from a time from both by the value alone.
std::string connect_date_text(int64_t millis) {
  constexpr int64_t kMillisPerDay = kSecondsPerDay * 1000;
  if (millis < kMillisPerDay) {
    return in_utc("%H:%M:%E3SZ", millis);
  }
  return in_utc(millis % kMillisPerDay == 0 ? "%E4Y-%m-%d" : "%E4Y-%m-%dT%H:%M:%E3SZ", millis);
}

// A boolean or an integer.
void append_integral(Buffer& out, Kind kind, const Datum& datum) {
  if (kind == Kind::kBoolean && !datum.is_oversized) {
    out.append(datum.integer != 0 ? "true" : "false");
  } else if (kind == Kind::kInteger && datum.is_oversized) {
    out.append_number(static_cast<uint64_t>(datum.integer));
  } else {
    out.append_number(datum.integer);
  }
}

// Returns false for what is not a number or a boolean.
bool append_number(Buffer& out, const ConnectSchema& schema, const Datum& datum) {
  const Kind kind = kind_of(schema);
  if (schema.name == kDecimalName) {
    append_java_decimal(out, decimal_of_unscaled(datum.bytes, scale_of(schema)));
  } else if (kind == Kind::kBoolean || kind == Kind::kInteger) {
    append_integral(out, kind, datum);
  } else if (kind == Kind::kFloat || kind == Kind::kDouble) {
    Buffer text;
    if (kind == Kind::kFloat) {
      append_java_number(text, static_cast<float>(datum.real));
    } else {
      append_java_number(text, datum.real);
    }
    const size_t quotes = text.view().starts_with('"') ? 1 : 0;
    out.append(text.view().substr(quotes, text.size() - (2 * quotes)));
  } else {
    return false;
  }
  return true;
}

void append_quoted(Buffer& out, std::string_view text) {
  out.append('"');
  for (const char c : text) {
    out.append(c == '"' || c == '\\' ? "\\" : "");
    out.append(c);
  }
  out.append('"');
}

const ConnectSchema& schema_of_part(const ConnectSchema& schema, size_t index) {
  return schema.parts[index % schema.parts.size()];
}

DatumWriter struct_writer(const ConnectSchema& schema, const JsonStyle& style) {
  std::vector<std::pair<std::string, DatumWriter>> fields;
  for (const ConnectSchema& part : schema.parts) {
    std::string prefix = (fields.empty() ? "" : ",") + json_string(part.field) + ':';
    fields.emplace_back(std::move(prefix), json_writer(part, style));
  }
  return [fields](Buffer& out, const Datum& datum) {
    out.append('{');
    for (size_t i = 0; i < fields.size(); ++i) {
      out.append(fields[i].first);
      fields[i].second(out, datum.parts()[i]);
    }
    out.append('}');
  };
}

DatumWriter collection_writer(const ConnectSchema& schema, const JsonStyle& style) {
  const bool is_map = schema.type == "map";
  return
      [is_map, write = json_writer(schema.parts.back(), style)](Buffer& out, const Datum& datum) {
        out.append(is_map ? '{' : '[');
        const std::span<const Datum> parts = datum.parts();
        for (size_t i = 0; i < parts.size(); ++i) {
          out.append(i == 0 ? "" : ",");
          if (is_map) {
            append_json_string(out, parts[i++].bytes);
            out.append(':');
          }
          write(out, parts[i]);
        }
        out.append(is_map ? '}' : ']');
      };
}

DatumWriter present_writer(const ConnectSchema& schema, const JsonStyle& style) {
  if (schema.name == kDecimalName && style.numeric_decimals) {
    return [scale = scale_of(schema)](Buffer& out, const Datum& datum) {
      append_java_decimal(out, decimal_of_unscaled(datum.bytes, scale));
    };
  }
  switch (const Kind kind = kind_of(schema)) {
    case Kind::kBoolean:
    case Kind::kInteger:
      return [kind, has_schema = style.with_schema, column = schema.column](Buffer& out,
                                                                            const Datum& each) {
        if (each.is_oversized && has_schema) [[unlikely]] {
          refuse_oversized(column, kind == Kind::kBoolean);
        }
        append_integral(out, kind, each);
      };
    case Kind::kFloat:
      return [](Buffer& out, const Datum& each) {
        append_java_number(out, static_cast<float>(each.real));
      };
    case Kind::kDouble:
      return [](Buffer& out, const Datum& each) { append_java_number(out, each.real); };
    case Kind::kString:
      return [](Buffer& out, const Datum& each) { append_json_string(out, each.bytes); };
    case Kind::kBytes:
      return [](Buffer& out, const Datum& each) { append_quoted_base64(out, each.bytes); };
    case Kind::kStruct:
      return struct_writer(schema, style);
    default:
      return collection_writer(schema, style);
  }
}

}  // namespace

bool is_java_date(const ConnectSchema& schema) {
  return schema.name == kDateName || schema.name == kTimeName || schema.name == kTimestampName;
}

std::optional<DateTime> parse_readable_time(std::string_view text) {
  text.remove_suffix(text.ends_with('Z') ? 1 : 0);
  return DateTime::parse(text);
}

int scale_of(const ConnectSchema& decimal) {
  return parse_number<int>(decimal.parameter("scale")).value_or(0);
}

int64_t millis_of_java_date(const ConnectSchema& schema, const Datum& datum) {
  return datum.integer * (schema.name == kDateName ? kSecondsPerDay * 1000 : 1);
}

void append_embedded_text(Buffer& out, const ConnectSchema& schema, Datum datum) {
  Arena arena;
  if (datum.is_null && schema.takes_default(NullPolicy::kKeepInColumns)) {
    datum = datum_of_json(schema, schema.default_json, arena);
  }
  const Kind kind = kind_of(schema);
  if (datum.is_null) {
    out.append("null");
  } else if (kind == Kind::kString || (kind == Kind::kBytes && schema.name != kDecimalName)) {
    Buffer text;
    append_connect_text(text, schema, datum);
    append_quoted(out, text.view());
  } else {
    append_connect_text(out, schema, datum);
  }
}

void append_connect_text(Buffer& out, const ConnectSchema& schema, const Datum& datum) {
  const Kind kind = kind_of(schema);
  if (is_java_date(schema)) {
    out.append(connect_date_text(millis_of_java_date(schema, datum)));
  } else if (kind == Kind::kString) {
    out.append(datum.bytes);
  } else if (kind >= Kind::kStruct) {
    out.append(kind == Kind::kArray ? '[' : '{');
    for (size_t i = 0; i < datum.parts().size(); ++i) {
      out.append(i == 0 ? "" : (kind == Kind::kMap && i % 2 == 1 ? ":" : ","));
      if (kind == Kind::kStruct) {
        append_quoted(out, schema.parts[i].field);
        out.append(':');
      }
      append_embedded_text(out, schema_of_part(schema, i), datum.parts()[i]);
    }
    out.append(kind == Kind::kArray ? ']' : '}');
  } else if (!append_number(out, schema, datum)) {
    append_base64(out, datum.bytes);
  }
}

void append_java_text(Buffer& out, const ConnectSchema& schema, const Datum& datum) {
  const Kind kind = kind_of(schema);
  if (datum.is_null) {
    out.append("null");
  } else if (is_java_date(schema)) {
    out.append(in_utc("%a %b %d %H:%M:%S UTC %Y", millis_of_java_date(schema, datum)));
  } else if (kind == Kind::kString) {
    out.append(datum.bytes);
  } else if (kind == Kind::kStruct) {
    out.append("Struct{");
    std::string_view separator;
    for (size_t i = 0; i < datum.parts().size(); ++i) {
      if (!datum.parts()[i].is_null) {
        out.append(std::exchange(separator, ","));
        out.append(schema.parts[i].field + '=');
        append_java_text(out, schema.parts[i], datum.parts()[i]);
      }
    }
    out.append('}');
  } else if (kind > Kind::kStruct) {
    out.append(kind == Kind::kArray ? '[' : '{');
    for (size_t i = 0; i < datum.parts().size(); ++i) {
      out.append(i == 0 ? "" : (kind == Kind::kMap && i % 2 == 1 ? "=" : ", "));
      append_java_text(out, schema_of_part(schema, i), datum.parts()[i]);
    }
    out.append(kind == Kind::kArray ? ']' : '}');
  } else if (!append_number(out, schema, datum)) {
    // Connect only.
    throw Error(Fault{"bytes_as_string", schema.field},
                "the field {} holds bytes, which StringConverter cannot write. Set "
                "binary.handling.mode=base64, or use another converter",
                schema.field);
  }
}

DatumWriter json_writer(const ConnectSchema& schema, const JsonStyle& style) {
  DatumWriter write = present_writer(schema, style);
  Buffer for_null;
  if (schema.takes_default(style.nulls)) {
    Arena arena;
    write(for_null, datum_of_json(schema, schema.default_json, arena));
  } else if (schema.optional) {
    for_null.append("null");
  }
  return [write = std::move(write), for_null = for_null.str(), name = schema.field](
             Buffer& out, const Datum& datum) {
    if (!datum.is_null) {
      write(out, datum);
    } else if (!for_null.empty()) {
      out.append(for_null);
    } else {
      throw Error(Fault{"null_field", std::string(name)},
                  "the field {} is null, which its schema forbids. Check the transforms", name);
    }
  };
}

}  // namespace binwake::debezium
