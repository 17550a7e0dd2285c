#include "config/jaas.h"

#include <optional>

#include "base/text.h"

namespace binwake::config {
namespace {

std::optional<std::string> take_value(std::string_view& text) {
  if (!text.starts_with('"') && !text.starts_with('\'')) {
    const std::string_view word = text.substr(0, text.find_first_of("; \t\n"));
    text.remove_prefix(word.size());
    return std::string(word);
  }
  std::string value;
  for (size_t i = 1; i < text.size(); ++i) {
    if (text[i] == text[0]) {
      text.remove_prefix(i + 1);
      return value;
    }
    i += text[i] == '\\' && i + 1 < text.size() ? 1 : 0;
    value += text[i];
  }
  return std::nullopt;
}

}  // namespace

std::map<std::string, std::string> parse_jaas_options(std::string_view entry) {
  std::map<std::string, std::string> options;
  for (size_t equals = entry.find('='); equals != std::string_view::npos;
       equals = entry.find('=')) {
    const std::string_view before = trim(entry.substr(0, equals));
    const std::string name(before.substr(before.find_last_of(" \t\n") + 1));
    entry = trim(entry.substr(equals + 1));
    const std::optional<std::string> value = take_value(entry);
    if (!value) {
      return {};
    }
    options[name] = *value;
  }
  return options;
}

}  // namespace binwake::config
