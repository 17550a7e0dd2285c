#include "base/unicode.h"

#include <array>
#include <bit>
#include <cstdint>

#include "base/cursor.h"

namespace binwake {

void append_utf8(Buffer& out, char32_t code_point) {
  if (code_point < 0x80) {
    out.append(static_cast<char>(code_point));
    return;
  }
  int following = 3;
  if (code_point < 0x800) {
    following = 1;
  } else if (code_point < 0x10000) {
    following = 2;
  }
  out.append(static_cast<char>((0xFF80U >> following) | (code_point >> (6 * following))));
  while (following-- > 0) {
    out.append(static_cast<char>(0x80 | ((code_point >> (6 * following)) & 0x3F)));
  }
}

std::optional<char32_t> take_utf8(std::string_view& text) {
  constexpr std::array<char32_t, 4> kSmallest = {0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<uint8_t>(text.front());
  text.remove_prefix(1);
  if (lead < 0x80) {
    return lead;
  }
  const auto following = static_cast<size_t>(std::countl_one(lead) - 1);
  if (following < 1 || following > 3 || following > text.size()) {
    return std::nullopt;
  }
  char32_t code_point = lead & (0x3FU >> following);
  for (const char byte : text.substr(0, following)) {
    if ((byte & 0xC0) != 0x80) {
      return std::nullopt;
    }
    code_point = (code_point << 6) | static_cast<char32_t>(byte & 0x3F);
  }
  if (code_point < kSmallest[following] || code_point > 0x10FFFF) {
    return std::nullopt;
  }
  text.remove_prefix(following);
  return code_point;
}

std::optional<char32_t> take_utf16(std::string_view& text, bool big_endian) {
  const auto unit = [&] {
    return static_cast<char32_t>(big_endian ? Cursor(text).big(2) : Cursor(text).little(2));
  };
  if (text.size() < 2) {
    text = {};
    return std::nullopt;
  }
  const char32_t first = unit();
  text.remove_prefix(2);
  if (!is_surrogate(first)) {
    return first;
  }
  if (first >= 0xDC00 || text.size() < 2 || (unit() & 0xFC00) != 0xDC00) {
    return std::nullopt;
  }
  const char32_t second = unit();
  text.remove_prefix(2);
  return join_surrogates(first, second);
}

std::string valid_utf8(std::string_view text) {
  Buffer out;
  while (!text.empty()) {
    const char32_t c = take_utf8(text).value_or(kReplacementCharacter);
    append_utf8(out, is_surrogate(c) ? kReplacementCharacter : c);
  }
  return out.str();
}

std::u16string to_utf16(std::string_view utf8) {
  std::u16string units;
  while (!utf8.empty()) {
    const char32_t c = take_utf8(utf8).value_or(kReplacementCharacter);
    if (c < 0x10000) {
      units.push_back(static_cast<char16_t>(c));
    } else {
      units.push_back(high_surrogate(c));
      units.push_back(low_surrogate(c));
    }
  }
  return units;
}

}  // namespace binwake
