#include "encode/debezium/metadata_encoder.h"

#include <fmt/core.h>
#include <fmt/format.h>

#include <algorithm>

#include "base/java_hash.h"
#include "base/json_text.h"
#include "base/text.h"
#include "model/table_description.h"

namespace binwake::debezium {
namespace {

ConnectSchema of_release(ConnectSchema schema, const FormatOptions& options) {
  if (options.types.release == Release::k19) {
    schema.remove_versions();
  }
  return schema;
}

ConnectSchema transaction_key_schema() {
  return struct_schema("io.debezium.connector.common.TransactionMetadataKey",
                       {required_field("id", "string")});
}

ConnectSchema transaction_value_schema(bool is_release_19) {
  const ConnectSchema collection = struct_schema(
      is_release_19 ? "" : "event.collection",
      {required_field("data_collection", "string"), required_field("event_count", "int64")});
  ConnectSchema value = struct_schema(
      "io.debezium.connector.common.TransactionMetadataValue",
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

ConnectSchema change_key_schema(const FormatOptions& options) {
  return struct_schema("io.debezium.connector." + options.connector + ".SchemaChangeKey",
                       {required_field("databaseName", "string")});
}

std::string tables_json(const SchemaChange& change) {
  if (!change.statement_tables) {
    return "null";
  }
  std::vector<std::string> names;
  std::vector<uint32_t> hashes;
  for (const std::string& name : *change.statement_tables) {
    if (std::ranges::count(names, name) == 0) {
      names.push_back(name);
      hashes.push_back(java_hash(change.database + '.' + name));
    }
  }
  std::vector<std::string> ordered;
  for (const size_t i : hash_map_order(hashes)) {
    ordered.push_back(names[i]);
  }
  return json_string(join(ordered, ","));
}

ConnectSchema notification_schema() {
  const ConnectSchema map{.type = "map", .parts = {plain_schema("string"), plain_schema("string")}};
  return struct_schema("io.debezium.connector.common.Notification",
                       {
                           required_field("id", "string"),
                           required_field("type", "string"),
                           required_field("aggregate_type", "string"),
                           map.as("additional_data", true),
                           required_field("timestamp", "int64"),
                       });
}

}  // namespace

MetadataRecords::MetadataRecords(const Topic& topic, const ConnectSchema& key,
                                 const ConnectSchema& value, const FormatOptions& options,
                                 RecordTransformer* transformer)
    : topic_(topic),
      key_prefix_('{' + json_string(key.parts.at(0).field) + ':'),
      key_(of_release(key, options), options.key),
      value_(of_release(value, options), options.value) {
  if (transformer != nullptr) {
    transformed_writer_ =
        transformer->open_metadata(topic, of_release(key, options), of_release(value, options));
  }
}

void MetadataRecords::write(RecordBatch& batch, std::string_view key,
                            std::string_view value_json) const {
  if (transformed_writer_) {
    transformed_writer_(batch, key_prefix_ + json_string(key) + '}', value_json);
    return;
  }
  Buffer& out = batch.bytes;
  Record record{.topic = &topic_};
  size_t begin = out.size();
  out.append(key_.head);
  out.append(key_prefix_);
  append_json_string(out, key);
  out.append('}');
  out.append(key_.tail);
  record.key = batch.since(begin);
  begin = out.size();
  out.append(value_.head);
  out.append(value_json);
  out.append(value_.tail);
  record.value = batch.since(begin);
  batch.records.push_back(record);
}

TransactionRecords::TransactionRecords(const Topic& topic, const FormatOptions& options,
                                       RecordTransformer* transformer)
    : is_release_19_(options.types.release == Release::k19),
      records_(topic, transaction_key_schema(), transaction_value_schema(is_release_19_), options,
               transformer) {}

void TransactionRecords::begin(RecordBatch& batch, const Origin& origin) {
  id_ = origin.gtid.empty() ? fmt::format("file={},pos={}", origin.file, origin.offset)
                            : std::string(origin.gtid);
  id_json_ = json_string(id_);
  events_ = 0;
  counts_.clear();
  count_indexes_.clear();
  records_.write(
      batch, id_,
      fmt::format(R"({{"status":"BEGIN","id":{},"event_count":null,"data_collections":null{}}})",
                  id_json_, time_member(origin)));
}

void TransactionRecords::enter(const TableId& table) {
  if (id_.empty()) {
    return;
  }
  const auto [place, is_new] = count_indexes_.try_emplace(table.to_string(), counts_.size());
  if (is_new) {
    counts_.push_back({place->first});
  }
  current_ = place->second;
}

void TransactionRecords::write_block(Buffer& out) {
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

void TransactionRecords::end(RecordBatch& batch, const Origin& origin) {
  std::erase_if(counts_, [](const Count& count) { return count.events == 0; });
  records_.write(
      batch, id_,
      fmt::format(R"({{"status":"END","id":{},"event_count":{},"data_collections":{}{}}})",
                  id_json_, events_, counts_json(), time_member(origin)));
  id_.clear();
}

std::string TransactionRecords::time_member(const Origin& origin) const {
  return is_release_19_ ? "" : fmt::format(R"(,"ts_ms":{})", origin.epoch_micros / 1000);
}

std::string TransactionRecords::counts_json() const {
  std::vector<uint32_t> hashes;
  hashes.reserve(counts_.size());
  for (const Count& count : counts_) {
    hashes.push_back(java_hash(count.table));
  }
  std::vector<std::string> items;
  for (const size_t i : hash_map_order(hashes)) {
    items.push_back(fmt::format(R"({{"data_collection":{},"event_count":{}}})",
                                json_string(counts_[i].table), counts_[i].events));
  }
  return '[' + join(items, ",") + ']';
}

SchemaChangeRecords::SchemaChangeRecords(const Topic& topic, const FormatOptions& options,
                                         RecordTransformer* transformer)
    : records_(topic, change_key_schema(options), change_value_schema(options), options,
               transformer),
      source_(options),
      style_(options.types.description()) {}

void SchemaChangeRecords::write(RecordBatch& batch, const SchemaChange& change,
                                const Origin& origin, uint32_t row, int64_t now_epoch_millis) {
  Buffer source;
  source_.set(json_string(change.database), tables_json(change), in_whole_millis(origin));
  source_.write(source, change.mark, row);
  const bool is_release_19 = style_.release == Release::k19;
  const bool is_described = change.table_change && (change.table_change->table || !is_release_19);
  const std::string table_change =
      is_described ? to_text(describe_for_event(*change.table_change, style_)) : "";
  const std::string time = is_release_19 ? "" : fmt::format(R"("ts_ms":{},)", now_epoch_millis);
  records_.write(batch, change.database,
                 fmt::format(R"({{"source":{},{}"databaseName":{},"schemaName":null,)"
                             R"("ddl":{},"tableChanges":[{}]}})",
                             source.view(), time, json_string(change.database), to_text(change.ddl),
                             table_change));
}

NotificationRecords::NotificationRecords(const Topic& topic, const FormatOptions& options,
                                         RecordTransformer* transformer)
    : records_(topic,
               struct_schema("io.debezium.connector.common.NotificationKey",
                             {required_field("id", "string")}),
               notification_schema(), options, transformer),
      connector_name_(options.topic_prefix) {}

std::string NotificationRecords::describe(const Notification& notification,
                                          int64_t epoch_millis) const {
  std::vector<std::string> members = {R"("connector_name":)" + json_string(connector_name_)};
  for (const auto& [name, value] : notification.data) {
    members.push_back(json_string(name) + ':' + json_string(value));
  }
  return fmt::format(
      R"({{"id":{},"type":"{}","aggregate_type":"{}","additional_data":{{{}}},"timestamp":{}}})",
      json_string(notification.id), notification.type, notification.aggregate_type,
      join(members, ","), epoch_millis);
}

void NotificationRecords::write(RecordBatch& batch, const Notification& notification,
                                int64_t epoch_millis) const {
  records_.write(batch, notification.id, describe(notification, epoch_millis));
}

}  // namespace binwake::debezium
