#pragma once

#include <string>

#include "base/buffer.h"
#include "model/format_options.h"
#include "model/table.h"
#include "model/value.h"

namespace binwake::replica {

// A source column and the target column that receives its values.
class BoundColumn {
 public:
  // Throws DeliveryError if the target's type would silently change values. `mask` may be null.
  BoundColumn(const Table& source, size_t index, const Table& target, size_t target_index,
              const ColumnRule* mask);

  // Throws RowRejected for a value that the target would silently truncate.
  void append_literal(Buffer& out, const Value& value) const;
  // Appends a condition for exactly this value, whatever the collation.
  void append_match(Buffer& out, const Value& value, bool uses_index) const;
  // Whether this is the empty string that a non-strict server stores for an invalid ENUM value.
  [[nodiscard]] bool is_invalid_label(const Value& value) const {
    return lacks_empty_label_ &&
           (is_blank() ? !to_->nullable
                       : value.state == Value::State::kPresent && value.bytes.empty());
  }

  [[nodiscard]] const Value& of(Row row) const { return row[index_]; }
  [[nodiscard]] size_t index() const { return index_; }
  [[nodiscard]] const Column& target() const { return *to_; }
  [[nodiscard]] const std::string& name_sql() const { return name_sql_; }
  // The target gets a blank, whatever the value.
  [[nodiscard]] bool is_blank() const { return !blank_sql_.empty(); }
  // If true, different values may compare as equal.
  [[nodiscard]] bool has_collation() const { return has_charset(to_->type); }

 private:
  [[nodiscard]] std::string write_blank() const;
  void check_fraction(int64_t micros) const;
  [[noreturn]] void refuse(std::string_view reason) const;
  [[nodiscard]] std::string problem(std::string_view reason) const;

  const Table* source_;
  size_t index_;
  const Column* from_;
  const Column* to_;
  std::string name_sql_;
  std::string blank_sql_;
  bool lacks_empty_label_ = false;
  // The resolution of the target's time type.
  int64_t tick_micros_ = 1;
};

}  // namespace binwake::replica
