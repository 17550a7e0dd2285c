#pragma once

#include "commands/verify_topics/compared_table.h"
#include "runtime/recovery/auxiliary_run.h"

namespace binwake::verify {

// Reader of the records that a connector would publish for its tables' present rows. Each read is
// an auxiliary run of the connector's pipeline, so its masks, transforms and converters apply.
class ExpectedRecords {
 public:
  // The arguments have to outlive it.
  ExpectedRecords(const PipelineSpec& connector, const pipeline::Encoding& encoding,
                  const rewind::ConnectorStores& state, Log& log, std::stop_token stop);

  // Takes a new copy of the connector's history, whose DDL the column rules follow.
  void copy_history();
  // Visits each row, and each change during the read. Throws Error if a table cannot be read.
  void read(const ComparedTables& tables, const recovery::RecordVisitor& visit);

  // Whether the config masks or leaves out any column or field.
  [[nodiscard]] bool has_column_rules() const { return spec_.source.selection.lineage != nullptr; }
  // Whether a record of the table, however old, may have a hidden value in this field.
  [[nodiscard]] bool hides(const Table& table, const std::string& field) const;
  // Absent unless rows that DDL has removed from the table may have been kept on purpose.
  [[nodiscard]] std::optional<int64_t> kept_until_epoch_millis(const TableId& table) const;

 private:
  const pipeline::Encoding& encoding_;
  const rewind::ConnectorStores& state_;
  // The run's own messages would speak of a connector that does not exist.
  Log silent_log_;
  std::stop_token stop_;
  // Its lineage is that of the last read.
  PipelineSpec spec_;
  rewind::ConnectorStores history_copy_;
  std::optional<recovery::FieldVisibility> visibility_;
  std::vector<KeptRowsNote> kept_rows_;
};

}  // namespace binwake::verify
