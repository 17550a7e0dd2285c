
#include <algorithm>
#include <functional>
#include <map>

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"
#include "encode/debezium/decimal_text.h"
#include "encode/transforms/params.h"
#include "model/bad_event.h"
#include "model/table.h"

namespace binwake::transforms {
namespace {

using plan::Kind;

std::optional<Datum> mask_for(const ConnectSchema& schema, const std::string& replacement,
                              plan::Arena& arena) {
  const Kind kind = plan::kind_of(schema);
  const std::string number = replacement.empty() ? "0" : replacement;
  if (schema.name == debezium::kDecimalName) {
    constexpr size_t kDigitsMax = 66;
    const auto text = debezium::rescale_decimal(number, debezium::scale_of(schema));
    debezium::UnscaledBuffer room{};
    return text && text->size() <= kDigitsMax
               ? std::optional(arena.keep(debezium::unscaled_bytes(*text, room)))
               : std::nullopt;
  }
  if (kind == Kind::kString) {
    return arena.keep(replacement);
  }
  if (kind == Kind::kBoolean || kind > Kind::kStruct || debezium::is_java_date(schema)) {
    return replacement.empty() ? std::optional(Datum::of_integer(0)) : std::nullopt;
  }
  if (const auto integer = parse_number<int64_t>(number); integer && kind == Kind::kInteger) {
    const int spare = 64 - parse_number<int>(schema.type.substr(3)).value_or(64);
    const bool fits =
        static_cast<int64_t>(static_cast<uint64_t>(*integer) << spare) >> spare == *integer;
    return fits ? std::optional(Datum::of_integer(*integer)) : std::nullopt;
  }
  const auto real = parse_number<double>(number);
  return real && (kind == Kind::kFloat || kind == Kind::kDouble)
             ? std::optional(Datum::of_real(*real))
             : std::nullopt;
}

Node masked(const Node& field, const std::string& replacement) {
  plan::Arena arena;
  const std::optional<Datum> mask = mask_for(field.schema, replacement, arena);
  if (!mask) {
    throw Error("the field {} has the type {}, which {}", field.name(), field.schema.type,
                replacement.empty() ? "has no mask" : "the replacement does not fit");
  }
  return field.mapped(field.full_schema(),
                      [kept = Node::constant(field.schema, *mask)](const Datum&, plan::Arena&) {
                        return kept.value();
                      });
}

// The fields that MaskField masks, or that ReplaceField excludes.
struct HiddenFields {
  // A field keeps its rule when DDL renames its column.
  [[nodiscard]] bool has(const Node& field) const {
    return std::ranges::count(names, field.name()) > 0 ||
           std::ranges::any_of(field.schema.inherited_names,
                               [&](const std::string& name) { return has_name(name); });
  }

  [[nodiscard]] bool has_name(const std::string& name) const {
    return std::ranges::any_of(
        names, [&](const std::string& each) { return same_column_name(each, name); });
  }

  // Matches the column's own name, or the name that Flatten gives it.
  [[nodiscard]] bool has_column(const std::string& name) const {
    static const Pattern flattened(R"((?s)(?:before|after)[^a-z0-9]+(.+))");
    return has_name(name) || std::ranges::any_of(names, [&](const std::string& each) {
             const auto parts = flattened.groups(each);
             return parts && same_column_name(parts->at(0), name);
           });
  }

  // Throws Blocked if a listed name misses a column only by its letter case, or because the column
  // is inside `before` and `after`. `node` is an open struct.
  void require_match(const Node& node) const {
    for (const Node& field : node.fields) {
      if (has(field)) {
        continue;
      }
      if (!field.schema.column.empty() && has_name(field.name())) {
        throw Blocked(
            "{} would leave column {} as it is, since letter case counts there. Write the name as "
            "{}",
            transform, field.schema.column, field.name());
      }
      for (const ConnectSchema& inner : field.full_schema().parts) {
        const auto is_meant = [&](const std::string& name) {
          const bool is_top_field = std::ranges::count(node.fields, name, &Node::name) > 0;
          return !is_top_field && (same_column_name(name, inner.field) ||
                                   same_column_name(name, field.name() + '.' + inner.field));
        };
        if (!inner.column.empty() && std::ranges::any_of(names, is_meant)) {
          throw Blocked(
              "{} reaches only a record's top fields, and would leave column {} as it is inside "
              "{}. Put ExtractNewRecordState before it, or use column.mask.with.N.chars or "
              "column.exclude.list",
              transform, inner.column, field.name());
        }
      }
    }
  }

  std::string transform;
  std::vector<std::string> names;
};

struct ReplaceField {
  void operator()(RecordTemplate& record, Part& part) const {
    Node& node = record.require_struct(part);
    excluded.require_match(node);
    for (const Node& field : std::exchange(node.fields, {})) {
      const std::string& name = field.name();
      if (!excluded.has(field) && (included.empty() || std::ranges::count(included, name) > 0)) {
        node.add(renamed(field));
      }
    }
    plan::rebuild(node, nulls);
  }

  // Renames the inherited names too, since a later transform may hide the column by one of them.
  [[nodiscard]] Node renamed(const Node& field) const {
    Node result = renames.contains(field.name()) ? field.named(renames.at(field.name())) : field;
    for (const auto& [old_name, new_name] : renames) {
      if (std::ranges::any_of(field.schema.inherited_names,
                              std::bind_front(same_column_name, old_name))) {
        result.schema.inherited_names.push_back(new_name);
      }
    }
    return result;
  }

  NullPolicy nulls;
  HiddenFields excluded;
  std::vector<std::string> included;
  std::map<std::string, std::string> renames;
};

}  // namespace

Transform make_mask_field(Params& params) {
  const HiddenFields fields{"MaskField", params.required_list("fields")};
  const auto apply = [fields, replacement = params.text("replacement"),
                      nulls = params.null_policy()](RecordTemplate& record, Part& part) {
    Node& node = record.require_struct(part);
    plan::fill_defaults(node, nulls);
    fields.require_match(node);
    for (Node& field : node.fields) {
      if (fields.has(field)) {
        field = masked(field, replacement);
      }
    }
  };
  return {.apply = params.unless_null(apply),
          .hides = std::bind_front(&HiddenFields::has_column, fields)};
}

Transform make_replace_field(Params& params) {
  const auto list = [&](const char* name, const char* old_name) {
    return split(params.text(name, params.text(old_name)), ',');
  };
  ReplaceField replace{params.null_policy(),
                       {"ReplaceField", list("exclude", "blacklist")},
                       list("include", "whitelist")};
  for (const std::string& pair : params.list("renames")) {
    const std::vector<std::string> names = split(pair, ':');
    if (names.size() == 2) {
      replace.renames[names[0]] = names[1];
    } else {
      params.error("renames", fmt::format("has \"{}\": write old:new, with commas between", pair));
    }
  }
  if (replace.excluded.names.empty() && replace.included.empty()) {
    return {params.unless_null(replace)};
  }
  return {.apply = params.unless_null(replace), .hides = [replace](const std::string& name) {
            const bool keeps_whole_row = std::ranges::count(replace.included, "after") > 0;
            return replace.excluded.has_column(name) ||
                   (!replace.included.empty() && !keeps_whole_row &&
                    std::ranges::count(replace.included, name) == 0);
          }};
}

}  // namespace binwake::transforms
