#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace binwake {

// Reads binary data that it does not own. Every length is checked before it is used.
class Cursor {
 public:
  Cursor() = default;
  explicit Cursor(std::string_view data) : rest_(data) {}

  std::string_view bytes(uint64_t count) {
    if (count > rest_.size()) [[unlikely]] {
      throw_too_short(count);
    }
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }
  void skip(uint64_t count) { bytes(count); }

  uint64_t little(size_t width) {
    const std::string_view taken = bytes(width);
    uint64_t value = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < width; ++i) {
      value |= uint64_t{static_cast<uint8_t>(taken[i])} << (8 * i);
    }
    return value;
  }
  int64_t signed_little(size_t width) {
    const size_t unused_bits = 64 - (8 * width);
    return static_cast<int64_t>(little(width) << unused_bits) >> unused_bits;
  }
  uint64_t big(size_t width) {
    uint64_t value = 0;
    for (const char byte : bytes(width)) {
      value = (value << 8) | static_cast<uint8_t>(byte);
    }
    return value;
  }
  uint8_t u8() { return static_cast<uint8_t>(little(1)); }
  uint16_t u16() { return static_cast<uint16_t>(little(2)); }
  uint32_t u32() { return static_cast<uint32_t>(little(4)); }
  uint64_t u64() { return little(8); }

  // MySQL's length-encoded integer.
  uint64_t packed() {
    const uint8_t first = u8();
    switch (first) {
      case 252:
        return little(2);
      case 253:
        return little(3);
      case 254:
        return little(8);
      default:
        return first;
    }
  }
  std::string_view packed_bytes() { return bytes(packed()); }

  [[nodiscard]] bool empty() const { return rest_.empty(); }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  [[noreturn, gnu::noinline, gnu::cold]] void throw_too_short(uint64_t count) const {
    throw Error("damaged data: a field of {} bytes where {} are left", count, rest_.size());
  }

  std::string_view rest_;
};

inline void append_little(std::string& out, uint64_t value, size_t width) {
  for (size_t i = 0; i < width; ++i) {
    out.push_back(static_cast<char>(value >> (8 * i)));
  }
}

}  // namespace binwake
