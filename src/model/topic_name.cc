#include "model/topic_name.h"

#include "base/text.h"
#include "base/unicode.h"

namespace binwake {

std::string legal_topic_name(std::string_view name) {
  constexpr size_t kLengthMax = 249;
  std::string legal;
  for (const char16_t unit : to_utf16(name)) {
    const char c = unit < 0x80 ? static_cast<char>(unit) : '_';
    legal += is_letter(c) || is_digit(c) || c == '.' || c == '-' ? c : '_';
  }
  return legal.substr(0, kLengthMax);
}

bool is_legal_topic_name(std::string_view name) {
  return !name.empty() && name != "." && name != ".." && legal_topic_name(name) == name;
}

}  // namespace binwake
