#include "base/binary_text.h"

#include <fmt/format.h>

#include <cstdint>

#include "base/cursor.h"
#include "base/text.h"

namespace binwake {
namespace {

constexpr std::string_view kBase64Digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void append_base64_with(std::string_view alphabet, Buffer& out, std::string_view bytes) {
  const auto byte = [&](size_t i) { return uint32_t{static_cast<uint8_t>(bytes[i])}; };
  char* end = out.reserve(((bytes.size() + 2) / 3) * 4);
  size_t i = 0;
  for (; i + 3 <= bytes.size(); i += 3) {
    const uint32_t group = (byte(i) << 16) | (byte(i + 1) << 8) | byte(i + 2);
    *end++ = alphabet[group >> 18];
    *end++ = alphabet[(group >> 12) & 63];
    *end++ = alphabet[(group >> 6) & 63];
    *end++ = alphabet[group & 63];
  }
  if (i < bytes.size()) {
    const bool has_two = i + 1 < bytes.size();
    const uint32_t group = (byte(i) << 16) | (has_two ? byte(i + 1) << 8 : 0);
    *end++ = alphabet[group >> 18];
    *end++ = alphabet[(group >> 12) & 63];
    *end++ = has_two ? alphabet[(group >> 6) & 63] : '=';
    *end++ = '=';
  }
  out.commit(end);
}

}  // namespace

void append_base64(Buffer& out, std::string_view bytes) {
  append_base64_with(kBase64Digits, out, bytes);
}

void append_base64_url(Buffer& out, std::string_view bytes) {
  append_base64_with("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_", out,
                     bytes);
}

void append_hex(Buffer& out, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  char* end = out.reserve(bytes.size() * 2);
  for (const char byte : bytes) {
    *end++ = kDigits[static_cast<uint8_t>(byte) >> 4];
    *end++ = kDigits[static_cast<uint8_t>(byte) & 0xF];
  }
  out.commit(end);
}

void append_uuid(Buffer& out, std::string_view bytes) {
  Cursor in(bytes);
  append_hex(out, in.bytes(4));
  for (const size_t group : {2U, 2U, 2U, 6U}) {
    out.append('-');
    append_hex(out, in.bytes(group));
  }
}

std::string take_base64(std::string_view& text) {
  std::string bytes;
  uint32_t bits = 0;
  int bit_count = 0;
  for (; !text.empty(); text.remove_prefix(1)) {
    if (const size_t digit = kBase64Digits.find(text[0]); digit != std::string_view::npos) {
      bits = (bits << 6) | static_cast<uint32_t>(digit);
      bit_count += 6;
    } else if (text[0] == '=') {
      bit_count = 0;
    } else if (!is_space(text[0])) {
      break;
    }
    if (bit_count >= 8) {
      bit_count -= 8;
      bytes += static_cast<char>(bits >> bit_count);
    }
  }
  return bytes;
}

std::optional<std::string> parse_hex(std::string_view digits) {
  if (digits.size() % 2 != 0) {
    return std::nullopt;
  }
  std::string bytes;
  for (const char* pair = digits.begin(); pair != digits.end(); pair += 2) {
    uint8_t byte = 0;
    if (std::from_chars(pair, pair + 2, byte, 16).ptr != pair + 2) {
      return std::nullopt;
    }
    bytes.push_back(static_cast<char>(byte));
  }
  return bytes;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    const auto byte = text[i] == '%' ? parse_hex(text.substr(i + 1, 2)) : std::nullopt;
    if (byte && byte->size() == 1) {
      decoded += *byte;
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const bool is_safe = is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
    encoded += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return encoded;
}

}  // namespace binwake
