#pragma once

#include <string>
#include <vector>

#include "base/buffer.h"
#include "model/selection.h"
#include "model/value.h"
#include "mysql/connection.h"

namespace binwake::capture {

// Reads a table's rows from a SELECT into the same values that its binlog rows give.
class TextRows {
 public:
  TextRows(const Table& table, const Selection& selection);

  // Selects only the columns that records need.
  [[nodiscard]] std::string select_statement() const;
  // The values are copies, and last until the next call.
  Row read(mysql::TextRow cells);

 private:
  static bool read_value(const Column& column, std::string_view text, Value& value, Buffer& copy);

  const Table& table_;
  std::vector<size_t> selected_;
  std::vector<Value> values_;
  std::vector<Buffer> copies_;
};

}  // namespace binwake::capture
