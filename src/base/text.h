#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace binwake {

// Case and space are ASCII's here, whatever the locale.
constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}
constexpr bool is_space(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);
std::string_view trim(std::string_view text);
std::string_view without_byte_order_mark(std::string_view utf8);

// With its runs of white space as single spaces.
std::string on_one_line(std::string_view text);

// The trimmed parts between separators, without the empty ones.
std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> parts, std::string_view separator);

// `text` between two `mark`s, with each `mark` inside doubled. For SQL, see model/sql_string.h.
std::string quote(std::string_view text, char mark);

// How many insertions, deletions, changes and swaps of neighbours turn one into the other.
size_t edit_distance(std::string_view a, std::string_view b);
// The one of `words` that `typed` is most likely a mistake for. `words` is not empty.
std::string nearest_word(std::string_view typed, std::span<const std::string> words);

// The number that all of `text` spells.
template <typename Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc() || result.ptr != end) {
    return std::nullopt;
  }
  return number;
}

// Amounts as people read them.
std::string with_commas(uint64_t number);
// "1 row", "2,000 rows".
std::string counted(uint64_t number, std::string_view noun);
std::string rough_duration(double seconds);
std::string rough_size(uint64_t bytes);

}  // namespace binwake
