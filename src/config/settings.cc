#include "config/settings.h"

#include <simdjson.h>

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"

namespace binwake::config {

std::string decode_text(std::string_view bytes, const std::string& path) {
  if (bytes.find('\0') != std::string_view::npos) {
    throw UsageError(
        "{} is not a text file in UTF-8: it has NUL bytes, as UTF-16 does. Save it as UTF-8, or "
        "convert it with iconv -f UTF-16 -t UTF-8",
        path);
  }
  bytes = without_byte_order_mark(bytes);
  std::string text;
  for (size_t number = 1; !bytes.empty(); ++number) {
    const std::string_view line = bytes.substr(0, bytes.find_first_of("\r\n"));
    if (!simdjson::validate_utf8(line)) {
      throw UsageError(
          "{}:{}: this line is not valid UTF-8. Save the file as UTF-8. If it is in Latin-1 or "
          "Windows-1252, convert it with iconv -f WINDOWS-1252 -t UTF-8",
          path, number);
    }
    text += line;
    bytes.remove_prefix(line.size());
    if (!bytes.empty()) {
      text += '\n';
      bytes.remove_prefix(bytes.starts_with("\r\n") ? 2 : 1);
    }
  }
  return text;
}

std::string read_text_file(const std::string& path) {
  return decode_text(read_small_file(path, kConfigBytesMax), path);
}

std::string simple_class_name(std::string_view name) {
  return std::string(name.substr(name.rfind('.') + 1));
}

bool names_class(std::string_view name, std::string_view full_name, std::string_view suffix) {
  const std::string simple = simple_class_name(full_name);
  return name == full_name || name == simple || std::string(name).append(suffix) == simple;
}

std::string without_salt(const std::string& key) {
  static const Pattern salted(
      R"((?s)(.*?salt[._]|.*?hash.*?[._]with[._]|.*?col.*?hash[._](?:v2[._])?[^._]+[._]).+)");
  const auto parts = salted.groups(key);
  return parts ? parts->at(0) + "<salt>" : key;
}

std::string without_provider_value(std::string text, std::string_view value) {
  constexpr std::string_view kHidden = "<from its provider>";
  constexpr size_t kShortestPrefix = 12;
  for (const std::string& item : split(to_lower(value), ',')) {
    const std::string prefix = item.substr(0, kShortestPrefix);
    for (size_t at = to_lower(text).find(prefix); at != std::string::npos;
         at = to_lower(text).find(prefix, at + kHidden.size())) {
      const std::string rest = to_lower(text.substr(at));
      const auto quoted = std::ranges::mismatch(rest, item).in1 - rest.begin();
      text.replace(at, static_cast<size_t>(quoted), kHidden);
    }
  }
  return text;
}

void Diagnostics::report(Log& log) const {
  for (const std::string& warning : warnings) {
    log.warn("{}", warning);
  }
  if (!errors.empty()) {
    std::string lines;
    for (const std::string& error : errors) {
      lines += '\n' + printable(error);
    }
    throw UsageError("the configuration has {}:{}", counted(errors.size(), "problem"), lines);
  }
}

}  // namespace binwake::config
