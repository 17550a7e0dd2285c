#include "encode/debezium/deletion.h"

#include <algorithm>
#include <set>
#include <vector>

#include "base/json_scan.h"
#include "base/json_text.h"
#include "base/text.h"

namespace binwake::debezium {
namespace {

std::string with_replaced(const std::vector<Member>& members, const FieldTexts& replacements) {
  std::string object;
  for (const Member& member : members) {
    const auto found = replacements.find(member.name);
    object.append(object.empty() ? "{\"" : ",\"").append(member.name).append("\":");
    object.append(found == replacements.end() ? member.text : found->second);
  }
  return object.empty() ? "null" : object + '}';
}

FieldTexts times_of(int64_t epoch_millis) {
  return {{"ts_ms", std::to_string(epoch_millis)},
          {"ts_us", std::to_string(epoch_millis * 1000)},
          {"ts_ns", std::to_string(epoch_millis * 1'000'000)}};
}

std::string name_of(const Member& member) {
  return unquoted('"' + std::string(member.name) + '"');
}

// A struct's schema, with `change(name, schema)` in place of each field's.
std::string with_fields(std::string_view schema, const auto& change) {
  const std::vector<Member> members = members_of(schema);
  std::vector<std::string> fields;
  for (const std::string_view field : items_of(member_of(members, "fields"))) {
    const std::string_view name = member_of(members_of(field), "field");
    fields.push_back(change(name.starts_with('"') ? unquoted(name) : "", field));
  }
  return with_replaced(members, {{"fields", '[' + join(fields, ",") + ']'}});
}

// A consumer would put a default in place of the null.
std::string as_optional(std::string_view schema) {
  std::vector<Member> members = members_of(schema);
  std::erase_if(members, [](const Member& member) { return member.name == "default"; });
  return with_replaced(members, {{"optional", "true"}});
}

// The row with null in each hidden field.
std::string without_hidden(std::string_view row, const FieldTest& is_hidden,
                           std::set<std::string>& nulled) {
  std::vector<Member> fields = members_of(row);
  for (Member& field : fields) {
    if (is_hidden(name_of(field))) {
      nulled.insert(name_of(field));
      field.text = "null";
    }
  }
  return with_replaced(fields, {});
}

std::string with_optional(std::string_view schema, const std::set<std::string>& fields) {
  return with_fields(schema, [&](const std::string& name, std::string_view field) {
    return fields.contains(name) ? as_optional(field) : std::string(field);
  });
}

// `payload` in the wrapper of `value`, if that has one, under `change(schema)`.
std::string rewrapped(std::string_view value, std::string payload, const auto& change) {
  if (payload_of(value).size() == value.size()) {
    return payload;
  }
  const std::vector<Member> wrapper = members_of(value);
  return with_replaced(
      wrapper, {{"schema", change(member_of(wrapper, "schema"))}, {"payload", std::move(payload)}});
}

}  // namespace

std::string_view payload_of(std::string_view text) {
  const std::vector<Member> members = members_of(text);
  const bool is_wrapped = members.size() == 2 && member_of(members, "schema").starts_with('{') &&
                          !member_of(members, "payload").empty();
  return is_wrapped ? member_of(members, "payload") : text;
}

DeleteFields::DeleteFields(const Origin& origin, int64_t now_epoch_millis)
    : event(times_of(now_epoch_millis)),
      source(times_of(origin.epoch_micros != 0 ? origin.epoch_micros / 1000 : now_epoch_millis)) {
  event.insert({{"transaction", "null"}, {"op", R"("d")"}});
  source.insert({{"snapshot", R"("false")"}, {"thread", "null"}, {"query", "null"}});
  if (!origin.file.empty()) {
    source.insert({{"file", json_string(origin.file)},
                   {"pos", std::to_string(origin.offset)},
                   {"gtid", origin.gtid.empty() ? "null" : json_string(origin.gtid)},
                   {"row", "0"}});
  }
  if (origin.server_id != 0) {
    source["server_id"] = std::to_string(origin.server_id);
  }
}

std::string deletion_of(std::string_view value, const DeleteFields& fields,
                        const FieldTest& is_hidden) {
  const std::vector<Member> envelope = members_of(payload_of(value));
  std::set<std::string> nulled;
  FieldTexts event = fields.event;
  event.try_emplace("before", without_hidden(member_of(envelope, "after"), is_hidden, nulled));
  event["after"] = "null";
  event["source"] = with_replaced(members_of(member_of(envelope, "source")), fields.source);
  // Both images have the same named struct.
  const auto change_image = [&](const std::string& name, std::string_view schema) {
    return name == "before" || name == "after" ? with_optional(schema, nulled)
                                               : std::string(schema);
  };
  return rewrapped(value, with_replaced(envelope, event), [&](std::string_view schema) {
    return nulled.empty() ? std::string(schema) : with_fields(schema, change_image);
  });
}

std::string marked_row_of(std::string_view value, const FieldTexts& marks,
                          const FieldTest& is_hidden) {
  std::set<std::string> nulled;
  const std::string row = without_hidden(payload_of(value), is_hidden, nulled);
  return rewrapped(value, with_replaced(members_of(row), marks), [&](std::string_view schema) {
    return nulled.empty() ? std::string(schema) : with_optional(schema, nulled);
  });
}

bool is_hash(std::string_view json, std::span<const ColumnRule> rules) {
  const std::string text = json.starts_with('"') ? unquoted(json) : "";
  return text.find_first_not_of("0123456789abcdef") == std::string::npos &&
         std::ranges::any_of(rules, [&](const ColumnRule& rule) {
           return rule.hashes() && text.size() == 2 * rule.digest("").size();
         });
}

}  // namespace binwake::debezium
