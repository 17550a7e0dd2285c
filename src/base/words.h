#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace binwake {

// Eight bytes at a time, at any alignment and on either byte order.

// The first byte becomes the lowest.
inline uint64_t load_little(const char* bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof(word));
  return std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
}

inline uint64_t load_big(const char* bytes) {
  return __builtin_bswap64(load_little(bytes));
}

inline void store_little(char* bytes, uint64_t word) {
  word = std::endian::native == std::endian::little ? word : __builtin_bswap64(word);
  std::memcpy(bytes, &word, sizeof(word));
}

inline void store_big(char* bytes, uint64_t word) {
  store_little(bytes, __builtin_bswap64(word));
}

constexpr uint64_t in_each_byte(uint8_t byte) {
  return 0x0101'0101'0101'0101U * byte;
}

}  // namespace binwake
