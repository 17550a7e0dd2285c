#include "config/native/option_reader.h"

#include <algorithm>

#include "base/text.h"
#include "config/redaction.h"

namespace binwake::config::native {

std::span<const Value> OptionReader::list(const std::string& name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? std::span<const Value>() : found->second;
}

const Value* OptionReader::find(const std::string& name) const {
  return list(name).empty() ? nullptr : &list(name).back();
}

std::string OptionReader::text(const std::string& name) const {
  const Value* value = find(name);
  return value == nullptr ? "" : value->text;
}

std::string OptionReader::path(const std::string& name) const {
  const Value* value = find(name);
  return value == nullptr ? "" : value->path_of(value->text);
}

bool OptionReader::flag(const std::string& name) {
  const std::string word = to_lower(text(name));
  if (word == "true" || word == "yes" || word == "on") {
    return true;
  }
  if (const Value* value = find(name);
      value != nullptr && word != "false" && word != "no" && word != "off") {
    error(name, *value, fmt::format("is \"{}\". Write true or false", shown(*value)));
  }
  return false;
}

std::optional<int64_t> OptionReader::number(const std::string& name) {
  const Value* value = find(name);
  if (value == nullptr) {
    return std::nullopt;
  }
  const Option& option = *find_option(options_, name);
  const std::optional<int64_t> parsed = parse_number<int64_t>(trim(value->text));
  if (parsed && *parsed >= option.min && *parsed <= option.max) {
    return parsed;
  }
  error(name, *value,
        fmt::format("is \"{}\". Write a whole number from {} to {}", shown(*value), option.min,
                    option.max));
  return std::nullopt;
}

std::string OptionReader::choice(const std::string& name) {
  const std::vector<std::string> words = find_option(options_, name)->choices();
  const Value* value = find(name);
  if (value == nullptr) {
    return words[0];
  }
  if (std::string word = to_lower(trim(value->text)); std::ranges::count(words, word) > 0) {
    return word;
  }
  error(name, *value, fmt::format("is \"{}\". Write one of {}", shown(*value), join(words, ", ")));
  return words[0];
}

void OptionReader::error(const std::string& name, const Value& value, std::string_view problem) {
  const std::string key = value.location + ": " + name;
  const std::string flag = find_option(options_, name)->has_flag ? "--" + name : "the " + name;
  std::string message = fmt::format("{} {}", value.location.empty() ? flag : key, problem);
  if (std::ranges::count(diagnostics_.errors, message) == 0) {
    diagnostics_.errors.push_back(std::move(message));
  }
}

std::string OptionReader::shown(const Value& value) {
  return without_secrets(value.written.empty() ? value.text : value.written);
}

}  // namespace binwake::config::native
