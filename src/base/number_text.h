#pragma once

#include <array>
#include <cstdint>

#include "base/buffer.h"

namespace binwake {

// "00" to "99", side by side.
inline constexpr std::array<char, 200> kDigitPairs = [] {
  std::array<char, 200> pairs{};
  for (size_t i = 0; i < 100; ++i) {
    pairs[2 * i] = static_cast<char>('0' + (i / 10));
    pairs[(2 * i) + 1] = static_cast<char>('0' + (i % 10));
  }
  return pairs;
}();

// The last `width` decimal digits of `number`, padded with zeros.
inline void append_digits(Buffer& out, uint64_t number, size_t width) {
  char* start = out.reserve(width);
  size_t left = width;
  for (; left >= 2; left -= 2, number /= 100) {
    std::memcpy(start + left - 2, &kDigitPairs[2 * (number % 100)], 2);
  }
  if (left == 1) {
    *start = static_cast<char>('0' + (number % 10));
  }
  out.commit(start + width);
}

// The shortest digits that read back as the same number, laid out as Java does: 1.0, 1.0E-4.
// What is not finite is written as a quoted name, to stay JSON.
void append_java_number(Buffer& out, double number);
void append_java_number(Buffer& out, float number);

// The same digits, laid out as MySQL prints a double inside JSON: 1.0, 0.0001, 1e15.
void append_mysql_number(Buffer& out, double number);

}  // namespace binwake
