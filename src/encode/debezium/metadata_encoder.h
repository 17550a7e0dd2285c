#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "encode/debezium/record_transformer.h"
#include "encode/debezium/source_block.h"
#include "model/change.h"
#include "model/snapshot_job.h"

namespace binwake::debezium {

// Writer for a metadata topic: heartbeats, transactions, schema changes or notifications. Each key
// is a struct of one string.
class MetadataRecords {
 public:
  MetadataRecords(const Topic& topic, const ConnectSchema& key, const ConnectSchema& value,
                  const FormatOptions& options, RecordTransformer* transformer);

  void write(RecordBatch& batch, std::string_view key, std::string_view value_json) const;

 private:
  const Topic& topic_;
  std::string key_prefix_;
  SchemaWrapper key_;
  SchemaWrapper value_;
  RecordTransformer::MetadataWriter transformed_writer_;
};

// The BEGIN and END records of a transaction, and the block that counts each of its events.
class TransactionRecords {
 public:
  TransactionRecords(const Topic& topic, const FormatOptions& options,
                     RecordTransformer* transformer);

  void begin(RecordBatch& batch, const Origin& origin);
  // The events that follow are this table's.
  void enter(const TableId& table);
  // Counts one event, and writes its block: null outside a transaction.
  void write_block(Buffer& out);
  void end(RecordBatch& batch, const Origin& origin);

 private:
  struct Count {
    std::string table;
    int64_t events = 0;
  };

  [[nodiscard]] std::string counts_json() const;
  [[nodiscard]] std::string time_member(const Origin& origin) const;

  bool is_release_19_;
  MetadataRecords records_;
  // Empty outside a transaction.
  std::string id_;
  std::string id_json_;
  int64_t events_ = 0;
  std::vector<Count> counts_;
  std::map<std::string, size_t> count_indexes_;
  size_t current_ = 0;
};

// The records of the schema change topic.
class SchemaChangeRecords {
 public:
  SchemaChangeRecords(const Topic& topic, const FormatOptions& options,
                      RecordTransformer* transformer);

  // `row` is the number of the last row before the change, which Debezium leaves in `source`.
  void write(RecordBatch& batch, const SchemaChange& change, const Origin& origin, uint32_t row,
             int64_t now_epoch_millis);

 private:
  MetadataRecords records_;
  SourceBlock source_;
  DescriptionStyle style_;
};

class NotificationRecords {
 public:
  NotificationRecords(const Topic& topic, const FormatOptions& options,
                      RecordTransformer* transformer);

  // Returns the value, without its schema.
  [[nodiscard]] std::string describe(const Notification& notification, int64_t epoch_millis) const;
  void write(RecordBatch& batch, const Notification& notification, int64_t epoch_millis) const;

 private:
  MetadataRecords records_;
  std::string connector_name_;
};

}  // namespace binwake::debezium
