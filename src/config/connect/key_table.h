#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/connect/reader.h"

namespace binwake::config {

// An entry of the key table, which says how binwake treats each key of Debezium and Connect.
// docs/keys.md is generated from the table.
struct Key {
  enum class Class : uint8_t { kWorks, kNoMeaning, kRefused };

  // Separated by spaces. `*` is a wildcard.
  std::string_view names;
  Class kind = Class::kWorks;
  // Markdown, with the default value first. For a refused key, a plain clause that follows the
  // key's name in the error.
  std::string_view text;
  // The values for which a refused key is still accepted, separated by spaces.
  std::string_view harmless_values;
};

struct KeyGroup {
  std::string_view title;
  std::span<const Key> keys;
  // The prefixes that the keys may have, separated by spaces.
  std::string_view prefixes;
  // If false, the keys are also valid without a prefix.
  bool needs_prefix = false;
};

struct LegacyKey {
  std::string_view old;
  std::string_view current;
};

std::span<const KeyGroup> key_groups();
// Debezium 1.x's keys and their current names. The first match wins.
std::span<const LegacyKey> legacy_keys();

// The key's exact entry, or else the longest pattern that matches. Null for an unknown key.
const Key* find_key(std::string name);

// Renders the key table as Markdown, for docs/keys.md.
std::string write_key_reference();

// Reports the refused and unknown keys among those that `reader` has not read. Returns the keys
// that are accepted but have no effect.
std::vector<std::string> check_unread_keys(const Settings& settings, Reader& reader, bool strict);

}  // namespace binwake::config
