#include "destination/reconcile/delete_writer.h"

#include <algorithm>

#include "encode/avro/binary.h"

namespace binwake::reconcile {
namespace {

using debezium::FieldTest;
using debezium::FieldTexts;

std::string unescaped_name_of(const Member& field) {
  return unquoted('"' + std::string(field.name) + '"');
}

// A field whose type a transform has changed keeps its value.
void set_fields(avro::RecordEditor& record, const FieldTexts& fields) {
  for (const auto& [name, json] : fields) {
    record.set(name, json);
  }
}

bool null_hidden_fields(avro::RecordEditor& row, const FieldTest& is_hidden) {
  return std::ranges::all_of(row.field_names(), [&](const std::string& name) {
    return !is_hidden(name) || row.set(name, "null");
  });
}

bool make_delete_event(avro::RecordEditor& event, const debezium::DeleteFields& fields,
                       const FieldTest& is_hidden) {
  std::optional<avro::RecordEditor> row = event.record_in("after");
  const bool has_before = row && null_hidden_fields(*row, is_hidden) && event.set("before", *row);
  if (std::optional<avro::RecordEditor> source = event.record_in("source")) {
    set_fields(*source, fields.source);
    event.set("source", *source);
  }
  set_fields(event, fields.event);
  return (has_before || event.set("before", "null")) && event.set("after", "null");
}

bool make_marked_row(avro::RecordEditor& row, const FieldTexts& marks, const FieldTest& is_hidden) {
  set_fields(row, marks);
  return null_hidden_fields(row, is_hidden) && row.set("__deleted", marks.at("__deleted"));
}

// Apicurio's JSON names a registered schema, which may not allow null in a hidden field.
std::optional<std::string> delete_in_json(std::string_view payload, debezium::DeleteFields fields,
                                          const FieldTexts& marks, bool has_hidden_field) {
  const FieldTest none = [](std::string_view) { return false; };
  if (!marks.empty()) {
    return has_hidden_field ? std::nullopt
                            : std::optional(debezium::marked_row_of(payload, marks, none));
  }
  if (has_hidden_field) {
    fields.event["before"] = "null";
  }
  return debezium::deletion_of(payload, fields, none);
}

// Without the headers that name their schemas, a consumer could not read the key or the value.
Slice append_delete_headers(RecordBatch& batch, const std::vector<Header>& last, bool has_value,
                            std::string_view cause) {
  const size_t begin = batch.bytes.size();
  for (const Header& header : last) {
    if (header.name.starts_with(avro::apicurio_header_prefix(true)) ||
        (has_value && header.name.starts_with(avro::apicurio_header_prefix(false)))) {
      append_header(batch.bytes, header.name, header.value);
    }
  }
  append_header(batch.bytes, kDerivedHeader, cause);
  return batch.since(begin);
}

Slice append_part(RecordBatch& batch, std::string_view bytes) {
  const size_t begin = batch.bytes.size();
  batch.bytes.append(bytes);
  return batch.since(begin);
}

}  // namespace

bool DeleteWriter::write(RecordBatch& batch, const Topic& topic, const kafka::Message& last,
                         const debezium::DeleteFields& fields) {
  const std::vector<Header> headers = last.headers();
  const avro::HeaderReader reader = [&headers] { return std::vector(headers); };
  const std::string key(parser_.key_text(*last.key, reader));
  if (shows_hidden_value(key)) {
    return false;
  }
  const std::optional<std::string> value = value_of(last, reader, key, fields);
  // Only a record in the same partition replaces the stale one, wherever the key goes now.
  Record record{.topic = &topic, .key = append_part(batch, *last.key), .partition = last.partition};
  if (value) {
    Record& deletion = batch.records.emplace_back(record);
    deletion.value = append_part(batch, *value);
    deletion.headers = append_delete_headers(batch, headers, true, cause_);
  }
  if (!value || forms_.has_tombstone) {
    record.headers = append_delete_headers(batch, headers, false, cause_);
    batch.records.push_back(record);
  }
  return true;
}

bool DeleteWriter::shows_hidden_value(const std::string& key) const {
  std::vector<Member> fields = members_of(key);
  if (fields.empty()) {
    fields.push_back({"", key});
  }
  return std::ranges::any_of(fields, [&](const Member& field) {
    const std::string name = unescaped_name_of(field);
    return (name.empty() || name != route_.key_tag.name) && hidden_.in_key(name) &&
           !debezium::is_hash(field.text, format_.column_rules);
  });
}

std::optional<std::string> DeleteWriter::value_of(const kafka::Message& last,
                                                  const avro::HeaderReader& headers,
                                                  const std::string& key,
                                                  const debezium::DeleteFields& fields) {
  const ParsedValue parsed = parser_.parse(route_, last.key, last.value, headers);
  const bool is_event = parsed.form == ParsedValue::Form::kEnvelope && !route_.is_unwrapped;
  const bool is_marked_row =
      route_.is_unwrapped && member_of(members_of(parsed.payload), "__deleted") == R"("false")";
  if (!forms_.has_delete_value || (!is_event && !is_marked_row)) {
    return std::nullopt;
  }
  const FieldTexts marks = is_event ? FieldTexts() : marks_of(fields);
  const std::vector<Member> key_fields = members_of(key);
  // What the key shows too is safe.
  const FieldTest is_hidden = [&](std::string_view field) {
    const std::string_view in_key = member_of(key_fields, field);
    return hidden_.in_row(field) && !marks.contains(field) &&
           (in_key.empty() || in_key != member_of(parsed.fields, field));
  };
  const std::optional<avro::Framed> framed = parser_.split_value(*last.value, headers);
  if (!framed) {
    return is_event ? debezium::deletion_of(*last.value, fields, is_hidden)
                    : debezium::marked_row_of(*last.value, marks, is_hidden);
  }
  const std::string prefix(framed->prefix);
  const avro::Type* type = parser_.avro_type_of(*framed);
  if (type == nullptr) {
    const bool has_hidden_field = std::ranges::any_of(
        parsed.fields, [&](const Member& field) { return is_hidden(unescaped_name_of(field)); });
    const auto payload = delete_in_json(framed->body, fields, marks, has_hidden_field);
    return payload ? std::optional(prefix + *payload + '}') : std::nullopt;
  }
  avro::RecordEditor record(*type, framed->body);
  if (is_event ? make_delete_event(record, fields, is_hidden)
               : make_marked_row(record, marks, is_hidden)) {
    return prefix + record.bytes();
  }
  return std::nullopt;
}

FieldTexts DeleteWriter::marks_of(const debezium::DeleteFields& fields) const {
  constexpr std::string_view kOfSource = "source.";
  FieldTexts marks = {{"__deleted", R"("true")"}};
  for (const auto& [name, path] : route_.added_fields) {
    const bool is_of_source = path.starts_with(kOfSource);
    const FieldTexts& holder = is_of_source ? fields.source : fields.event;
    if (const auto found = holder.find(path.substr(is_of_source ? kOfSource.size() : 0));
        found != holder.end()) {
      marks[name] = found->second;
    } else if (path.starts_with("transaction.")) {
      marks[name] = "null";
    }
  }
  return marks;
}

void warn_of_hidden_key(Log& log, const std::string& topic) {
  log.warn_once(
      "stale keys in the topic {} get no delete, since they may show a hidden column. Delete those "
      "records from the topic",
      topic);
}

}  // namespace binwake::reconcile
