#include <cmath>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "encode/debezium/connect_text.h"
#include "encode/debezium/decimal_text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

using plan::Arena;
using plan::Kind;

// As Java narrows: the high bits are dropped.
int64_t narrowed(int64_t number, int bits) {
  return static_cast<int64_t>(static_cast<uint64_t>(number) << (64 - bits)) >> (64 - bits);
}

// Java saturates at the limits of a long or an int, and then narrows.
int64_t integer_of_real(double real, int bits) {
  const int64_t most = bits == 64 ? INT64_MAX : INT32_MAX;
  if (std::isnan(real)) {
    return 0;
  }
  if (std::abs(real) >= static_cast<double>(most) + 1) {
    return real < 0 ? -most - 1 : most;
  }
  return static_cast<int64_t>(real);
}

int64_t integer_of_decimal(std::string_view text) {
  uint64_t whole = 0;
  for (const char c : text.substr(0, text.find('.'))) {
    whole = is_digit(c) ? (whole * 10) + static_cast<uint64_t>(c - '0') : whole;
  }
  return static_cast<int64_t>(text.starts_with('-') ? 0 - whole : whole);
}

class Caster {
 public:
  Caster(const ConnectSchema& from, const ConnectSchema& to)
      : from_(from),
        from_kind_(plan::kind_of(from)),
        to_kind_(plan::kind_of(to)),
        to_type_(to.type),
        bits_(parse_number<int>(to.type.substr(3)).value_or(64)) {}

  Datum operator()(const Datum& datum, Arena& arena) const {
    const bool is_decimal = from_.name == debezium::kDecimalName;
    if (from_kind_ >= Kind::kStruct ||
        (from_kind_ == Kind::kBytes && !is_decimal && to_kind_ != Kind::kString)) {
      fail();
    }
    if (to_kind_ == Kind::kString) {
      Buffer text;
      debezium::append_connect_text(text, from_, datum);
      return arena.keep(text.view());
    }
    if (datum.is_oversized && from_kind_ == Kind::kInteger) {
      return of_unsigned(datum);
    }
    if (from_kind_ == Kind::kString) {
      return of_text(datum.bytes);
    }
    const std::string decimal =
        is_decimal ? debezium::decimal_of_unscaled(datum.bytes, debezium::scale_of(from_)) : "";
    const bool is_real = from_kind_ == Kind::kFloat || from_kind_ == Kind::kDouble;
    if (to_kind_ == Kind::kFloat || to_kind_ == Kind::kDouble) {
      if (is_decimal) {
        return of_text(decimal);
      }
      return is_real ? real_of(datum.real) : real_of(datum.integer);
    }
    int64_t whole = is_decimal ? integer_of_decimal(decimal) : datum.integer;
    whole = is_real ? integer_of_real(datum.real, bits_) : whole;
    return Datum::of_integer(to_kind_ == Kind::kBoolean ? whole != 0 : narrowed(whole, bits_));
  }

 private:
  template <typename Number>
  [[nodiscard]] Datum real_of(Number number) const {
    return Datum::of_real(to_kind_ == Kind::kFloat ? static_cast<float>(number)
                                                   : static_cast<double>(number));
  }

  [[nodiscard]] Datum of_unsigned(const Datum& datum) const {
    if (to_kind_ == Kind::kInteger) {
      return bits_ == 64 ? datum : Datum::of_integer(narrowed(datum.integer, bits_));
    }
    return to_kind_ == Kind::kBoolean ? Datum::of_integer(1)
                                      : real_of(static_cast<uint64_t>(datum.integer));
  }

  [[nodiscard]] Datum of_text(std::string_view text) const {
    if (to_kind_ == Kind::kBoolean) {
      return Datum::of_integer(equal_ignoring_case(text, "true") ? 1 : 0);
    }
    text = to_kind_ == Kind::kInteger ? text : trim(text);
    text.remove_prefix(text.starts_with('+') ? 1 : 0);
    if (to_kind_ == Kind::kInteger) {
      const auto whole = parse_number<int64_t>(text);
      if (!whole || narrowed(*whole, bits_) != *whole) {
        fail();
      }
      return Datum::of_integer(*whole);
    }
    if (const auto real = parse_number<float>(text); real && to_kind_ == Kind::kFloat) {
      return Datum::of_real(*real);
    }
    const auto real = parse_number<double>(text);
    if (!real) {
      fail();
    }
    return real_of(*real);
  }

  [[noreturn]] void fail() const {
    throw Error(Fault{"cast_failed", from_.field},
                "Cast cannot turn a {} in the field {} into {}. Correct its spec, or the row",
                from_.type, from_.field, to_type_);
  }

  ConnectSchema from_;
  Kind from_kind_;
  Kind to_kind_;
  std::string to_type_;
  int bits_;
};

Node cast(const Node& node, ConnectSchema to) {
  const Caster caster(node.schema, to);
  to.optional = node.schema.optional;
  to.default_json.clear();
  if (!node.schema.default_json.empty()) {
    Arena arena;
    Buffer text;
    const Datum fallback = plan::datum_of_json(node.schema, node.schema.default_json, arena);
    debezium::json_writer(to, {})(text, caster(fallback, arena));
    to.default_json = text.str();
  }
  return node.mapped(std::move(to), caster);
}

// The target type of each field. The empty name stands for the whole value.
std::map<std::string, std::string> read_spec(Params& params) {
  static const std::map<std::string, std::string> types = {
      {"int8", "int8"},     {"int16", "int16"},    {"int32", "int32"},     {"int64", "int64"},
      {"float32", "float"}, {"float64", "double"}, {"boolean", "boolean"}, {"string", "string"},
  };
  std::map<std::string, std::string> casts;
  const std::vector<std::string> items = params.required_list("spec");
  for (const std::string& item : items) {
    const std::vector<std::string> words = split(item, ':');
    const auto type = types.find(words.empty() ? "" : to_lower(words.back()));
    if (type == types.end() || words.size() > 2 || (words.size() == 1 && items.size() > 1)) {
      params.error("spec", fmt::format("has \"{}\": write one type, or field:type with commas. The "
                                       "types are int8 to int64, float32, float64, boolean, string",
                                       item));
    } else {
      casts[words.size() == 1 ? "" : words[0]] = type->second;
    }
  }
  return casts;
}

}  // namespace

Transform make_cast(Params& params) {
  return {params.unless_null([casts = read_spec(params), nulls = params.null_policy()](
                                 RecordTemplate& record, Part& part) {
    if (casts.contains("")) {
      ConnectSchema to = part->schema;
      to.type = casts.at("");
      // A name that Connect converts by would no longer fit the value.
      to.name = to.name.starts_with("org.apache.kafka.") ? "" : to.name;
      part = cast(*part, to);
      return;
    }
    Node& node = record.require_struct(part);
    plan::fill_defaults(node, nulls);
    for (Node& field : node.fields) {
      if (const auto type = casts.find(field.name()); type != casts.end()) {
        field = cast(field, debezium::plain_schema(type->second));
      }
    }
  })};
}

}  // namespace binwake::transforms
