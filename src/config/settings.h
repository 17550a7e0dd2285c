#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"

namespace binwake::config {

constexpr size_t kConfigBytesMax = size_t{4} << 20;

// Reads a UTF-8 file, drops its byte order mark and turns CRLF and CR into LF. Throws UsageError if
// the file is unreadable or in another encoding.
std::string read_text_file(const std::string& path);
std::string decode_text(std::string_view bytes, const std::string& path);

struct Setting {
  std::string value;
  // `file:line`, or `--set`. Empty for a setting from the REST API.
  std::string location;
  // The key as the user wrote it, if that was a legacy name or an environment variable.
  std::string written_as;
};

using Settings = std::map<std::string, Setting>;

// A Java class's name without its package.
std::string simple_class_name(std::string_view name);
// Connect accepts a class's full name, or its simple name with or without `suffix`.
bool names_class(std::string_view name, std::string_view full_name, std::string_view suffix);

// Redacts the salt in a `column.mask.hash` key, so that a message may show the key.
std::string without_salt(const std::string& key);

// Redacts a config provider's `value` in `text`. Also finds single items of a list, other letter
// case, and truncated copies, as when MySQL quotes a long user name.
std::string without_provider_value(std::string text, std::string_view value);

// The errors and warnings of a configuration, collected so that all are reported at once.
struct Diagnostics {
  std::vector<std::string> errors;
  std::vector<std::string> warnings;
  // The errors that belong to one key, by that key as the user wrote it.
  std::map<std::string, std::string> errors_by_key;
  // The values from config providers, which no message may quote.
  std::vector<std::string> provided;
  // A file could not be read, so missing keys are not reported.
  bool is_incomplete = false;

  // Logs the warnings, and throws one UsageError that lists every error.
  void report(Log& log) const;
};

}  // namespace binwake::config
