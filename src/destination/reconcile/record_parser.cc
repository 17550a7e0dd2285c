#include "destination/reconcile/record_parser.h"

#include <algorithm>

#include "base/digest.h"
#include "encode/debezium/deletion.h"
#include "model/bad_event.h"

namespace binwake::reconcile {
namespace {

using Effect = ParsedValue::Effect;

bool is_text(std::string_view json, std::string_view text) {
  return json.size() >= 2 && json.starts_with('"') && unquoted(json) == text;
}

Effect effect_of(std::string_view operation) {
  if (operation == R"("t")") {
    return Effect::kTruncate;
  }
  return operation == R"("d")" ? Effect::kDelete : Effect::kRow;
}

Owner owner_by_source(const TableRoute& route, std::string_view text) {
  const std::vector<Member> source = members_of(text);
  const std::array<std::pair<std::string_view, std::string_view>, 3> names = {
      {{"name", route.topic_prefix}, {"db", route.table.database}, {"table", route.table.name}}};
  Owner owner = Owner::kTable;
  for (const auto& [field, ours] : names) {
    const std::string_view theirs = member_of(source, field);
    if (!theirs.starts_with('"')) {
      owner = Owner::kUnknown;
    } else if (!is_text(theirs, ours)) {
      return Owner::kOther;
    }
  }
  return owner;
}

void take_unwrapped(const TableRoute& route, std::vector<Member> members, ParsedValue& value) {
  const auto is_of_after = [](const Member& field) { return field.name.starts_with("after"); };
  const std::string_view operation = member_of(members, "op");
  const bool is_flat_envelope =
      !route.is_unwrapped && !operation.empty() && std::ranges::any_of(members, is_of_after);
  const std::string_view mark = member_of(members, "__deleted");
  const bool is_marked = mark == R"("true")" || mark == "true";
  value.form = ParsedValue::Form::kUnwrapped;
  value.effect = is_flat_envelope ? effect_of(operation) : Effect::kRow;
  value.effect = is_marked ? Effect::kDelete : value.effect;
  std::erase_if(members, [&](const Member& field) {
    return field.name == "__deleted" || route.added_fields.contains(std::string(field.name)) ||
           (is_flat_envelope && !is_of_after(field));
  });
  if (value.leaves_row()) {
    value.fields = std::move(members);
  }
}

std::optional<avro::Framed> split_part(const avro::Registry* registry, std::string_view bytes,
                                       const avro::HeaderReader& headers) {
  return registry != nullptr ? registry->framing().split(bytes, headers) : std::nullopt;
}

KeyDigest key_digest_of(std::string_view bytes) {
  KeyDigest digest;
  sha256(bytes).copy(digest.bytes.data(), digest.bytes.size());
  return digest;
}

}  // namespace

std::string_view RecordParser::payload_in(std::string_view bytes, const HeaderReader& headers,
                                          avro::Registry* registry, Buffer& decoded) {
  const std::optional<avro::Framed> part = split_part(registry, bytes, headers);
  if (!part) {
    return debezium::payload_of(bytes);
  }
  try {
    decoded.clear();
    registry->append_as_json(decoded, *part, {log_, stop_});
    return decoded.view();
  } catch (const Blocked&) {
    throw;
  } catch (const Error&) {
    return bytes;  // another producer's, or of a schema that the registry has lost
  }
}

std::string_view RecordParser::key_text(std::string_view key, const HeaderReader& headers) {
  // Apicurio's JSON counts under any converter, so that a change of converter makes no key stale.
  const std::optional<avro::Framed> json = avro::split_json(key);
  return json && json->body.starts_with('{')
             ? json->body
             : payload_in(key, headers, registries_.key.get(), key_);
}

std::optional<std::string> RecordParser::key_text_under(int64_t schema_id, std::string_view key) {
  try {
    Buffer text;
    registries_.key->append_as_json(text, {.id = schema_id, .body = key}, {log_, stop_});
    return text.str();
  } catch (const Blocked&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::optional<avro::Framed> RecordParser::split_key(std::string_view key,
                                                    const HeaderReader& headers) const {
  return split_part(registries_.key.get(), key, headers);
}

std::optional<avro::Framed> RecordParser::split_value(std::string_view value,
                                                      const HeaderReader& headers) const {
  return split_part(registries_.value.get(), value, headers);
}

bool RecordParser::has_id_in_header(std::string_view key, const HeaderReader& headers) const {
  const std::optional<avro::Framed> part = split_key(key, headers);
  return part && part->has_id_in_header();
}

const avro::Type* RecordParser::avro_type_of(const avro::Framed& value) {
  avro::Registry& registry = *registries_.value;
  return registry.framing().is_json() ? nullptr
                                      : &registry.schema_of(value.id, {log_, stop_}).root();
}

KeyDigest RecordParser::text_digest_of(std::string_view key, const HeaderReader& headers) {
  return key_digest_of(key_text(key, headers));
}

KeyDigest RecordParser::digest_of(std::string_view key, const HeaderReader& headers) {
  return has_id_in_header(key, headers) ? key_digest_of(key) : text_digest_of(key, headers);
}

ParsedValue RecordParser::parse(const TableRoute& route, Bytes key, Bytes value,
                                const HeaderReader& headers) {
  ParsedValue parsed;
  parsed.payload = value ? payload_in(*value, headers, registries_.value.get(), value_) : "null";
  std::vector<Member> members = members_of(parsed.payload);
  const std::string_view after = member_of(members, "after");
  const std::string_view operation = member_of(members, "op");
  const std::string_view source = member_of(members, "source");
  if (operation.starts_with('"') && (after == "null" || after.starts_with('{')) &&
      (!route.is_unwrapped || source.starts_with('{'))) {
    parsed.form = ParsedValue::Form::kEnvelope;
    parsed.effect = effect_of(operation);
    parsed.fields = members_of(after);
    parsed.owner = owner_by_source(route, source);
  } else if (!members.empty()) {
    take_unwrapped(route, std::move(members), parsed);
  } else if (parsed.payload != "null") {
    parsed.form = ParsedValue::Form::kOpaque;
    parsed.effect = Effect::kRow;
    return parsed;
  }
  if (parsed.owner == Owner::kUnknown) {
    parsed.owner = owner_without_source(route, key, headers);
  }
  return parsed;
}

Owner RecordParser::owner_without_source(const TableRoute& route, Bytes key,
                                         const HeaderReader& headers) {
  if (!route.is_rerouted) {
    return route.is_shared ? Owner::kUnknown : Owner::kTable;
  }
  const std::string_view tag =
      key && !route.key_tag.name.empty()
          ? member_of(members_of(key_text(*key, headers)), route.key_tag.name)
          : std::string_view();
  if (!tag.empty() && !is_text(tag, route.key_tag.value)) {
    return Owner::kOther;
  }
  const bool is_tagged = !tag.empty() && !route.is_tag_shared;
  // A tag that has lost the prefix may be another connector's too.
  if (is_tagged && route.key_tag.value.starts_with(route.topic_prefix)) {
    return Owner::kTable;
  }
  const std::vector<Header> all = headers ? headers() : std::vector<Header>();
  const auto connector =
      std::ranges::find(all, "__debezium.context.connectorLogicalName", &Header::name);
  if (connector == all.end()) {
    return Owner::kUnknown;
  }
  if (connector->value != route.topic_prefix &&
      !is_text(debezium::payload_of(connector->value), route.topic_prefix)) {
    return Owner::kOther;
  }
  return is_tagged || !route.is_shared ? Owner::kTable : Owner::kUnknown;
}

}  // namespace binwake::reconcile
