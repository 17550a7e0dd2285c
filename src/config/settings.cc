#include "config/settings.h"

#include "base/amounts.h"
#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"

namespace binwake::config {

std::string without_salt(const std::string& key) {
  static const Pattern salted(
      R"((?s)(.*?salt[._]|.*?hash.*?[._]with[._]|.*?col.*?hash[._](?:v2[._])?[^._]+[._]).+)");
  const auto parts = salted.groups(key);
  return parts ? parts->at(0) + "<salt>" : key;
}

std::string without_provided(std::string text, std::string_view value) {
  constexpr std::string_view kHidden = "<from its provider>";
  for (const std::string& item : split(to_lower(value), ',')) {
    for (size_t at = to_lower(text).find(item); at != std::string::npos;
         at = to_lower(text).find(item, at + kHidden.size())) {
      text.replace(at, item.size(), kHidden);
    }
  }
  return text;
}

void Findings::report(Log& log) const {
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
