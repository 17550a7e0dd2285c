#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace binwake {

struct Header {
  std::string name;
  std::string value;
};

// Where records go. It outlives every batch that names it.
struct Topic {
  std::string name;
  // Its records go to partition 0, whatever their keys.
  bool is_single_partition = false;
  // Every record has these, after its own.
  std::vector<Header> headers;
};

// A stretch of a batch's bytes, or null.
struct Slice {
  static constexpr size_t kNull = SIZE_MAX;

  size_t begin = kNull;
  size_t size = 0;

  [[nodiscard]] bool is_null() const { return begin == kNull; }
};

struct Record {
  const Topic* topic = nullptr;
  Slice key;
  Slice value;
  // A header of its own, if the name is not empty. The name is a constant.
  std::string_view header_name;
  Slice header_value;
};

// Encoded records, in the order in which they have to arrive.
struct RecordBatch {
  Buffer bytes;
  std::vector<Record> records;

  // The bytes written since there were `begin` of them.
  [[nodiscard]] Slice since(size_t begin) const { return {begin, bytes.size() - begin}; }
  [[nodiscard]] std::optional<std::string_view> view(Slice slice) const {
    return slice.is_null() ? std::nullopt
                           : std::optional(bytes.view(slice.begin).substr(0, slice.size));
  }
  void clear() {
    bytes.clear();
    records.clear();
  }
};

}  // namespace binwake
