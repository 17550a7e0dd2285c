#include "encode/debezium/deletion.h"

#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "base/json_scan.h"
#include "base/json_text.h"
#include "base/text.h"

namespace binwake::debezium {
namespace {

using Replacements = std::map<std::string_view, std::string>;

std::string with_replaced(const std::vector<Member>& members, const Replacements& replacements) {
  std::string object;
  for (const Member& member : members) {
    const auto found = replacements.find(member.name);
    object.append(object.empty() ? "{\"" : ",\"").append(member.name).append("\":");
    object.append(found == replacements.end() ? member.text : found->second);
  }
  return object.empty() ? "null" : object + '}';
}

Replacements times_of(int64_t epoch_millis) {
  return {{"ts_ms", std::to_string(epoch_millis)},
          {"ts_us", std::to_string(epoch_millis * 1000)},
          {"ts_ns", std::to_string(epoch_millis * 1'000'000)}};
}

std::string name_of(const Member& member) {
  return unquoted('"' + std::string(member.name) + '"');
}

bool is_hash(std::string_view json, std::span<const ColumnRule> rules) {
  const std::string text = json.starts_with('"') ? unquoted(json) : "";
  return text.find_first_not_of("0123456789abcdef") == std::string::npos &&
         std::ranges::any_of(rules, [&](const ColumnRule& rule) {
           return rule.hashes() && text.size() == 2 * rule.digest("").size();
         });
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

}  // namespace

std::string_view payload_of(std::string_view text) {
  const std::vector<Member> members = members_of(text);
  const bool is_wrapped = members.size() == 2 && member_of(members, "schema").starts_with('{') &&
                          !member_of(members, "payload").empty();
  return is_wrapped ? member_of(members, "payload") : text;
}

bool leaves_row(std::string_view value) {
  const std::vector<Member> envelope = members_of(payload_of(value));
  return !member_of(envelope, "op").empty() && member_of(envelope, "after").starts_with('{');
}

std::string deletion_of(std::string_view value, const std::optional<Position>& position,
                        int64_t epoch_millis) {
  const std::string_view payload = payload_of(value);
  const std::vector<Member> envelope = members_of(payload);

  Replacements source = times_of(epoch_millis);
  source.insert({{"snapshot", R"("false")"}, {"thread", "null"}, {"query", "null"}});
  if (position) {
    source.insert({{"file", json_string(position->in_log.file)},
                   {"pos", std::to_string(position->in_log.offset)},
                   {"gtid", "null"},
                   {"row", "0"}});
  }
  Replacements event = times_of(epoch_millis);
  event.insert({{"before", std::string(member_of(envelope, "after"))},
                {"after", "null"},
                {"source", with_replaced(members_of(member_of(envelope, "source")), source)},
                {"transaction", "null"},
                {"op", R"("d")"}});
  return std::string(value).replace(static_cast<size_t>(payload.data() - value.data()),
                                    payload.size(), with_replaced(envelope, event));
}

std::optional<std::string> without_hidden_values(
    std::string_view key, std::string_view deletion,
    const std::function<bool(std::string_view field)>& is_hidden,
    std::span<const ColumnRule> rules) {
  const std::vector<Member> key_fields = members_of(payload_of(key));
  if (std::ranges::any_of(key_fields, [&](const Member& field) {
        return is_hidden(name_of(field)) && !is_hash(field.text, rules);
      })) {
    return std::nullopt;
  }
  const std::string_view payload = payload_of(deletion);
  const std::vector<Member> envelope = members_of(payload);
  std::vector<Member> row = members_of(member_of(envelope, "before"));
  std::set<std::string> nulled;
  for (Member& field : row) {
    if (is_hidden(name_of(field)) && member_of(key_fields, field.name).empty()) {
      nulled.insert(name_of(field));
      field.text = "null";
    }
  }
  if (nulled.empty()) {
    return std::string(deletion);
  }
  std::string event = with_replaced(envelope, {{"before", with_replaced(row, {})}});
  if (payload.size() == deletion.size()) {
    return event;
  }
  const auto change_column = [&](const std::string& name, std::string_view schema) {
    return nulled.contains(name) ? as_optional(schema) : std::string(schema);
  };
  // Both images have the same named struct.
  const auto change_image = [&](const std::string& name, std::string_view schema) {
    return name == "before" || name == "after" ? with_fields(schema, change_column)
                                               : std::string(schema);
  };
  const std::vector<Member> wrapper = members_of(deletion);
  return with_replaced(
      wrapper,
      {{"schema", with_fields(member_of(wrapper, "schema"), change_image)}, {"payload", event}});
}

}  // namespace binwake::debezium
