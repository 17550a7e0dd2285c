#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json_scan.h"

namespace binwake::verify {

// Hasher of one table's rows. A row's digest has a hash for each field, so that rows from before
// and after an ALTER can be compared on the fields that both have.
class RowHasher {
 public:
  using Names = std::vector<std::string>;

  std::string digest_of(std::span<const Member> fields);

  [[nodiscard]] const Names& fields_of(std::string_view digest) const;
  [[nodiscard]] Names changed_fields(std::string_view first, std::string_view second) const;
  // One hash of these fields. Absent if the row lacks any of them.
  [[nodiscard]] std::optional<std::string> hash_of(std::string_view digest,
                                                   const Names& fields) const;

 private:
  // Empty if the row lacks the field.
  [[nodiscard]] std::string_view field_hash(std::string_view digest, const std::string& name) const;

  // A digest starts with the index of its row's field names.
  std::vector<Names> layouts_;
  std::map<std::string, uint32_t> layout_indexes_;
};

}  // namespace binwake::verify
