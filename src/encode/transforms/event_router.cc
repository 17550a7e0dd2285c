#include <algorithm>

#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

// How the outbox router turns a payload of JSON text into a struct.
struct PayloadStyle {
  // If false, such members are left out.
  bool keeps_nulls = false;
  bool keeps_empty_arrays = false;
  NameMode names = NameMode::kNone;
};

class NoSchema : public std::exception {};

ConnectSchema optional_of(const char* type) {
  return debezium::optional_field("", type);
}

// Bytes stand for a null, and so give way to any other type.
void merge(ConnectSchema& into, const ConnectSchema& other) {
  if (into.type == "bytes" || other.type == "bytes") {
    into = into.type == "bytes" ? other : into;
    return;
  }
  if (into.type != other.type) {
    throw NoSchema();
  }
  for (const ConnectSchema& part : other.parts) {
    const auto found = std::ranges::find(into.parts, part.field, &ConnectSchema::field);
    if (found == into.parts.end()) {
      into.parts.push_back(part);
    } else {
      merge(*found, part);
    }
  }
}

std::optional<ConnectSchema> schema_of(const Json& tree, const std::string& name,
                                       const PayloadStyle& style);

ConnectSchema schema_of_array(const Json& tree, const std::string& name,
                              const PayloadStyle& style) {
  ConnectSchema item = optional_of(tree.empty() ? "string" : "bytes");
  for (const Json& element : tree) {
    const auto each = schema_of(element, element.is_object() ? name : "", style);
    if (!each && !element.is_null()) {
      throw NoSchema();
    }
    merge(item, each.value_or(optional_of("bytes")));
  }
  if (item.type == "bytes" && !style.keeps_nulls) {
    throw NoSchema();
  }
  return debezium::array_schema(item).as("", true);
}

ConnectSchema schema_of_object(const Json& tree, const std::string& name,
                               const PayloadStyle& style) {
  ConnectSchema schema = debezium::struct_schema(name, {}, 0).as("", true);
  for (const auto& [key, value] : tree.items()) {
    const std::string field = debezium::adjusted_field_name(key, style.names);
    if (style.names != NameMode::kNone &&
        std::ranges::count(schema.parts, field, &ConnectSchema::field) > 0) {
      throw NoSchema();
    }
    if (const auto part = schema_of(value, name.empty() ? field : name + '.' + field, style)) {
      schema.parts.push_back(part->as(field, true));
    }
  }
  return schema;
}

std::optional<ConnectSchema> schema_of(const Json& tree, const std::string& name,
                                       const PayloadStyle& style) {
  constexpr double kWholeMax = 9.2e18;
  if (tree.is_null()) {
    return style.keeps_nulls ? std::optional(optional_of("bytes")) : std::nullopt;
  }
  if (tree.is_object()) {
    return schema_of_object(tree, name, style);
  }
  if (tree.is_array()) {
    return tree.empty() && !style.keeps_empty_arrays
               ? std::nullopt
               : std::optional(schema_of_array(tree, name, style));
  }
  if (!tree.is_number()) {
    return optional_of(tree.is_string() ? "string" : "boolean");
  }
  // A whole number that no long holds would lose digits.
  if (tree.is_number_unsigned()
          ? tree.get<uint64_t>() > INT64_MAX
          : tree.is_number_float() && std::abs(tree.get<double>()) > kWholeMax) {
    throw NoSchema();
  }
  if (tree.is_number_float()) {
    return optional_of("double");
  }
  const auto whole = tree.get<int64_t>();
  return optional_of(whole < INT32_MIN || whole > INT32_MAX ? "int64" : "int32");
}

Datum datum_of(const Json& tree, const ConnectSchema& schema, const PayloadStyle& style,
               plan::Arena& arena) {
  if (tree.is_string()) {
    return arena.keep(tree.get_ref<const std::string&>());
  }
  if (tree.is_primitive()) {
    if (tree.is_number_float()) {
      return Datum::of_real(tree.get<double>());
    }
    return tree.is_null() ? Datum()
                          : Datum::of_integer(tree.is_boolean() ? int64_t{tree.get<bool>()}
                                                                : tree.get<int64_t>());
  }
  const std::span<Datum> parts =
      arena.make_parts(tree.is_array() ? tree.size() : schema.parts.size());
  if (tree.is_array()) {
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[i] = datum_of(tree[i], schema.parts.at(0), style, arena);
    }
    return Datum::of_parts(parts);
  }
  for (const auto& [key, value] : tree.items()) {
    const auto part = std::ranges::find(
        schema.parts, debezium::adjusted_field_name(key, style.names), &ConnectSchema::field);
    const bool is_left_out =
        value.is_array() && value.empty() && part != schema.parts.end() && part->type != "array";
    if (part != schema.parts.end() && !is_left_out) {
      parts[part - schema.parts.begin()] = datum_of(value, *part, style, arena);
    }
  }
  return Datum::of_parts(parts);
}

std::optional<ConnectSchema> schema_of_text(std::string_view text, const std::string& name,
                                            const PayloadStyle& style) {
  constexpr int kDepthMax = 100;
  const auto limit = [](int depth, Json::parse_event_t, Json&) {
    return depth <= kDepthMax ? true : throw NoSchema();
  };
  try {
    const Json tree = text.starts_with('{') ? Json::parse(text, limit, false) : Json();
    return tree.is_object() ? schema_of(tree, name, style) : std::nullopt;
  } catch (const NoSchema&) {
    return std::nullopt;
  }
}

// The current record's payload as a struct, with a schema inferred from its content. Text that is
// not an object, or for which no schema can be inferred, stays as it is.
Node expanded(RecordTemplate& record, const Node& payload, const PayloadStyle& style) {
  // The guard is the schema's text, so that all payloads of one shape share a plan.
  const auto found = std::make_shared<std::optional<ConnectSchema>>();
  record.evaluate([found, payload, style](plan::EvalContext& context) {
    *found = schema_of_text(payload.get(context).bytes, payload.name(), style);
    Buffer text;
    found->value_or(ConnectSchema()).append_json(text);
    return context.arena.keep(text.view());
  });
  if (!*found) {
    if (!record.is_null(payload)) {
      record.log().warn_once(
          "an outbox payload is no JSON object, or mixes types in an array, and stays a string");
    }
    return payload;
  }
  return payload.mapped(**found, [schema = **found, style](const Datum& datum, plan::Arena& arena) {
    return datum_of(Json::parse(datum.bytes), schema, style, arena);
  });
}

const std::string kDefaultRegex = "(?<routedByValue>.*)";
const std::string kDefaultReplacement = "outbox.event.${routedByValue}";

struct Placement {
  std::string field;
  // "header", "envelope" or "partition".
  std::string place;
  std::string alias;
};

Node event_field(RecordTemplate& record, Node& holder, std::string_view name) {
  return record.field_of(holder, name, record.nulls);
}

Node typed_field(RecordTemplate& record, Node& row, const std::string& name,
                 std::string_view type) {
  Node field = event_field(record, row, name);
  if (field.schema.type != type) {
    throw Error("the field {} has the type {}, and has to be {}", name, field.schema.type, type);
  }
  return field;
}

struct EventRouter {
  void operator()(RecordTemplate& record) const {
    if (record.is_null(record.value)) {
      record.is_dropped = true;
      return;
    }
    if (!record.has_envelope()) {
      return;
    }
    Node envelope = *record.value;
    const std::string_view operation = record.evaluate(event_field(record, envelope, "op")).bytes;
    if (operation == "u" && fails_on_update) {
      throw Error("an outbox row was updated, and table.op.invalid.behavior is fatal");
    }
    if (operation == "u") {
      record.log().warn_once("updates of the outbox behind {} are not published", record.topic);
    }
    record.is_dropped = operation == "u" || operation == "d" || operation == "t";
    if (!record.is_dropped) {
      Part row = event_field(record, envelope, "after");
      route(record, record.require_struct(row), event_field(record, envelope, "ts_ms"));
    }
  }

  void route(RecordTemplate& record, Node& row, const Node& now) const {
    Node payload = event_field(record, row, payload_field);
    record.epoch_millis = time_field.empty() ? now : time_of(record, row, now);
    record.headers.push_back(event_field(record, row, id_field).named("id"));
    const bool is_tombstone = drops_empty_payload && is_empty(record, payload);
    if (expands && payload.schema.type == "string") {
      payload = expanded(record, payload, *expands);
    }
    const Datum routed = record.evaluate(typed_field(record, row, route_field, "string"));
    if (routed.is_null) {
      throw Error("the field {} is null, so the record has no topic", route_field);
    }
    const std::string route_text(routed.bytes);
    record.topic = topic->apply(route_text).value_or(route_text);
    record.key = event_field(record, row, key_field);
    record.partition.reset();

    ConnectSchema schema = debezium::struct_schema(row.schema.name, {}, 0);
    schema.name.insert(schema.name.rfind('.') + 1, route_text + '.');
    Node wrapped = Node::of_fields(schema, {payload.named("payload")});
    place_fields(record, row, wrapped);
    const bool is_wrapped = std::ranges::count(placements, "envelope", &Placement::place) > 0;
    if (is_wrapped && !version_field.empty()) {
      wrapped.schema.version = static_cast<int>(
          record.evaluate(typed_field(record, row, version_field, "int32")).integer);
    }
    record.value = is_tombstone ? Part() : (is_wrapped ? wrapped : payload);
  }

  void place_fields(RecordTemplate& record, Node& row, Node& wrapped) const {
    for (const Placement& each : placements) {
      if (ignores_missing && row.find(each.field) == nullptr) {
        continue;
      }
      if (each.place == "partition") {
        record.partition = typed_field(record, row, each.field, "int32");
      } else if (each.place == "header") {
        record.headers.push_back(event_field(record, row, each.field).named(each.alias));
      } else {
        wrapped.add(event_field(record, row, each.field).named(each.alias));
      }
    }
  }

  Node time_of(RecordTemplate& record, Node& row, const Node& now) const {
    if (const Node field = event_field(record, row, time_field);
        field.schema.name == debezium::kReadableDateTimeName) {
      return {.get = [own = field.get, now = now.get](plan::EvalContext& context) {
        const std::optional<DateTime> time = debezium::parse_readable_time(own(context).bytes);
        return time && time->is_real() ? Datum::of_integer(time->epoch_micros() / 1000)
                                       : now(context);
      }};
    }
    const Node field = typed_field(record, row, time_field, "int64");
    const std::string& name = field.schema.name;
    if (!name.starts_with("io.debezium.time.") || !name.ends_with("Timestamp")) {
      throw Error("the field {} is not a DATETIME", time_field);
    }
    const int64_t unit =
        name.ends_with("NanoTimestamp") ? 1'000'000 : (name.ends_with("MicroTimestamp") ? 1000 : 1);
    return {.get = [own = field.get, now = now.get, unit](plan::EvalContext& context) {
      const Datum time = own(context);
      return time.is_null ? now(context) : Datum::of_integer(time.integer / unit);
    }};
  }

  static bool is_empty(RecordTemplate& record, const Node& payload) {
    const auto guard = [payload](plan::EvalContext& context) {
      const Datum datum = payload.get(context);
      const bool is_blank = payload.schema.type == "string" && trim(datum.bytes).empty();
      return Datum::of_integer(datum.is_null || is_blank ? 1 : 0);
    };
    return record.evaluate(guard).integer != 0;
  }

  std::string id_field;
  std::string key_field;
  std::string payload_field;
  std::string time_field;
  std::string version_field;
  std::string route_field;
  std::optional<Substitution> topic;
  bool drops_empty_payload;
  bool fails_on_update;
  bool ignores_missing;
  std::vector<Placement> placements;
  std::optional<PayloadStyle> expands;
};

std::vector<Placement> read_placements(Params& params) {
  const std::string setting = "table.fields.additional.placement";
  std::vector<Placement> placements;
  for (const std::string& item : params.list(setting)) {
    const std::vector<std::string> words = split(item, ':');
    const std::string place = words.size() == 2 || words.size() == 3 ? to_lower(words[1]) : "";
    if (place == "header" || place == "envelope" || place == "partition") {
      placements.push_back({words[0], place, words.size() == 3 ? words[2] : words[0]});
    } else {
      params.error(setting,
                   fmt::format("has \"{}\": write COLUMN:PLACE or COLUMN:PLACE:NAME, where "
                               "PLACE is header, envelope or partition",
                               item));
    }
  }
  return placements;
}

// A value that another expression does not match becomes the topic as it is.
std::string start_of_all_topics(Params& params) {
  const std::string replacement = params.text("route.topic.replacement", kDefaultReplacement);
  return params.text("route.topic.regex", kDefaultRegex) == kDefaultRegex
             ? replacement.substr(0, replacement.find_first_of("$\\"))
             : "";
}

}  // namespace

Transform make_event_router(Params& params) {
  for (const char* unused : {"table.field.event.type", "tracing.span.context.field",
                             "tracing.operation.name", "tracing.with.context.field.only"}) {
    params.find(unused);
  }
  const PayloadStyle style{
      params.choice("table.json.payload.null.behavior", {"ignore", "optional_bytes"}) != "ignore",
      params.choice("table.json.payload.empty.array.behavior", {"ignore", "optional_string"}) !=
          "ignore",
      params.name_mode("field.name.adjustment.mode"),
  };
  const EventRouter router{
      params.text("table.field.event.id", "id"),
      params.text("table.field.event.key", "aggregateid"),
      params.text("table.field.event.payload", "payload"),
      params.text("table.field.event.timestamp"),
      params.text("table.field.event.schema.version"),
      params.text("route.by.field", "aggregatetype"),
      params.substitution("route.topic.regex", "route.topic.replacement", kDefaultRegex,
                          kDefaultReplacement),
      params.flag("route.tombstone.on.empty.payload", false),
      params.choice("table.op.invalid.behavior", {"warn", "error", "fatal"}) == "fatal",
      params.choice("table.field.additional.missing", {"error", "ignore"}) == "ignore",
      read_placements(params),
      params.flag("table.expand.json.payload", false) ? std::optional(style) : std::nullopt,
  };
  const std::string names = start_of_all_topics(params) + plan::kTopicWildcard;
  return {.apply = router,
          .route = [names](const std::string&) { return std::string(names); },
          .is_outbox = true};
}

}  // namespace binwake::transforms
