#pragma once

#include <optional>
#include <string>

#include "destination/verify/definition.h"
#include "model/format_options.h"

namespace binwake::verify {

// A value as selected by ColumnPair::value. Absent for NULL.
using Cell = std::optional<std::string>;

// A source column and its target column. It normalizes values so that equal values are equal bytes,
// whatever the two types, character sets and collations.
class ColumnPair {
 public:
  // With a `mask`, which has to outlive the pair, the source's values count as masked. The target's
  // count as one wrong value unless they look masked, so no clear value is read from there.
  ColumnPair(const Field& source, const Field& target, const ColumnRule* mask = nullptr);

  [[nodiscard]] const Field& field(Side side) const { return fields_.at(side); }
  // Whether a value from either side finds its row through the other side's index.
  [[nodiscard]] bool can_be_key() const;
  [[nodiscard]] bool sorts_alike() const;
  [[nodiscard]] bool is_hashed() const { return mask_ != nullptr && mask_->hashes(); }
  // For a hashed column: what the target has in place of the source's `value`.
  [[nodiscard]] std::string hash_of(const std::string& value) const;

  // The methods down to `is_exactly` return MySQL's SQL.
  [[nodiscard]] std::string name(Side side) const;
  [[nodiscard]] std::string value(Side side) const;
  // Short checksum input for the value. A concatenation of tokens is unambiguous.
  [[nodiscard]] std::string token(Side side) const;
  [[nodiscard]] std::string literal(Side side, const Cell& cell) const;
  // A literal in the column's own collation, so that the lookup can use its index.
  [[nodiscard]] std::string key_literal(Side side, const std::string& cell) const;
  // A condition for exactly this value, whatever the collation.
  [[nodiscard]] std::string is_exactly(Side side, const Cell& cell) const;

  // Text that is the same for equal values: for JSON whatever its spacing, its escapes and the
  // order of its members, and for a number whatever its spelling.
  [[nodiscard]] std::string canonical(const std::string& value) const;
  [[nodiscard]] bool are_equal(const Cell& source, const Cell& target) const;
  // The value for display: UTF-8, or 0x and hexadecimal digits for binary data.
  [[nodiscard]] Cell show(const Cell& cell) const;

 private:
  enum class Family : uint8_t { kExact, kReal, kTemporal, kText, kDocument, kBytes };

  static Family family_of(ColumnType type);
  [[nodiscard]] bool has(Family family) const;
  [[nodiscard]] bool are_both(Family family) const;
  [[nodiscard]] bool is_number(Side side) const;
  [[nodiscard]] bool is_padded() const;
  [[nodiscard]] bool is_converted() const;
  [[nodiscard]] std::string charset(Side side) const;
  [[nodiscard]] std::string without_trailing_zeros(const std::string& sql, int digits) const;
  [[nodiscard]] std::string hashed_value(Side side) const;
  [[nodiscard]] std::string masked_value(Side side) const;
  [[nodiscard]] std::string is_blank_on_target() const;

  PerSide<Field> fields_;
  PerSide<Family> families_;
  const ColumnRule* mask_;
};

}  // namespace binwake::verify
