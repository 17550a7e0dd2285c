#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/cursor.h"
#include "model/change_batch.h"
#include "model/charset.h"
#include "source/binlog/event.h"
#include "source/binlog/table_map.h"

namespace binwake::binlog {

bool is_rows_event(EventType type);

// Which columns one side of a row event holds.
struct ImageColumns {
  std::string_view bitmap;
  size_t count = 0;
};

struct RowsEvent {
  uint64_t table_number = 0;
  Operation operation = Operation::kCreate;
  // After-images may hold changes to a JSON value in place of the value.
  bool has_json_diffs = false;
  bool checks_foreign_keys = true;
  // The rows that foreign keys change are in the log too, as from MySQL 9.6 on.
  bool logs_cascades = false;
  size_t column_count = 0;
  ImageColumns before;
  ImageColumns after;
  // The rows not read yet.
  Cursor rows;

  static RowsEvent parse(const Event& event);
  static uint64_t table_number_of(const Event& event) { return Cursor(event.body).little(6); }
};

// How to read one column.
struct ColumnPlan {
  FieldType type;
  uint16_t size;
  uint8_t scale;
  const Column* column;
  // Null for bytes.
  const Charset* charset;
  bool is_compressed;
};

// Decoder of one table's row events into values. It allocates nothing per row.
class RowDecoder : public RowLayout {
 public:
  // The definition has to agree with `map`; see find_mismatch.
  RowDecoder(const TableMap& map, TablePtr definition, bool is_mysql_5_7 = false);

  [[nodiscard]] bool has_uncertain_labels() const { return has_uncertain_labels_; }

  // Outputs the changes of a partial JSON update that is logged without its document. Otherwise
  // such a row throws.
  void show_json_diffs() { shows_json_diffs_ = true; }

  // The bytes are a rows event's body, and the format is its type.
  void decode(const EncodedRows& rows, RowScratch& scratch, const Visitor& visit) const override;
  // Throws UndecodableRows. A value that an update did not change is identical in both images,
  // pointers included.
  void decode(RowsEvent event, RowScratch& scratch, const Visitor& visit) const;

 private:
  void next(RowsEvent& event, RowScratch& scratch, RowChange& change) const;
  void read_image(Cursor& in, ImageColumns columns, std::string_view json_diffs,
                  bool follows_before, RowScratch& scratch, RowScratch::Image& image) const;
  void read_json(Cursor& in, size_t index, bool is_diff, const RowScratch::Image& before,
                 RowScratch::Image& image) const;

  bool shows_json_diffs_ = false;
  bool is_mysql_5_7_;
  bool has_uncertain_labels_;
  std::vector<ColumnPlan> plans_;
  size_t json_columns_ = 0;
  Column hidden_column_;
};

}  // namespace binwake::binlog
