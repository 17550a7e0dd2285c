#pragma once

#include <functional>
#include <string_view>

#include "base/noncopyable.h"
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
// JSON. Threads may share it, but not its writers, which throw Error for a record that cannot be
// made, and must not outlive it.
class RecordTransformer : public Polymorphic {
 public:
  using RowWriter = std::function<void(RecordBatch& batch, const RowEvent& event)>;
  using MetadataWriter = std::function<void(RecordBatch& batch, std::string_view key_json,
                                            std::string_view value_json)>;

  // A worker's writer calls no other service: where it would have to, it throws.
  virtual RowWriter open_rows(const TablePlan& plan, bool is_on_worker) = 0;
  virtual MetadataWriter open_metadata(const Topic& topic, const ConnectSchema& key,
                                       const ConnectSchema& value) = 0;
};

}  // namespace binwake::debezium
