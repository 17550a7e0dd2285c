#include "encode/debezium/metadata_encoder.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/java_hash.h"
#include "base/json_text.h"
#include "base/ranges.h"
#include "base/text.h"
#include "model/table_description.h"
#include "model/topic_name.h"

namespace binwake::debezium {
namespace {

const std::string kCommon = "io.debezium.connector.common.";

ConnectSchema transaction_value_schema(bool is_release_19) {
  const ConnectSchema collection = struct_schema(
      is_release_19 ? "" : "event.collection",
      {required_field("data_collection", "string"), required_field("event_count", "int64")});
  ConnectSchema value = struct_schema(
      kCommon + "TransactionMetadataValue",
      {
          required_field("status", "string"),
          required_field("id", "string"),
          optional_field("event_count", "int64"),
          array_schema(collection.as("", !is_release_19)).as("data_collections", true),
          required_field("ts_ms", "int64"),
      });
  if (is_release_19) {
    value.remove({"ts_ms"});
  }
  return value;
}

ConnectSchema column_schema() {
  return struct_schema("io.debezium.connector.schema.Column",
                       {
                           required_field("name", "string"),
                           required_field("jdbcType", "int32"),
                           optional_field("nativeType", "int32"),
                           required_field("typeName", "string"),
                           optional_field("typeExpression", "string"),
                           optional_field("charsetName", "string"),
                           optional_field("length", "int32"),
                           optional_field("scale", "int32"),
                           required_field("position", "int32"),
                           optional_field("optional", "boolean"),
                           optional_field("autoIncremented", "boolean"),
                           optional_field("generated", "boolean"),
                           optional_field("comment", "string"),
                           optional_field("defaultValueExpression", "string"),
                           array_schema(plain_schema("string")).as("enumValues", true),
                       });
}

ConnectSchema change_value_schema(const FormatOptions& options) {
  const bool is_release_19 = options.types.release == Release::k19;
  ConnectSchema column = column_schema();
  if (is_release_19) {
    column.remove({"defaultValueExpression", "enumValues"});
  }
  const ConnectSchema table =
      struct_schema("io.debezium.connector.schema.Table",
                    {
                        optional_field("defaultCharsetName", "string"),
                        array_schema(plain_schema("string")).as("primaryKeyColumnNames", true),
                        array_schema(column).as("columns"),
                        optional_field("comment", "string"),
                    });
  const ConnectSchema change =
      struct_schema("io.debezium.connector.schema.Change",
                    {required_field("type", "string"), required_field("id", "string"),
                     table.as("table", !is_release_19)});
  ConnectSchema value =
      struct_schema("io.debezium.connector." + options.connector + ".SchemaChangeValue",
                    {
                        source_schema(options),
                        required_field("ts_ms", "int64"),
                        optional_field("databaseName", "string"),
                        optional_field("schemaName", "string"),
                        optional_field("ddl", "string"),
                        array_schema(change).as("tableChanges"),
                    });
  if (is_release_19) {
    value.remove({"ts_ms"});
  }
  return value;
}

// The items' texts, in the order in which a Java HashMap lists their keys.
std::string join_as_hash_map(const auto& items, const auto& key_of, const auto& text_of) {
  const std::vector<uint32_t> hashes =
      map_to_vector(items, [&](const auto& item) { return java_hash(std::invoke(key_of, item)); });
  return join(map_to_vector(hash_map_order(hashes), [&](size_t i) { return text_of(items[i]); }),
              ",");
}

std::string tables_json(const SchemaChange& change) {
  if (!change.statement_tables) {
    return "null";
  }
  std::vector<std::string> names;
  for (const std::string& name : *change.statement_tables) {
    if (std::ranges::count(names, name) == 0) {
      names.push_back(name);
    }
  }
  const auto full_name = [&](const std::string& name) { return change.database + '.' + name; };
  return json_string(join_as_hash_map(names, full_name, std::identity()));
}

ConnectSchema notification_schema() {
  const ConnectSchema map{.type = "map", .parts = {plain_schema("string"), plain_schema("string")}};
  return struct_schema(kCommon + "Notification", {
                                                     required_field("id", "string"),
                                                     required_field("type", "string"),
                                                     required_field("aggregate_type", "string"),
                                                     map.as("additional_data", true),
                                                     required_field("timestamp", "int64"),
                                                 });
}

Slice append_wrapped(RecordBatch& batch, const SchemaWrapper& wrapper, std::string_view json) {
  const size_t begin = batch.bytes.size();
  batch.bytes.append(wrapper.head);
  batch.bytes.append(json);
  batch.bytes.append(wrapper.tail);
  return batch.since(begin);
}

}  // namespace

MetadataEncoder::MetadataEncoder(const FormatOptions& options, const std::vector<Header>& headers,
                                 const Clock& clock, RecordTransformer* transformer)
    : options_(options),
      clock_(clock),
      transformer_(transformer),
      is_release_19_(options.types.release == Release::k19),
      transactions_(open({legal_topic_name(options.transaction_topic)},
                         kCommon + "TransactionMetadataKey", "id",
                         transaction_value_schema(is_release_19_))),
      schema_changes_(open({options.topic_prefix, true, headers},
                           "io.debezium.connector." + options.connector + ".SchemaChangeKey",
                           "databaseName", change_value_schema(options))),
      heartbeats_(open({legal_topic_name(options.heartbeat_topic), true}, kCommon + "ServerNameKey",
                       "serverName",
                       struct_schema(kCommon + "Heartbeat", {required_field("ts_ms", "int64")}))),
      notifications_(open({options.notification_topic}, kCommon + "NotificationKey", "id",
                          notification_schema())) {}

MetadataEncoder::Writer MetadataEncoder::open(Topic topic, const std::string& key_name,
                                              const std::string& key_field,
                                              ConnectSchema value) const {
  ConnectSchema key = struct_schema(key_name, {required_field(key_field, "string")});
  if (is_release_19_) {
    key.remove_versions();
    value.remove_versions();
  }
  RecordTransformer::MetadataWriter write;
  if (transformer_ != nullptr) {
    write = transformer_->open_metadata(topic, key, value);
  } else {
    write = [own = std::move(topic), for_key = SchemaWrapper(key, options_.key),
             for_value = SchemaWrapper(value, options_.value)](
                RecordBatch& batch, std::string_view key_json, std::string_view value_json) {
      batch.records.push_back({&own, append_wrapped(batch, for_key, key_json),
                               append_wrapped(batch, for_value, value_json)});
    };
  }
  return [write, prefix = '{' + json_string(key_field) + ':'](
             RecordBatch& batch, std::string_view text, std::string_view value_json) {
    write(batch, prefix + json_string(text) + '}', value_json);
  };
}

std::string MetadataEncoder::time_member(int64_t epoch_millis) const {
  return is_release_19_ ? "" : fmt::format(R"(,"ts_ms":{})", epoch_millis);
}

void MetadataEncoder::begin_transaction(RecordBatch& batch, const Origin& origin) {
  if (!options_.transaction_metadata) {
    return;
  }
  id_ = origin.gtid.empty() ? fmt::format("file={},pos={}", origin.file, origin.offset)
                            : std::string(origin.gtid);
  id_json_ = json_string(id_);
  events_ = 0;
  counts_.clear();
  count_indexes_.clear();
  transactions_(
      batch, id_,
      fmt::format(R"({{"status":"BEGIN","id":{},"event_count":null,"data_collections":null{}}})",
                  id_json_, time_member(origin.epoch_micros / 1000)));
}

void MetadataEncoder::enter_table(const TableId& table) {
  if (id_.empty()) {
    return;
  }
  const auto [place, is_new] = count_indexes_.try_emplace(table.to_string(), counts_.size());
  if (is_new) {
    counts_.push_back({place->first});
  }
  current_ = place->second;
}

void MetadataEncoder::write_transaction_block(Buffer& out) {
  if (id_.empty()) {
    out.append("null");
    return;
  }
  out.append(R"({"id":)");
  out.append(id_json_);
  out.append(R"(,"total_order":)");
  out.append_number(++events_);
  out.append(R"(,"data_collection_order":)");
  out.append_number(++counts_[current_].events);
  out.append('}');
}

void MetadataEncoder::end_transaction(RecordBatch& batch, const Origin& origin) {
  if (!options_.transaction_metadata) {
    return;
  }
  std::erase_if(counts_, [](const Count& count) { return count.events == 0; });
  const std::string counts = join_as_hash_map(counts_, &Count::table, [](const Count& count) {
    return fmt::format(R"({{"data_collection":{},"event_count":{}}})", json_string(count.table),
                       count.events);
  });
  transactions_(
      batch, id_,
      fmt::format(R"({{"status":"END","id":{},"event_count":{},"data_collections":[{}]{}}})",
                  id_json_, events_, counts, time_member(origin.epoch_micros / 1000)));
  id_.clear();
}

void MetadataEncoder::schema_change(RecordBatch& batch, const SchemaChange& change,
                                    const Origin& origin, uint32_t row) const {
  if (!options_.schema_changes || change.history_only) {
    return;
  }
  SourceBlock block(options_);
  block.set(json_string(change.database), tables_json(change), in_whole_millis(origin));
  Buffer source;
  block.write(source, change.mark, row);
  const bool is_described = change.table_change && (change.table_change->table || !is_release_19_);
  const std::string table_change =
      is_described ? to_text(describe_for_event(*change.table_change, options_.types.description()))
                   : "";
  schema_changes_(batch, change.database,
                  fmt::format(R"({{"source":{}{},"databaseName":{},"schemaName":null,)"
                              R"("ddl":{},"tableChanges":[{}]}})",
                              source.view(), time_member(clock_.epoch_millis()),
                              json_string(change.database), to_text(change.ddl), table_change));
}

void MetadataEncoder::heartbeat(RecordBatch& batch) const {
  heartbeats_(batch, options_.topic_prefix,
              fmt::format(R"({{"ts_ms":{}}})", clock_.epoch_millis()));
}

void MetadataEncoder::notify(RecordBatch& batch, const Notification& notification) const {
  if (!options_.notification_topic.empty()) {
    notifications_(batch, notification.id, describe(notification));
  }
}

std::string MetadataEncoder::describe(const Notification& notification) const {
  std::string data = R"("connector_name":)" + json_string(options_.topic_prefix);
  for (const auto& [name, value] : notification.data) {
    data += ',' + json_string(name) + ':' + json_string(value);
  }
  return fmt::format(
      R"({{"id":{},"type":"{}","aggregate_type":"{}","additional_data":{{{}}},"timestamp":{}}})",
      json_string(notification.id), notification.type, notification.aggregate_type, data,
      clock_.epoch_millis());
}

}  // namespace binwake::debezium
