#include "base/json_text.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/plain_run.h"
#include "base/unicode.h"

namespace binwake {
namespace {

void append_unicode_escape(Buffer& out, char32_t unit) {
  out.append("\\u");
  for (int shift = 12; shift >= 0; shift -= 4) {
    out.append("0123456789ABCDEF"[(unit >> shift) & 0xF]);
  }
}

// The letter after the backslash, or 0 when the character has no short escape.
char short_escape(char32_t c) {
  const size_t index = std::u32string_view(U"\b\f\n\r\t").find(c);
  return index == std::u32string_view::npos ? '\0' : "bfnrt"[index];
}

[[gnu::noinline]] void append_rare_character(Buffer& out, std::string_view& text,
                                             bool escape_astral) {
  const char32_t c = take_utf8(text).value_or(kReplacementCharacter);
  if (const char letter = short_escape(c); letter != 0) {
    out.append('\\');
    out.append(letter);
  } else if (c < ' ' || (escape_astral && is_surrogate(c))) {
    append_unicode_escape(out, c);
  } else if (c > 0xFFFF && escape_astral) {
    append_unicode_escape(out, high_surrogate(c));
    append_unicode_escape(out, low_surrogate(c));
  } else {
    append_utf8(out, c);
  }
}

// Whether all eight bytes are ASCII that needs no escape. Any other byte has its top bit set,
// either directly or by a borrow in one of the subtractions.
bool is_plain(uint64_t word) {
  const uint64_t control = word - in_each_byte(' ');
  const uint64_t quote = (word ^ in_each_byte('"')) - in_each_byte(1);
  const uint64_t backslash = (word ^ in_each_byte('\\')) - in_each_byte(1);
  return ((word | control | quote | backslash) & in_each_byte(0x80)) == 0;
}

// Keys and codes are too short to pay for a call of the vector code.
[[gnu::always_inline]] inline bool is_short_and_plain(std::string_view text) {
  const char* first = text.data();
  if (text.size() >= 8) {
    return text.size() <= 16 && is_plain(load_little(first)) &&
           is_plain(load_little(first + text.size() - 8));
  }
  if (text.size() >= 4) {
    std::array<uint32_t, 2> ends{};
    std::memcpy(ends.data(), first, 4);
    std::memcpy(ends.data() + 1, first + text.size() - 4, 4);
    return is_plain(ends[0] | (uint64_t{ends[1]} << 32));
  }
  const auto byte = [&](size_t i) { return uint64_t{static_cast<uint8_t>(text[i])}; };
  return text.empty() || is_plain((in_each_byte('a') << 24) | (byte(0) << 16) |
                                  (byte(text.size() / 2) << 8) | byte(text.size() - 1));
}

[[gnu::noinline]] void append_escaped(Buffer& out, std::string_view text, bool escape_astral) {
  static const PlainRunCopier copy_plain_run = plain_run_variants().back().copy;
  // In steps, so that a large value does not reserve twice its size.
  constexpr size_t kStep = 16384;
  while (!text.empty()) {
    const size_t step = std::min(text.size(), kStep);
    const char* step_end = text.data() + step;
    const PlainRun run = copy_plain_run(text.data(), step_end, out.reserve(plain_run_room(step)));
    out.commit(run.written_end);
    text.remove_prefix(static_cast<size_t>(run.read_end - text.data()));
    if (run.read_end != step_end) {
      append_rare_character(out, text, escape_astral);
    }
  }
}

void append_string(Buffer& out, std::string_view text, bool escape_astral) {
  out.append('"');
  if (is_short_and_plain(text)) {
    out.append(text);
  } else {
    append_escaped(out, text, escape_astral);
  }
  out.append('"');
}

// A finite number as d.ddd times a power of ten.
class Scientific {
 public:
  template <typename Real>
  explicit Scientific(Real number, bool at_least_two_digits) : negative_(std::signbit(number)) {
    char* const start = text_.data();
    char* const limit = start + text_.size();
    const char* end =
        std::to_chars(start, limit, std::abs(number), std::chars_format::scientific).ptr;
    if (at_least_two_digits && text_[1] == 'e') {
      end = std::to_chars(start, limit, std::abs(number), std::chars_format::scientific, 1).ptr;
    }
    const std::string_view text(start, end);
    const size_t mark = text.rfind('e');
    std::from_chars(start + mark + (text[mark + 1] == '+' ? 2 : 1), end, exponent_);
    fraction_size_ = mark > 1 ? mark - 2 : 0;
  }

  [[nodiscard]] int exponent() const { return exponent_; }
  [[nodiscard]] std::string_view fraction() const { return {&text_[2], fraction_size_}; }

  // With a point and no exponent.
  void append_plain(Buffer& out) const {
    if (exponent_ < 0) {
      out.append(negative_ ? "-0." : "0.");
      out.append(static_cast<size_t>(-exponent_ - 1), '0');
      out.append(text_[0]);
      out.append(fraction());
      return;
    }
    const size_t moved = std::min(static_cast<size_t>(exponent_), fraction_size_);
    append_first_digit(out);
    out.append(fraction().substr(0, moved));
    out.append(static_cast<size_t>(exponent_) - moved, '0');
    out.append('.');
    out.append(moved < fraction_size_ ? fraction().substr(moved) : "0");
  }

  void append_first_digit(Buffer& out) const {
    if (negative_) {
      out.append('-');
    }
    out.append(text_[0]);
  }

 private:
  std::array<char, 32> text_{};
  size_t fraction_size_ = 0;
  int exponent_ = 0;
  bool negative_;
};

// For sizes from 10^-4 to 10^15, which fmt prints with no exponent, and faster than to_chars.
void append_without_exponent(Buffer& out, double number) {
  constexpr size_t kRoom = 32;
  out.commit(fmt::format_to(out.reserve(kRoom), FMT_COMPILE("{}"), number));
  if (number == static_cast<double>(static_cast<int64_t>(number))) {
    out.append(".0");
  }
}

template <typename Real>
void append_as_java(Buffer& out, Real number) {
  if (std::isnan(number)) {
    out.append(R"("NaN")");
    return;
  }
  if (std::isinf(number)) {
    out.append(number < 0 ? R"("-Infinity")" : R"("Infinity")");
    return;
  }
  // Java picks the nearest two digits where one would do, which matters only for subnormal numbers.
  const Scientific parts(number, std::fpclassify(number) == FP_SUBNORMAL);
  if (parts.exponent() >= -3 && parts.exponent() < 7) {
    parts.append_plain(out);
    return;
  }
  parts.append_first_digit(out);
  out.append('.');
  out.append(parts.fraction().empty() ? "0" : parts.fraction());
  out.append('E');
  out.append_number(parts.exponent());
}

}  // namespace

void append_json_string(Buffer& out, std::string_view text) {
  append_string(out, text, true);
}

std::string json_string(std::string_view text) {
  Buffer out;
  append_json_string(out, text);
  return out.str();
}

void append_document_string(Buffer& out, std::string_view text) {
  append_string(out, text, false);
}

void append_compact_document(Buffer& out, std::string_view document) {
  char* end = out.reserve(document.size());
  bool in_string = false;
  for (size_t i = 0; i < document.size(); ++i) {
    const char c = document[i];
    if (c == ' ' && !in_string) {
      continue;
    }
    *end++ = c;
    if (c == '"') {
      in_string = !in_string;
    } else if (c == '\\' && i + 1 < document.size()) {
      const char letter = document[++i];
      *end++ = letter;
      for (const char digit : document.substr(i + 1, letter == 'u' ? 4 : 0)) {
        *end++ = digit >= 'a' ? static_cast<char>(digit - 'a' + 'A') : digit;
        ++i;
      }
    }
  }
  out.commit(end);
}

void append_java_number(Buffer& out, double number) {
  if (std::abs(number) >= 1e-3 && std::abs(number) < 1e7) [[likely]] {
    append_without_exponent(out, number);
  } else {
    append_as_java(out, number);
  }
}

void append_java_number(Buffer& out, float number) {
  append_as_java(out, number);
}

void append_mysql_number(Buffer& out, double number) {
  if (std::abs(number) >= 1e-3 && std::abs(number) < 1e15) [[likely]] {
    append_without_exponent(out, number);
    return;
  }
  if (!std::isfinite(number)) {
    append_as_java(out, number);
    return;
  }
  const Scientific parts(number, false);
  const bool has_fraction = static_cast<int>(parts.fraction().size()) > parts.exponent();
  if (parts.exponent() >= -15 && (parts.exponent() < 15 || has_fraction)) {
    parts.append_plain(out);
    return;
  }
  parts.append_first_digit(out);
  if (!parts.fraction().empty()) {
    out.append('.');
    out.append(parts.fraction());
  }
  out.append('e');
  out.append_number(parts.exponent());
}

}  // namespace binwake
