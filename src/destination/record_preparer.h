#pragma once

#include "encode/debezium/encoder.h"
#include "engine/destination.h"
#include "model/change_batch.h"

namespace binwake::destination {

// Decodes and encodes a batch's rows on a worker. It stops at a row that is in any way unusual, and
// leaves that to the ordered write, which alone skips, refuses and changes plans.
class RecordPreparer : public engine::RowPreparer {
 public:
  // Takes one row's records, whose slices lie in `bytes` of `prepared`. Returns false to leave the
  // row to the ordered write.
  using Append = std::function<bool(const RecordBatch& prepared, std::span<const Record> records,
                                    Slice bytes, Operation operation, kafka::TopicKeys keys)>;

  RecordPreparer(debezium::Encoder& encoder, size_t worker, size_t row_bytes_max, Append append)
      : encoder_(encoder),
        row_encoder_(encoder.new_row_encoder(worker)),
        row_bytes_max_(row_bytes_max),
        append_(std::move(append)) {}

  void plan(const ChangeBatch& batch) override;
  void prepare(const ChangeBatch& batch) noexcept override;
  Written write(size_t entry) override;

 private:
  // A place in `output_`.
  struct Mark {
    size_t records = 0;
    size_t bytes = 0;
  };
  struct Part {
    // Null if the entry has no rows, or if its plan cannot be made.
    std::shared_ptr<const debezium::TablePlan> plan;
    // Row i lies between marks_[first_mark + i] and the next mark.
    size_t first_mark = 0;
    size_t rows = 0;
    bool is_whole = false;
    // The last row, without its values.
    RowChange last;
  };

  void prepare_row(Part& part, const RowChange& change);

  debezium::Encoder& encoder_;
  debezium::RowEncoder row_encoder_;
  size_t row_bytes_max_;
  Append append_;
  RowScratch scratch_;
  // One for each of the batch's entries.
  std::vector<Part> parts_;
  RecordBatch output_;
  std::vector<Mark> marks_;
};

}  // namespace binwake::destination
