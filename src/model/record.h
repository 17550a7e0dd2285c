#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.h"

namespace binwake {

// The header of a record that stands for no row of the log, and its values.
constexpr std::string_view kDerivedHeader = "__binwake.derived";
constexpr std::string_view kDerivedByCascade = "cascade";
constexpr std::string_view kDerivedByDdl = "ddl";
constexpr std::string_view kDerivedByComparison = "stale";

struct Header {
  std::string name;
  std::string value;
};

// A destination topic. It must outlive every batch that refers to it.
struct Topic {
  std::string name;
  // Its records go to partition 0, whatever their keys.
  bool is_single_partition = false;
  // Added to every record, after the record's own headers.
  std::vector<Header> headers;
};

// A range of a batch's bytes, or null.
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
  // The record's own headers, concatenated by append_header.
  Slice headers;
  // -1 to partition by key.
  int32_t partition = -1;
  // 0 for the time of sending.
  int64_t epoch_millis = 0;
};

inline void append_header(Buffer& out, std::string_view name,
                          std::optional<std::string_view> value) {
  const std::array<size_t, 2> sizes = {name.size(), value ? value->size() : Slice::kNull};
  out.append({reinterpret_cast<const char*>(sizes.data()), sizeof(sizes)});
  out.append(name);
  out.append(value.value_or(""));
}

// Encoded records, in the order in which they have to arrive.
struct RecordBatch {
  Buffer bytes;
  std::vector<Record> records;

  // The bytes appended since the buffer's size was `begin`.
  [[nodiscard]] Slice since(size_t begin) const { return {begin, bytes.size() - begin}; }
  [[nodiscard]] std::optional<std::string_view> view(Slice slice) const {
    return slice.is_null() ? std::nullopt
                           : std::optional(bytes.view(slice.begin).substr(0, slice.size));
  }
  // Calls `visit(name, value)` for each of the record's own headers. A value may be absent.
  template <typename Visit>
  void visit_headers(const Record& record, Visit visit) const {
    for (std::string_view rest = view(record.headers).value_or(""); !rest.empty();) {
      std::array<size_t, 2> sizes{};
      std::memcpy(sizes.data(), rest.data(), sizeof(sizes));
      const std::string_view name = rest.substr(sizeof(sizes), sizes[0]);
      rest.remove_prefix(sizeof(sizes) + name.size());
      const auto value =
          sizes[1] == Slice::kNull ? std::nullopt : std::optional(rest.substr(0, sizes[1]));
      rest.remove_prefix(value.value_or("").size());
      visit(name, value);
    }
  }
  void clear() {
    bytes.clear();
    records.clear();
  }
};

}  // namespace binwake
