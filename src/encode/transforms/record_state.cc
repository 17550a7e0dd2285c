#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

// An item of add.fields or add.headers.
struct Addition {
  // Empty for the envelope itself.
  std::string holder;
  std::string field;
  std::string name;
};

std::string default_holder(const std::string& field) {
  if (field == "id" || field == "total_order" || field == "data_collection_order") {
    return "transaction";
  }
  return field == "op" || field == "ts_ms" || field == "ts_us" || field == "ts_ns" ? "" : "source";
}

std::vector<Addition> read_additions(Params& params, const std::string& setting) {
  const std::string prefix = params.find(setting + ".prefix").value_or("__");
  std::vector<Addition> additions;
  for (const std::string& item : params.list(setting)) {
    const std::vector<std::string> sides = split(item, ':');
    const std::vector<std::string> path = split(sides.empty() ? "" : sides[0], '.');
    if (sides.size() > 2 || path.empty() || path.size() > 2) {
      params.error(setting,
                   fmt::format("has \"{}\": write op, source.db, or either with :NAME", item));
      continue;
    }
    additions.push_back({path.size() == 2 ? path[0] : default_holder(path[0]), path.back(),
                         prefix + (sides.size() == 2 ? sides[1] : join(path, "_"))});
  }
  return additions;
}

// Absent for a field that is not found, which Debezium leaves out.
std::optional<Node> node_for(RecordTemplate& record, Node& envelope, const Addition& addition) {
  Node holder = addition.holder.empty()
                    ? envelope
                    : record.field_of(envelope, addition.holder, NullPolicy::kKeep);
  const bool is_held = record.open(holder).find(addition.field) != nullptr;
  if (!is_held && envelope.find(addition.field) == nullptr) {
    record.log().warn_once("ExtractNewRecordState finds no field {} to add", addition.field);
    return std::nullopt;
  }
  Node node = record.field_of(is_held ? holder : envelope, addition.field, NullPolicy::kKeep);
  node.schema = node.schema.as(addition.name, true);
  node.schema.default_json.clear();
  return node;
}

enum class OnDelete : uint8_t { kDrop, kNull, kTombstone, kRewrite };

struct Unwrap {
  void operator()(RecordTemplate& record) const {
    if (record.is_null(record.value)) {
      for (const Addition& header : headers) {
        if (header.field == "op") {
          record.headers.push_back(Node::text(header.name, "d", true));
        }
      }
      record.is_dropped = !keeps_tombstones;
    } else if (record.has_envelope()) {
      unwrap(record, Node(record.open(*record.value)));
    }
  }

  void unwrap(RecordTemplate& record, Node envelope) const {
    for (const Addition& header : headers) {
      if (const std::optional<Node> node = node_for(record, envelope, header)) {
        record.headers.push_back(*node);
      }
    }
    record.value = record.field_of(envelope, "after", record.nulls);
    const bool is_delete = record.is_null(record.value);
    Part row = is_delete ? record.field_of(envelope, "before", record.nulls) : record.value;
    if (record.is_null(row) || (is_delete && on_delete == OnDelete::kDrop)) {
      record.is_dropped = true;
      return;
    }
    if (!route_field.empty()) {
      const bool is_filled = !is_delete && on_delete == OnDelete::kRewrite;
      route(record, record.field_of(*row, route_field, is_filled ? nulls : NullPolicy::kKeep));
    }
    if (!is_delete || on_delete == OnDelete::kRewrite) {
      record.value = finished(record, record.open(*row), envelope, is_delete);
    } else if (on_delete == OnDelete::kTombstone) {
      record.value.reset();
    }
    drop_fields(record);
  }

  Node finished(RecordTemplate& record, Node row, Node& envelope, bool is_delete) const {
    const bool rewrites = on_delete == OnDelete::kRewrite;
    plan::rebuild(row, rewrites ? nulls : NullPolicy::kKeep);
    if (rewrites) {
      row.add(Node::text("__deleted", is_delete ? "true" : "false", true));
    }
    for (const Addition& field : fields) {
      if (std::optional<Node> node = node_for(record, envelope, field)) {
        row.add(std::move(*node));
      }
    }
    return row;
  }

  static void route(RecordTemplate& record, const Node& field) {
    if (field.schema.type != "string") {
      throw Error("route.by.field names {}, which is not a string", field.name());
    }
    if (const std::string_view topic = record.evaluate(field).bytes; !trim(topic).empty()) {
      record.topic = topic;
    }
  }

  void drop_fields(RecordTemplate& record) const {
    const auto header = std::ranges::find(record.headers, drop_header, &Node::name);
    if (drop_header.empty() || header == record.headers.end()) {
      return;
    }
    if (header->schema.type != "array") {
      throw Error("the header {} is no list of ExtractChangedRecordState's", drop_header);
    }
    const auto is_dropped = [&](const Node& field) {
      const auto is_listed = [list = header->get, name = field.name()](plan::EvalContext& context) {
        return Datum::of_integer(std::ranges::count(list(context).parts(), name, &Datum::bytes));
      };
      return (field.schema.optional || !drops_only_optional) &&
             record.evaluate(is_listed).integer > 0;
    };
    for (Part* part : {&record.key, &record.value}) {
      if ((drops_from_key || part == &record.value) && !record.is_null(*part)) {
        Node& node = record.require_struct(*part);
        if (std::erase_if(node.fields, is_dropped) > 0) {
          plan::fill_defaults(node, record.nulls);
        }
      }
    }
  }

  std::vector<Addition> fields;
  std::vector<Addition> headers;
  std::string route_field;
  NullPolicy nulls;
  std::string drop_header;
  bool drops_from_key;
  bool drops_only_optional;
  OnDelete on_delete = OnDelete::kNull;
  bool keeps_tombstones = false;
};

void read_delete_handling(Params& params, Unwrap& unwrap) {
  using enum OnDelete;
  const std::string setting = "delete.tombstone.handling.mode";
  const bool has_old_setting = !params.text("delete.handling.mode").empty();
  const bool has_old_settings = !params.text("drop.tombstones").empty() || has_old_setting;
  const bool is_old_release = params.release < Release::k32;
  if (params.text(setting).empty() && (has_old_settings || is_old_release)) {
    const std::string mode = params.choice("delete.handling.mode", {"drop", "none", "rewrite"});
    unwrap.on_delete = mode == "drop" ? kDrop : (mode == "none" ? kNull : kRewrite);
    unwrap.keeps_tombstones = !params.flag("drop.tombstones", true);
    if (!is_old_release) {
      params.warn(
          has_old_setting ? "delete.handling.mode" : "drop.tombstones",
          "counts here, but Debezium 3.7 ignores it. " + setting + " means the same to both");
    }
    return;
  }
  const std::string mode = params.choice(
      setting, {"tombstone", "drop", "rewrite", "rewrite-with-tombstone", "delete-to-tombstone"});
  unwrap.keeps_tombstones = mode == "rewrite-with-tombstone";
  if (mode.starts_with("rewrite")) {
    unwrap.on_delete = kRewrite;
  } else if (mode != "tombstone") {
    unwrap.on_delete = mode == "drop" ? kDrop : kTombstone;
  }
}

// The names of the fields that differ between two images, or of those that do not.
plan::Getter names_of(const Node& before, const Node& after, bool differing) {
  if (before.is_null || after.is_null) {
    return [](plan::EvalContext&) { return Datum::of_parts({}); };
  }
  return [before = before.full_getter(), after = after.full_getter(), schema = after.full_schema(),
          differing](plan::EvalContext& context) {
    const std::span<const Datum> old_row = before(context).parts();
    const std::span<const Datum> new_row = after(context).parts();
    const std::span<Datum> names = context.arena.make_parts(new_row.size());
    size_t count = 0;
    for (size_t i = 0; i < std::min(old_row.size(), new_row.size()); ++i) {
      if ((old_row[i] != new_row[i]) == differing) {
        names[count++] = Datum::of_bytes(schema.parts[i].field);
      }
    }
    return Datum::of_parts(names.first(count));
  };
}

}  // namespace

Transform make_extract_new_record_state(Params& params) {
  Unwrap unwrap{
      read_additions(params, "add.fields"),
      read_additions(params, "add.headers"),
      params.text("route.by.field"),
      params.null_policy(),
      params.text("drop.fields.header.name"),
      params.flag("drop.fields.from.key", false),
      params.flag("drop.fields.keep.schema.compatible", true),
  };
  read_delete_handling(params, unwrap);
  Transform transform{.apply = unwrap, .unwraps = true};
  for (const Addition& field : unwrap.fields) {
    transform.added_fields[field.name] =
        field.holder.empty() ? field.field : field.holder + '.' + field.field;
  }
  if (!unwrap.route_field.empty()) {
    transform.route = [](const std::string&) { return std::string{plan::kTopicWildcard}; };
  }
  return transform;
}

Transform make_extract_changed_record_state(Params& params) {
  return {[changed = params.text("header.changed.name"),
           unchanged = params.text("header.unchanged.name")](RecordTemplate& record) {
    if (!record.has_envelope() || record.is_null(record.value)) {
      return;
    }
    Node before = record.field_of(*record.value, "before", NullPolicy::kKeep);
    Node after = record.field_of(*record.value, "after", NullPolicy::kKeep);
    for (const auto& [name, differing] : {std::pair{changed, true}, {unchanged, false}}) {
      ConnectSchema schema = debezium::array_schema(debezium::plain_schema("string").as("", true));
      schema.name = name;
      if (!name.empty()) {
        record.headers.push_back(
            {.schema = schema.as(name, true),
             .get = names_of(record.open(before), record.open(after), differing)});
      }
    }
  }};
}

}  // namespace binwake::transforms
