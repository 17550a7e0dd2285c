#include "encode/debezium/decimal_text.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/text.h"

namespace binwake::debezium {
namespace {

using Wide = unsigned __int128;

// Least significant first. 65 digits and a sign need 217 bits.
using Limbs = std::array<uint64_t, 4>;

void multiply_add(Limbs& limbs, uint64_t factor, uint64_t addend) {
  Wide carry = addend;
  for (uint64_t& limb : limbs) {
    carry += Wide{limb} * factor;
    limb = static_cast<uint64_t>(carry);
    carry >>= 64;
  }
}

Limbs unscaled(std::string_view text) {
  constexpr uint64_t kGroupLimit = 1'000'000'000'000'000'000;
  Limbs limbs{};
  uint64_t group = 0;
  uint64_t factor = 1;
  for (const char c : text) {
    if (is_digit(c)) {
      group = (group * 10) + static_cast<uint64_t>(c - '0');
      factor *= 10;
    }
    if (factor == kGroupLimit) {
      multiply_add(limbs, std::exchange(factor, 1), std::exchange(group, 0));
    }
  }
  multiply_add(limbs, factor, group);
  if (text.starts_with('-')) {
    for (uint64_t& limb : limbs) {
      limb = ~limb;
    }
    multiply_add(limbs, 1, 1);
  }
  return limbs;
}

// Text up to this length fits in 64 bits.
constexpr size_t kWordDigits = 18;

std::string_view unscaled_word(std::string_view text, UnscaledBuffer& bytes) {
  uint64_t word = 0;
  for (const char c : text) {
    word = is_digit(c) ? (word * 10) + static_cast<uint64_t>(c - '0') : word;
  }
  const bool is_negative = text.starts_with('-') && word != 0;
  const size_t size = (static_cast<size_t>(std::bit_width(is_negative ? word - 1 : word)) / 8) + 1;
  store_big(bytes.data(), is_negative ? 0 - word : word);
  return {bytes.data() + sizeof(word) - size, size};
}

void increment(std::string& digits) {
  for (size_t i = digits.size(); i > 0; --i) {
    if (digits[i - 1] != '9') {
      ++digits[i - 1];
      return;
    }
    digits[i - 1] = '0';
  }
  digits.insert(0, 1, '1');
}

}  // namespace

std::string_view unscaled_bytes(std::string_view text, UnscaledBuffer& bytes) {
  if (text.size() <= kWordDigits) [[likely]] {
    return unscaled_word(text, bytes);
  }
  const Limbs limbs = unscaled(text);
  const uint64_t sign = static_cast<int64_t>(limbs.back()) < 0 ? UINT64_MAX : 0;
  size_t top = limbs.size() - 1;
  while (top > 0 && limbs[top] == sign) {
    --top;
  }
  const size_t bits = (64 * top) + std::bit_width(limbs[top] ^ sign);
  const size_t size = std::min((bits / 8) + 1, bytes.size());
  for (size_t i = 0; i < size; ++i) {
    bytes[size - 1 - i] = static_cast<char>(limbs[i / 8] >> (8 * (i % 8)));
  }
  return {bytes.data(), size};
}

std::string with_point(std::string digits, int scale, bool is_negative) {
  digits.append(static_cast<size_t>(std::max(0, -scale)), '0');
  if (scale > 0) {
    const auto places = static_cast<size_t>(scale);
    digits.insert(0, places + 1 - std::min(places + 1, digits.size()), '0');
    digits.insert(digits.size() - places, 1, '.');
  }
  return is_negative ? '-' + digits : digits;
}

std::string decimal_of_unscaled(std::string_view bytes, int scale) {
  const bool is_negative = !bytes.empty() && (bytes[0] & 0x80) != 0;
  // The lowest digit first. A negative number is its complement plus one.
  std::string digits(1, 0);
  const auto multiply_and_add = [&](unsigned factor, unsigned carry) {
    for (char& digit : digits) {
      carry += static_cast<unsigned>(digit) * factor;
      digit = static_cast<char>(carry % 10);
      carry /= 10;
    }
    for (; carry > 0; carry /= 10) {
      digits += static_cast<char>(carry % 10);
    }
  };
  for (const char byte : bytes) {
    multiply_and_add(256, static_cast<uint8_t>(is_negative ? ~byte : byte));
  }
  multiply_and_add(1, is_negative ? 1 : 0);
  std::ranges::reverse(digits);
  for (char& digit : digits) {
    digit += '0';
  }
  return with_point(std::move(digits), scale, is_negative);
}

void append_java_decimal(Buffer& out, std::string_view text) {
  constexpr size_t kPlainPlacesMax = 6;
  const bool negative = text.starts_with('-');
  const std::string_view size = text.substr(negative ? 1 : 0);
  const std::string_view fraction = size.starts_with("0.") ? size.substr(2) : "0";
  const size_t first = std::min(fraction.find_first_not_of('0'), fraction.size() - 1);
  if (first < kPlainPlacesMax) {
    out.append(text);
    return;
  }
  out.append(negative ? "-" : "");
  out.append(fraction[first]);
  if (first + 1 < fraction.size()) {
    out.append('.');
    out.append(fraction.substr(first + 1));
  }
  out.append("E-");
  out.append_number(first + 1);
}

std::optional<std::string> rescale_decimal(std::string_view literal, size_t scale) {
  constexpr int kExponentMax = 100;
  const bool negative = literal.starts_with('-');
  literal.remove_prefix(negative || literal.starts_with('+') ? 1 : 0);
  std::optional<int> exponent = 0;
  if (const size_t mark = literal.find_first_of("eE"); mark != std::string_view::npos) {
    const std::string_view power = literal.substr(mark + 1);
    exponent = parse_number<int>(power.substr(power.starts_with('+') ? 1 : 0));
    literal = literal.substr(0, mark);
  }
  const size_t point = std::min(literal.find('.'), literal.size());
  std::string digits(literal);
  digits.erase(point, 1);
  if (digits.empty() || !std::ranges::all_of(digits, is_digit) || !exponent ||
      *exponent > kExponentMax || *exponent < -kExponentMax) {
    return std::nullopt;
  }
  digits.insert(0, kExponentMax + 1, '0');
  const size_t kept = point + scale + static_cast<size_t>(kExponentMax + 1 + *exponent);
  const bool rounds_up = kept < digits.size() && digits[kept] >= '5';
  digits.resize(kept, '0');
  if (rounds_up) {
    increment(digits);
  }
  const size_t first = digits.find_first_not_of('0');
  digits.erase(0, std::min(first, digits.size() - 1));
  return with_point(std::move(digits), static_cast<int>(scale),
                    negative && first != std::string::npos);
}

}  // namespace binwake::debezium
