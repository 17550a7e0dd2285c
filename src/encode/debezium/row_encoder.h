#pragma once

#include <algorithm>
#include <array>

#include "base/clock.h"
#include "base/error.h"
#include "encode/debezium/metadata_encoder.h"
#include "encode/debezium/table_plan.h"

namespace binwake::debezium {

// One of a row's records could not be made. The row's other records are in the batch.
class PartlyEncoded : public Error {
 public:
  using Error::Error;
};

// For FormatOptions::marked_forms. The header names the column, and the setting that keeps
// Debezium's form.
constexpr std::string_view kCorrectionHeader = "__binwake.corrected";

// Writes the records of rows by their tables' plans. Each thread has its own, and all share the
// plans. The Encoder makes them, and has to outlive them.
class RowEncoder {
 public:
  // On a worker, `number` is unique and not 0, and `transactions` is null.
  RowEncoder(const FormatOptions& options, const Clock& clock, size_t number,
             RecordTransformer* transformer, MetadataEncoder* transactions);

  // The plan has to last until the next call.
  void begin_rows(const TablePlan& plan, const Origin& origin);
  // For another plan of the same table.
  void switch_plan(const TablePlan& plan) { plan_ = &plan; }

  [[nodiscard]] bool is_derived_delete(const RowChange& change) const {
    return is_derived_ && change.operation == Operation::kDelete;
  }
  // Returns false, and writes nothing, for a row that needs a decision of the Encoder: its date
  // does not fit the plan, earlier records may have it under another key, or it is a derived
  // delete.
  bool try_write(RecordBatch& batch, const RowChange& change);
  // If `old_forms` is given, the row's key under that plan is deleted first.
  void write(RecordBatch& batch, const RowChange& change, const TablePlan* old_forms);

 private:
  void write_row(RecordBatch& batch, const RowChange& change, bool has_impossible_date,
                 const TablePlan* old_forms);
  void write_old_key_delete(RecordBatch& batch, const RowChange& change,
                            const TablePlan& old_forms);
  void read_clock();
  void copy_origin(const Origin& origin);
  void append_binwake_headers(Buffer& out, const RowChange& change);
  bool is_unchanged(const RowChange& change);
  bool same_text(const StructPlan& plan, const RowChange& change);
  void write_update(RecordBatch& batch, const RowChange& change);
  void write_event(RecordBatch& batch, RowEvent event);
  void write_transformed(RecordBatch& batch, const RowEvent& event);
  void write_envelope(RecordBatch& batch, const RowEvent& event);
  [[nodiscard]] bool has_tombstone(const RowChange& change) const;
  void write_transaction_block(Buffer& out);
  Slice write_key(RecordBatch& batch, const RowEvent& event);
  void write_images(Buffer& out, const RowChange& change);

  const FormatOptions& options_;
  const Clock& clock_;
  size_t number_;
  RecordTransformer* transformer_;
  MetadataEncoder* transactions_;
  SourceBlock source_;
  const TablePlan* plan_ = nullptr;
  bool is_derived_ = false;

  // For a transformer: the origin of the rows, and the strings that its views point into.
  Origin origin_;
  std::array<std::string, 3> origin_texts_;
  Buffer transaction_json_;
  // The current row needs kDateHeader or kCorrectionHeader.
  bool has_binwake_headers_ = false;
  // Why a record of the current row could not be made.
  std::optional<Error> failure_;

  // The processing times of an envelope, and how many events have shared them.
  int64_t read_epoch_nanos_ = 0;
  int64_t epoch_nanos_ = 0;
  Buffer times_;
  size_t times_uses_ = 0;
  Buffer scratch_;
};

inline bool is_published(const FormatOptions& options, Operation operation) {
  return std::ranges::count(options.skipped_operations, static_cast<char>(operation)) == 0;
}

}  // namespace binwake::debezium
