#include "commands/verify_topics/record_dispatcher.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/json_tree.h"
#include "base/text.h"

namespace binwake::verify {
namespace {

using reconcile::ParsedValue;

// Empty for any other form.
std::vector<Member> envelope_of(const ParsedValue& value) {
  return members_of(value.form == ParsedValue::Form::kEnvelope ? value.payload : "");
}

// Kafka's timestamps are too coarse to order a truncate and the rows just after it.
RecordPlace place_of(const std::string& topic, const kafka::Message& record,
                     const std::vector<Member>& envelope) {
  constexpr int64_t kNanosPerMilli = 1'000'000;
  const int64_t millis = std::max<int64_t>(record.epoch_millis, 1);
  return {static_cast<int64_t>(fnv1a(topic) + static_cast<uint64_t>(record.partition)),
          parse_number<int64_t>(member_of(envelope, "ts_ns")).value_or(millis * kNanosPerMilli),
          millis};
}

// Whether a transform or a converter has packed the whole event into one field or one text.
bool has_packed_event(const ComparedTable& table, const ParsedValue& value) {
  return value.form != ParsedValue::Form::kEnvelope && !table.route.is_unwrapped &&
         std::ranges::any_of(value.fields, [](const Member& field) {
           return field.text.find("ts_ms") != std::string_view::npos;
         });
}

}  // namespace

RecordDispatcher::RecordDispatcher(reconcile::RecordParser& parser, const FormatOptions& format,
                                   const ComparedTables& tables)
    : parser_(parser) {
  for (ComparedTable* table : tables) {
    for (const std::string& topic : table->route.topics) {
      tables_by_topic_[topic].push_back(table);
    }
  }
  if (format.types.allows_unavailable_value) {
    Buffer bytes;
    append_base64(bytes, format.types.unavailable_value);
    placeholders_ = {to_text(format.types.unavailable_value), to_text(bytes.str())};
  }
}

std::set<std::string> RecordDispatcher::topics() const {
  std::set<std::string> names;
  for (const auto& [name, tables] : tables_by_topic_) {
    names.insert(name);
  }
  return names;
}

RecordDispatcher::Owned RecordDispatcher::find_owner(
    const std::string& topic, Bytes key, Bytes value,
    const reconcile::RecordParser::HeaderReader& headers) {
  const auto found = tables_by_topic_.find(topic);
  if (found == tables_by_topic_.end()) {
    return {};
  }
  for (ComparedTable*& table : found->second) {
    ParsedValue parsed = parser_.parse(table->route, key, value, headers);
    const bool is_unknown = parsed.owner == reconcile::Owner::kUnknown;
    if (parsed.owner == reconcile::Owner::kTable || (is_unknown && !table->route.is_shared)) {
      // The next record is likely to be of the same table.
      std::swap(table, found->second.front());
      return {found->second.front(), std::move(parsed)};
    }
    // An envelope's tombstone only repeats its delete.
    if (is_unknown && (value || table->route.is_unwrapped)) {
      table->failure = fmt::format(
          "not comparable: the topic {} also has other tables, and its records do not say which "
          "is theirs",
          topic);
    }
  }
  return {};
}

RowMatcher::Fields RecordDispatcher::row_of(ParsedValue& value) const {
  if (!value.leaves_row()) {
    return std::nullopt;
  }
  if (value.form == ParsedValue::Form::kOpaque) {
    value.fields = {{"value", value.payload}};
  }
  std::erase_if(value.fields,
                [&](const Member& field) { return placeholders_.contains(field.text); });
  return value.fields;
}

// As in compaction, a record replaces all whose keys have the same bytes, such as those from before
// a rename of the key's column.
void RecordDispatcher::remove_other_readings(ComparedTable& table, const avro::Framed& key,
                                             const RecordPlace& place) {
  std::set<int64_t>& ids = key_schema_ids_[table.id()];
  ids.insert(key.id);
  if (ids.size() == 1) {
    return;
  }
  const std::optional<std::string> own = parser_.key_text_under(key.id, key.body);
  for (const int64_t id : ids) {
    if (const auto other = parser_.key_text_under(id, key.body); other && other != own) {
      table.rows.publish(*other, std::nullopt, place);
    }
  }
}

void RecordDispatcher::publish(const std::string& topic, const kafka::TopicScan::Item& record) {
  const avro::HeaderReader headers = [&] { return record.headers(); };
  auto [table, value] = find_owner(topic, record.key, record.value, headers);
  if (table == nullptr) {
    return;
  }
  const std::vector<Member> envelope = envelope_of(value);
  const RecordPlace place = place_of(topic, record, envelope);
  if (value.effect == ParsedValue::Effect::kTruncate) {
    table->rows.truncate(place);
  } else if (record.key && !table->is_keyless) {
    if (const auto key = parser_.split_key(*record.key, headers); key && key->has_id_in_header()) {
      remove_other_readings(*table, *key, place);
    }
    table->rows.publish(parser_.key_text(*record.key, headers), row_of(value), place);
  } else {
    for (const auto& [image, copies] : {std::pair{"before", -1}, std::pair{"after", 1}}) {
      if (const std::string_view row = member_of(envelope, image); row.starts_with('{')) {
        table->rows.publish_keyless(row, copies, place);
      }
    }
  }
}

void RecordDispatcher::expect(ComparedTable& table, const RecordBatch& batch) {
  for (const Record& record : batch.records) {
    const Bytes key = batch.view(record.key);
    const avro::HeaderReader headers = avro::headers_in(batch, record);
    ParsedValue value = parser_.parse(table.route, key, batch.view(record.value), headers);
    const RowMatcher::Fields row = row_of(value);
    if (!row || has_packed_event(table, value)) {
      throw Error("not comparable: its records do not have the row's columns as fields");
    }
    if (key && !table.is_keyless) {
      table.rows.expect(parser_.key_text(*key, headers), *row);
    } else if (value.form == ParsedValue::Form::kEnvelope) {
      table.rows.expect_keyless(member_of(envelope_of(value), "after"));
    } else {
      throw Error(
          "not comparable: its records have neither a key nor the row before a change, so they "
          "cannot be replayed. Give the table a primary key");
    }
  }
}

}  // namespace binwake::verify
