#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "encode/debezium/row_encoder.h"
#include "encode/debezium/topics.h"

namespace binwake::debezium {

// Encoder of changes into Debezium's records, which it appends to a batch. Only the source's thread
// may use it. It owns the plans and the records' topics, so it has to outlive every batch.
class Encoder {
 public:
  // If a transformer is given, it writes the records, and has to outlive the encoder.
  Encoder(const FormatOptions& options, const Selection& selection, PublishedForms& published,
          const Clock& clock, Log& log, RecordTransformer* transformer);

  MetadataEncoder& metadata() { return metadata_; }
  // Call for each table that is or was defined, in order, whether or not it has rows in this run.
  void add_table(const TableId& id);
  void begin_rows(const TablePtr& table, const Origin& origin);
  void row(RecordBatch& batch, const RowChange& change);
  void truncate(RecordBatch& batch, const TablePtr& table, const Origin& origin);
  void schema_change(RecordBatch& batch, const SchemaChange& change, const Origin& origin);
  // Names a row of the current table in a message: by its key if that may be shown, or else by a
  // digest.
  std::string describe_row(Row row, bool may_show_key);

  // For a worker, if there is no transaction metadata, which has to be counted in order.
  RowEncoder new_row_encoder(size_t worker) {
    return {options_, clock_, worker + 1, transformer_, nullptr};
  }
  // The plan by which the table's next rows are written.
  const std::shared_ptr<TablePlan>& plan_for(const TablePtr& table);
  // A worker has encoded the rows up to this one.
  void note_row(const RowChange& change);

 private:
  std::unique_ptr<TablePlan> make_plan(const TablePtr& table, const FormatOptions& options,
                                       std::set<size_t> unknown_columns = {});
  void drop_plan(const TableId& id);
  void allow_impossible_dates(const RowChange& change);
  void write_derived_delete(RecordBatch& batch, const RowChange& change);
  TablePlan& plan_for_derived_delete(Row before);
  void allow_unknown_values(const std::set<size_t>& unknown_columns);
  void renew_plan();
  void write_by(TablePlan& plan, RecordBatch& batch, const RowChange& change);
  const TablePlan* handle_old_key(TablePlan& plan, const RowChange& change);

  FormatOptions options_;
  const Selection& selection_;
  PublishedForms& published_;
  const Clock& clock_;
  Log& log_;
  RecordTransformer* transformer_;
  Topics topics_;
  MetadataEncoder metadata_;
  RowEncoder rows_;

  // The latest version of each table that has had rows.
  std::unordered_map<const Table*, std::shared_ptr<TablePlan>> plans_;
  std::map<TableId, const Table*> planned_versions_;
  // The current table's, which `plans_` may have dropped.
  std::shared_ptr<TablePlan> plan_;
  uint32_t last_row_number_ = 0;
};

}  // namespace binwake::debezium
