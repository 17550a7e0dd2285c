#include "base/json_scan.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace binwake {
namespace {

// The offset of the first of `marks` that is outside all strings and nested values.
size_t find_outside(std::string_view text, std::string_view marks) {
  int depth = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (is_in_string) {
      i += c == '\\' ? 1 : 0;
      is_in_string = c != '"';
    } else if (depth == 0 && marks.find(c) != std::string_view::npos) {
      return i;
    } else {
      is_in_string = c == '"';
      depth += (c == '{' || c == '[' ? 1 : 0) - (c == '}' || c == ']' ? 1 : 0);
    }
  }
  return std::string_view::npos;
}

char32_t take_unit(std::string_view& text) {
  uint16_t unit = 0;
  const std::string_view digits = text.substr(0, 4);
  std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16);
  text.remove_prefix(digits.size());
  return unit;
}

// `text` starts after the backslash.
char32_t take_escape(std::string_view& text) {
  const char letter = text[0];
  text.remove_prefix(1);
  if (letter != 'u') {
    const size_t found = std::string_view("bfnrt").find(letter);
    return found == std::string_view::npos ? letter : "\b\f\n\r\t"[found];
  }
  const char32_t unit = take_unit(text);
  if (!is_surrogate(unit) || !text.starts_with("\\u")) {
    return unit;
  }
  std::string_view rest = text.substr(2);
  const char32_t low = take_unit(rest);
  if (unit >= 0xDC00 || low < 0xDC00 || !is_surrogate(low)) {
    return unit;
  }
  text = rest;
  return join_surrogates(unit, low);
}

}  // namespace

size_t size_of_object(std::string_view text) {
  const size_t end = text.starts_with('{') ? find_outside(text.substr(1), "}") : std::string::npos;
  return end == std::string::npos ? 0 : end + 2;
}

std::vector<Member> members_of(std::string_view object) {
  std::vector<Member> members;
  for (object = trim(object); object.starts_with(members.empty() ? '{' : ',');) {
    object.remove_prefix(1);
    const size_t end = find_outside(object, ",}");
    const size_t colon = find_outside(object, ":");
    const std::string_view name = trim(object.substr(0, colon));
    if (end == std::string_view::npos || colon > end || name.size() < 2) {
      return {};
    }
    members.push_back(
        {name.substr(1, name.size() - 2), trim(object.substr(colon + 1, end - colon - 1))});
    object.remove_prefix(end);
  }
  return members;
}

std::string_view member_of(const std::vector<Member>& members, std::string_view name) {
  const auto found = std::ranges::find(members, name, &Member::name);
  return found == members.end() ? std::string_view() : found->text;
}

std::vector<std::string_view> items_of(std::string_view array) {
  std::vector<std::string_view> items;
  for (array = trim(array); array.starts_with(items.empty() ? '[' : ',');) {
    array.remove_prefix(1);
    const std::string_view item = array.substr(0, find_outside(array, ",]"));
    if (trim(item).empty()) {
      break;
    }
    items.push_back(trim(item));
    array.remove_prefix(item.size());
  }
  return items;
}

std::string unquoted(std::string_view string) {
  Buffer text;
  string = string.substr(1, string.size() - 2);
  while (!string.empty()) {
    const size_t plain = std::min(string.find('\\'), string.size());
    text.append(string.substr(0, plain));
    string.remove_prefix(std::min(plain + 1, string.size()));
    if (!string.empty()) {
      append_utf8(text, take_escape(string));
    }
  }
  return text.str();
}

}  // namespace binwake
