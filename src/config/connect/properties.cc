#include <fmt/core.h>

#include "base/binary_text.h"
#include "base/pattern.h"
#include "base/text.h"
#include "base/unicode.h"
#include "config/connect/config_files.h"

namespace binwake::config {
namespace {

constexpr std::string_view kBlanks = " \t\f";

std::string_view without_indent(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kBlanks), text.size()));
}

bool continues(std::string_view line) {
  const size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
  return backslashes % 2 == 1;
}

// Removes `XXXX` from the front of `text`, and `\uXXXX` too if the two are a surrogate pair.
std::optional<char32_t> take_escaped_character(std::string_view& text) {
  const auto unit_at = [&](size_t at) { return parse_hex(text.substr(at, 4)).value_or(""); };
  std::string units = unit_at(0);
  if (units.size() == 2 && text.substr(4).starts_with("\\u")) {
    units += unit_at(6);
  }
  std::string_view rest = units;
  const std::optional<char32_t> character = take_utf16(rest, true);
  if (character) {
    text.remove_prefix(*character > 0xFFFF ? 10 : 4);
  }
  return character;
}

std::optional<std::string> unescape(std::string_view text) {
  constexpr std::string_view kLetters = "tnrf";
  constexpr std::string_view kControls = "\t\n\r\f";
  Buffer out;
  while (!text.empty()) {
    const bool is_escape = text[0] == '\\' && text.size() > 1;
    const char c = text[is_escape ? 1 : 0];
    text.remove_prefix(is_escape ? 2 : 1);
    if (is_escape && c == 'u') {
      const std::optional<char32_t> character = take_escaped_character(text);
      if (!character) {
        return std::nullopt;
      }
      append_utf8(out, *character);
    } else {
      const size_t letter = is_escape ? kLetters.find(c) : std::string_view::npos;
      out.append(letter == std::string_view::npos ? c : kControls[letter]);
    }
  }
  return out.str();
}

void read_property(std::string_view line, const std::string& location, Settings& settings,
                   Diagnostics& diagnostics) {
  static const Pattern looks_like_base64(R"((?=.*[A-Z0-9+/])[A-Za-z0-9+/]+={1,2}\s*\\?)", false);
  // Env files may start a line with `export`.
  constexpr std::string_view kExport = "export ";
  line = without_indent(line.substr(line.starts_with(kExport) ? kExport.size() : 0));
  size_t key_end = 0;
  while (key_end < line.size() &&
         std::string_view("=: \t\f").find(line[key_end]) == std::string_view::npos) {
    key_end = std::min(key_end + (line[key_end] == '\\' ? 2 : 1), line.size());
  }
  std::string_view rest = without_indent(line.substr(key_end));
  const bool has_separator = rest.starts_with('=') || rest.starts_with(':');
  rest = without_indent(rest.substr(has_separator ? 1 : 0));
  const std::optional<std::string> key = unescape(line.substr(0, key_end));
  const std::optional<std::string> value = unescape(rest);
  if (!key || !value) {
    diagnostics.errors.push_back(
        location + R"(: \u needs four hexadecimal digits after it. Write a backslash as \\)");
  } else if ((!has_separator && rest.empty()) || looks_like_base64.matches(line)) {
    // The line may continue a list of masked columns, so it cannot be skipped. It may also be part
    // of a secret, so the error does not quote it.
    diagnostics.errors.push_back(
        location +
        R"(: this line is not of the form key=value. Remove it, or end the line before it with \ if it continues that value)");
  } else {
    settings[*key] = {*value, location};
  }
}

}  // namespace

void read_properties(std::string_view text, const std::string& path, Settings& settings,
                     Diagnostics& diagnostics) {
  size_t line_number = 0;
  const auto take_line = [&] {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    ++line_number;
    return without_indent(line);
  };
  while (!text.empty()) {
    std::string_view part = take_line();
    if (part.empty() || part[0] == '#' || part[0] == '!') {
      continue;
    }
    const std::string location = fmt::format("{}:{}", path, line_number);
    std::string line;
    for (; continues(part); part = take_line()) {
      line += part.substr(0, part.size() - 1);
    }
    read_property(line += part, location, settings, diagnostics);
  }
}

}  // namespace binwake::config
