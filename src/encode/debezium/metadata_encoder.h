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

// Encoder for the topics that hold no rows: transactions, schema changes, heartbeats and
// notifications. It writes only those that the options ask for, and has to outlive every batch.
class MetadataEncoder {
 public:
  // `headers` go with each schema change.
  MetadataEncoder(const FormatOptions& options, const std::vector<Header>& headers,
                  const Clock& clock, RecordTransformer* transformer);

  void begin_transaction(RecordBatch& batch, const Origin& origin);
  // The events that follow are this table's.
  void enter_table(const TableId& table);
  // Counts one event, and writes its block: null outside a transaction.
  void write_transaction_block(Buffer& out);
  void end_transaction(RecordBatch& batch, const Origin& origin);

  // `row` is the number of the last row before the change, which Debezium leaves in `source`.
  void schema_change(RecordBatch& batch, const SchemaChange& change, const Origin& origin,
                     uint32_t row) const;
  void heartbeat(RecordBatch& batch) const;
  void notify(RecordBatch& batch, const Notification& notification) const;
  // Returns the value, without its schema.
  [[nodiscard]] std::string describe(const Notification& notification) const;

 private:
  // The key is a struct of one string.
  using Writer =
      std::function<void(RecordBatch& batch, std::string_view key, std::string_view value_json)>;

  struct Count {
    std::string table;
    int64_t events = 0;
  };

  [[nodiscard]] Writer open(Topic topic, const std::string& key_name, const std::string& key_field,
                            ConnectSchema value) const;
  // With its comma. Empty for Debezium 1.9.
  [[nodiscard]] std::string time_member(int64_t epoch_millis) const;

  const FormatOptions& options_;
  const Clock& clock_;
  RecordTransformer* transformer_;
  bool is_release_19_;
  Writer transactions_;
  Writer schema_changes_;
  Writer heartbeats_;
  Writer notifications_;

  // Of the open transaction. Empty outside one.
  std::string id_;
  std::string id_json_;
  int64_t events_ = 0;
  std::vector<Count> counts_;
  std::map<std::string, size_t> count_indexes_;
  size_t current_ = 0;
};

}  // namespace binwake::debezium
