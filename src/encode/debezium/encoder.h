#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "base/clock.h"
#include "base/error.h"
#include "encode/debezium/metadata_records.h"
#include "encode/debezium/table_plan.h"
#include "encode/debezium/topics.h"

namespace binwake::debezium {

// One of a row's records could not be made. The row's other records are in the batch.
class PartlyEncoded : public Error {
 public:
  using Error::Error;
};

// For FormatOptions::marked_forms. The header names the column, and the setting that keeps
// Debezium's form.
constexpr std::string_view kCorrectionHeader = "__binwake.corrected";

// Encoder of changes into Debezium's records, which it appends to a batch. One thread at a time may
// use it. It owns the records' topics, so it has to outlive every batch.
class Encoder {
 public:
  // If a transformer is given, it writes the records, and has to outlive the encoder.
  Encoder(const FormatOptions& options, const Selection& selection, PublishedForms& published,
          const Clock& clock, Log& log, RecordTransformer* transformer);

  void begin_transaction(RecordBatch& batch, const Origin& origin);
  void end_transaction(RecordBatch& batch, const Origin& origin);
  void begin_rows(const TablePtr& table, const Origin& origin);
  void row(RecordBatch& batch, const RowChange& change);
  void truncate(RecordBatch& batch, const TablePtr& table, const Origin& origin);
  void schema_change(RecordBatch& batch, const SchemaChange& change, const Origin& origin);
  void heartbeat(RecordBatch& batch);
  void notification(RecordBatch& batch, const Notification& notification);
  [[nodiscard]] std::string describe(const Notification& notification) const {
    return notifications_.describe(notification, now_millis());
  }
  // Names a row of the current table in a message: by its key if that may be shown, or else by a
  // digest.
  std::string describe_row(Row row, bool may_show_key);

 private:
  TablePlan& plan_for(const TablePtr& table);
  std::unique_ptr<TablePlan> make_plan(const TablePtr& table, const FormatOptions& options);
  void drop_plan(const TableId& id);
  [[nodiscard]] bool publishes(Operation operation) const;
  [[nodiscard]] int64_t now_millis() const { return clock_.epoch_millis(); }
  void read_clock();

  bool allow_impossible_dates(const RowChange& change);
  void handle_old_key(RecordBatch& batch, const RowChange& change);
  void write_old_key_delete(RecordBatch& batch, Row row, uint32_t number);
  void append_binwake_headers(Buffer& out, const RowChange& change);
  bool is_unchanged(const RowChange& change);
  void write_update(RecordBatch& batch, const RowChange& change);
  void write_key_change(RecordBatch& batch, const RowChange& change);
  void write_event(RecordBatch& batch, RowEvent event);
  void write_transformed(RecordBatch& batch, const RowEvent& event);
  void throw_if_partly_encoded();
  void write_envelope(RecordBatch& batch, const RowEvent& event);
  [[nodiscard]] bool has_tombstone(const RowChange& change) const;
  void copy_origin(const Origin& origin);
  void write_transaction(Buffer& out);
  Slice write_key(RecordBatch& batch, const RowEvent& event);
  void write_image(Buffer& out, Row row);
  void write_images(Buffer& out, const RowChange& change);
  bool same_text(StructPlan& plan, const RowChange& change);

  FormatOptions options_;
  const Selection& selection_;
  PublishedForms& published_;
  const Clock& clock_;
  Log& log_;
  RecordTransformer* transformer_;
  Topics topics_;
  SourceBlock source_;
  TransactionRecords transactions_;
  SchemaChangeRecords schema_changes_;
  MetadataRecords heartbeats_;
  NotificationRecords notifications_;

  // The latest version of each table that has had rows.
  std::unordered_map<const Table*, std::unique_ptr<TablePlan>> plans_;
  std::map<TableId, const Table*> planned_versions_;
  TablePlan* plan_ = nullptr;

  // For a transformer: the origin of the rows, and the strings that its views point into.
  Origin origin_;
  std::array<std::string, 3> origin_texts_;
  Buffer transaction_json_;
  // The current row needs kDateHeader or kCorrectionHeader.
  bool has_binwake_headers_ = false;
  // Why a record of the current row could not be made.
  std::optional<Error> failure_;

  // The processing times of an envelope, and how many events have shared them.
  int64_t epoch_nanos_ = 0;
  Buffer times_;
  size_t times_uses_ = 0;
  uint32_t last_row_number_ = 0;
  Buffer scratch_;
};

}  // namespace binwake::debezium
