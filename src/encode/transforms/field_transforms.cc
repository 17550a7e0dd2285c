#include "base/error.h"
#include "base/text.h"
#include "encode/transforms/params.h"

namespace binwake::transforms {
namespace {

// Splits a path at its dots. A name that contains a dot stands in backticks.
std::vector<std::string> steps_of(std::string_view path) {
  std::vector<std::string> steps;
  while (!path.empty()) {
    const bool is_quoted = path.starts_with('`');
    size_t end = std::min(path.find(is_quoted ? "`." : ".", is_quoted ? 1 : 0), path.size());
    end -= is_quoted && end == path.size() && end > 1 && path.ends_with('`') ? 1 : 0;
    steps.emplace_back(is_quoted ? path.substr(1, end - 1) : path.substr(0, end));
    path.remove_prefix(std::min(end + (is_quoted ? 2 : 1), path.size()));
  }
  return steps;
}

// A name that ends in ! makes a required field. Absent if the setting is not set.
std::optional<ConnectSchema> read_field(Params& params, const std::string& setting,
                                        const ConnectSchema& type) {
  std::string name = params.text(setting);
  const bool is_required = name.ends_with('!');
  name.resize(name.size() - (is_required || name.ends_with('?') ? 1 : 0));
  return name.empty() ? std::nullopt : std::optional(type.as(name, !is_required));
}

struct InsertField {
  void operator()(RecordTemplate& record, Part& part) const {
    Node& node = record.require_struct(part);
    plan::rebuild(node, nulls);
    const auto add_from = [&](const ConnectSchema& schema, const std::optional<Node>& source) {
      node.add(source ? Node{.schema = schema, .get = source->get} : Node::constant(schema, {}));
    };
    if (topic) {
      node.add(Node::constant(*topic, Datum::of_bytes(record.topic)));
    }
    if (partition) {
      add_from(*partition, record.partition);
    }
    if (timestamp) {
      add_from(*timestamp, record.epoch_millis);
    }
    if (fixed) {
      node.add(Node::constant(*fixed, Datum::of_bytes(*fixed_text)));
    }
  }

  NullPolicy nulls;
  std::optional<ConnectSchema> topic;
  std::optional<ConnectSchema> partition;
  std::optional<ConnectSchema> timestamp;
  std::optional<ConnectSchema> fixed;
  std::optional<std::string> fixed_text;
};

struct Flattening {
  void add_fields(Node node, const std::string& prefix, bool is_optional) {
    const bool is_null = record.open(node).is_null;
    is_optional = is_optional || node.schema.optional;
    for (const Node& field : node.fields) {
      const std::string name = prefix + field.name();
      if (field.schema.type == "map") {
        throw Error("the field {} is a map, which Flatten does not take", name);
      }
      if (field.schema.type == "struct") {
        add_fields(field, name + delimiter, is_optional);
        continue;
      }
      Node leaf = is_null ? field : field.with_default(record.nulls);
      leaf.schema = field.schema.as(name, is_optional || field.schema.optional);
      for (std::string& inherited : leaf.schema.inherited_names) {
        inherited.insert(0, prefix);
      }
      flat.add(std::move(leaf));
    }
  }

  RecordTemplate& record;
  const std::string& delimiter;
  Node flat;
};

}  // namespace

Transform make_extract_field(Params& params) {
  const std::string field = params.required("field");
  const bool is_path = params.choice("field.syntax.version", {"V1", "V2"}) == "V2";
  return {[steps = is_path ? steps_of(field) : std::vector{field}, which = params.part,
           nulls = params.null_policy()](RecordTemplate& record) {
    Part& part = record.*which;
    for (size_t i = 0; part && i < steps.size(); ++i) {
      part = record.field_of(*part, steps[i], nulls);
    }
  }};
}

Transform make_insert_field(Params& params) {
  using debezium::plain_schema;
  const InsertField insert{
      params.null_policy(),
      read_field(params, "topic.field", plain_schema("string")),
      read_field(params, "partition.field", plain_schema("int32")),
      read_field(params, "timestamp.field",
                 debezium::named_schema("int64", std::string(debezium::kTimestampName))),
      read_field(params, "static.field", plain_schema("string")),
      params.find("static.value"),
  };
  if (!params.text("offset.field").empty()) {
    params.error("offset.field", "is for sinks: a record has no offset before it is sent");
  } else if (insert.fixed && !insert.fixed_text) {
    params.required("static.value");
  } else if (!insert.topic && !insert.partition && !insert.timestamp && !insert.fixed) {
    params.error("type", "inserts nothing. Set static.field, topic.field or another field");
  }
  return {params.unless_null(insert)};
}

Transform make_flatten(Params& params) {
  return {params.unless_null(
      [delimiter = params.find("delimiter").value_or(".")](RecordTemplate& record, Part& part) {
        Flattening flattening{record, delimiter, Node::of_fields(part->schema.as(""), {})};
        flattening.add_fields(*part, "", false);
        part = std::move(flattening.flat);
      })};
}

Transform make_value_to_key(Params& params) {
  return {[names = params.required_list("fields"),
           nulls = params.null_policy()](RecordTemplate& record) {
    Node& value = record.require_struct(record.value);
    record.key = Node::of_fields(debezium::plain_schema("struct"), {});
    for (const std::string& name : names) {
      record.key->add(record.field_of(value, name, nulls));
    }
  }};
}

Transform make_set_schema_metadata(Params& params) {
  const std::string name = params.text("schema.name");
  const std::string version_text = params.text("schema.version");
  const int version = parse_number<int>(version_text).value_or(0);
  if (version < 1 && (name.empty() || !version_text.empty())) {
    params.error("schema.version",
                 "has to be a whole number from 1, unless only schema.name is set");
  }
  return {
      [which = params.part, name, version, nulls = params.null_policy()](RecordTemplate& record) {
        Part& part = record.*which;
        if (!part) {
          return;
        }
        part->schema.name = name.empty() ? part->schema.name : name;
        part->schema.version = version == 0 ? part->schema.version : version;
        if (part->schema.type == "struct") {
          plan::fill_defaults(record.open(*part), nulls);
        }
      }};
}

}  // namespace binwake::transforms
