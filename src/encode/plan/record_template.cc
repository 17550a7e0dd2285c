#include "encode/plan/record_template.h"

#include <algorithm>

#include "base/error.h"

namespace binwake::plan {

Node Node::constant(ConnectSchema schema, const Datum& datum) {
  const auto owner = std::make_shared<Arena>();
  Getter get = [owner, kept = owner->keep(datum)](EvalContext&) { return kept; };
  return {.schema = std::move(schema), .get = std::move(get), .is_constant = true};
}

Node Node::text(std::string field, std::string_view text, bool is_optional) {
  return constant(debezium::plain_schema("string").as(std::move(field), is_optional),
                  Datum::of_bytes(text));
}

Node Node::of_fields(ConnectSchema schema, std::vector<Node> fields) {
  schema.parts.clear();
  return {.schema = std::move(schema), .fields = std::move(fields)};
}

Node Node::named(std::string field) const {
  Node copy = *this;
  copy.schema.field = std::move(field);
  return copy;
}

Node* Node::find(std::string_view field) {
  const auto found = std::ranges::find(fields, field, &Node::name);
  return found == fields.end() ? nullptr : &*found;
}

void Node::add(Node field) {
  if (find(field.name()) != nullptr) {
    throw Error("it would have two fields named {}", field.name());
  }
  fields.push_back(std::move(field));
}

ConnectSchema Node::full_schema() const {
  ConnectSchema whole = schema;
  for (const Node& field : fields) {
    whole.parts.push_back(field.full_schema());
  }
  return whole;
}

Getter Node::full_getter() const {
  if (get) {
    return get;
  }
  if (is_null) {
    return [](EvalContext&) { return Datum(); };
  }
  std::vector<Getter> getters(fields.size());
  std::ranges::transform(fields, getters.begin(), &Node::full_getter);
  return [getters = std::move(getters)](EvalContext& context) {
    const std::span<Datum> parts = context.arena.make_parts(getters.size());
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[i] = getters[i](context);
    }
    return Datum::of_parts(parts);
  };
}

Datum Node::value() const {
  Arena arena;
  Buffer scratch;
  EvalContext none{.arena = arena, .scratch = scratch};
  return get(none);
}

Node Node::with_default(NullPolicy nulls) const {
  if (!schema.takes_default(nulls)) {
    return *this;
  }
  Arena arena;
  const Node fallback = constant(schema, datum_of_json(schema, schema.default_json, arena));
  Node copy = *this;
  copy.get = [own = get, other = fallback.get, warn = on_hidden_null](EvalContext& context) {
    const Datum datum = own(context);
    if (datum.is_null && warn) {
      warn();
    }
    return datum.is_null ? other(context) : datum;
  };
  return copy;
}

Node Node::mapped(ConnectSchema to, Mapper mapper) const {
  to.field = name();
  to.column = schema.column;
  to.inherited_names = schema.inherited_names;
  Getter getter = [own = full_getter(), mapper = std::move(mapper)](EvalContext& context) {
    const Datum datum = own(context);
    return datum.is_null ? datum : mapper(datum, context.arena);
  };
  return {.schema = std::move(to), .get = std::move(getter), .on_hidden_null = on_hidden_null};
}

Datum RecordTemplate::evaluate(const Node& node) {
  return node.is_constant ? context_.arena.keep(node.value()) : evaluate(node.get);
}

Datum RecordTemplate::evaluate(const Getter& get) {
  return guards_.emplace_back(Guard{get, context_.arena.keep(get(context_))}).result;
}

bool RecordTemplate::is_null(const Part& part) {
  if (!part || !part->get) {
    return !part || part->is_null;
  }
  if (part->is_constant) {
    return part->value().is_null;
  }
  const Getter presence = [get = part->get](EvalContext& context) {
    return Datum{.is_null = get(context).is_null};
  };
  return evaluate(presence).is_null;
}

Node& RecordTemplate::open(Node& node) {
  if (node.schema.type != "struct") {
    throw Error("it needs a struct, and has a value of the type {}", node.schema.type);
  }
  if (!node.get) {
    return node;
  }
  Node opened = Node::of_fields(node.schema, {});
  opened.is_null = is_null(node);
  for (size_t i = 0; i < node.schema.parts.size(); ++i) {
    const Getter part = [get = node.get, i](EvalContext& context) {
      return get(context).parts()[i];
    };
    const ConnectSchema& schema = node.schema.parts[i];
    opened.fields.push_back(opened.is_null ? Node::constant(schema, {})
                                           : Node{.schema = schema, .get = part});
  }
  return node = std::move(opened);
}

Node& RecordTemplate::require_struct(Part& part) {
  if (!part || open(*part).is_null) {
    throw Error("it needs a struct, and has null, as in a tombstone (see RecordIsTombstone)");
  }
  return *part;
}

Node RecordTemplate::field_of(Node& node, std::string_view name, NullPolicy policy) {
  const Node* field = open(node).find(name);
  if (field == nullptr) {
    throw Error("there is no field {}", name);
  }
  if (node.is_null) {
    return Node::constant(field->full_schema(), {});
  }
  return field->with_default(policy);
}

bool RecordTemplate::has_envelope() const {
  return value && value->schema.name.ends_with(".Envelope");
}

void fill_defaults(Node& node, NullPolicy nulls) {
  if (!node.is_null) {
    for (Node& field : node.fields) {
      field = field.with_default(nulls);
    }
  }
}

void rebuild(Node& node, NullPolicy nulls) {
  node.schema.optional = false;
  fill_defaults(node, nulls);
}

}  // namespace binwake::plan
