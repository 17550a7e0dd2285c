#pragma once

#include <memory>
#include <string_view>

#include "encode/debezium/connect_schema.h"
#include "model/change.h"
#include "model/record.h"

namespace binwake::debezium {

struct TablePlan;

// One record of a table, before transforms and converters.
struct RowEvent {
  RowChange change;
  bool is_tombstone = false;
  bool has_key = false;
  // For a changed key: the header's name, and the row whose key it holds.
  std::string_view key_header;
  Row other_key;
  const Origin* origin = nullptr;
  // The envelope's transaction block.
  std::string_view transaction_json;
  int64_t epoch_nanos = 0;
};

// Applies transforms and converters, for a connector that has transforms or a converter other than
// JSON. Its writers throw Error for a record that cannot be made, and must not outlive it.
class RecordTransformer {
 public:
  class RowWriter {
   public:
    virtual ~RowWriter() = default;
    virtual void write(RecordBatch& batch, const RowEvent& event) = 0;
  };
  class MetadataWriter {
   public:
    virtual ~MetadataWriter() = default;
    virtual void write(RecordBatch& batch, std::string_view key_json,
                       std::string_view value_json) = 0;
  };

  virtual ~RecordTransformer() = default;

  // A transformer for a worker, which must not outlive this one. It calls no other service: where
  // it would have to, it throws.
  virtual std::unique_ptr<RecordTransformer> fork() = 0;
  virtual std::unique_ptr<RowWriter> open_rows(const TablePlan& plan) = 0;
  virtual std::unique_ptr<MetadataWriter> open_metadata(const Topic& topic,
                                                        const ConnectSchema& key,
                                                        const ConnectSchema& value) = 0;
};

}  // namespace binwake::debezium
