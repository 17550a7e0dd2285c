#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "config/connect/key_table.h"

namespace binwake::config {
namespace {

// A typo in a key with one of these parts could expose private data, or delete rows downstream.
constexpr auto kSensitiveKeyParts = std::to_array<std::string_view>({
    "clude.list",
    "whitelist",
    "blacklist",
    "gtid.source",
    "skipped.operations",
    "ddl.removed.rows",
    "transforms",
    "column.mask",
    "column.truncate",
    "ssl",
    "sasl",
    "security",
    "password",
});

// Concrete spellings of the key table's wildcard patterns, to suggest for typos.
constexpr auto kPatternExamples = std::to_array<std::string_view>({
    "column.mask.with.N.chars",
    "column.truncate.to.N.chars",
});

bool is_harmless(const Key& key, std::string_view value) {
  return key.kind != Key::Class::kRefused || value.empty() ||
         std::ranges::any_of(split(key.harmless_values, ' '), [&](const std::string& each) {
           return equal_ignoring_case(each, value);
         });
}

// Normalizes case, separators and numbers, so that they do not count as edits.
std::string simplified(std::string_view key) {
  std::string text;
  for (const char c : to_lower(key)) {
    if (!is_digit(c)) {
      text += c == '_' || c == '-' ? '.' : c;
    } else if (!text.ends_with('n')) {
      text += 'n';
    }
  }
  return text;
}

struct Nearest {
  std::string key;
  size_t distance = SIZE_MAX;
};

Nearest find_nearest(const std::string& name, const std::set<std::string>& working) {
  constexpr size_t kComparedLengthMax = 120;
  constexpr std::string_view kHashKey = "column.mask.hash.";
  const std::string typed = simplified(name.substr(0, kComparedLengthMax));
  Nearest nearest;
  const auto consider = [&](std::string_view key, std::string_view against) {
    const size_t distance = edit_distance(against, simplified(key));
    if (distance < nearest.distance && key.find('*') == std::string_view::npos) {
      nearest = {std::string(key), distance};
    }
  };
  for (const std::string& key : working) {
    consider(key, typed);
  }
  for (const KeyGroup& group : key_groups()) {
    std::vector<std::string> prefixes = split(group.prefixes, ' ');
    std::erase_if(prefixes, [&](const std::string& each) { return !name.starts_with(each); });
    const std::string prefix = prefixes.empty() ? "" : prefixes[0];
    for (const Key& key : group.keys) {
      for (const std::string& each : split(key.names, ' ')) {
        consider(prefix + each, typed);
      }
    }
  }
  for (const LegacyKey& each : legacy_keys()) {
    consider(each.old, typed);
  }
  for (const std::string_view key : kPatternExamples) {
    consider(key, typed);
  }
  consider(kHashKey, std::string_view(typed).substr(0, kHashKey.size()));
  return nearest;
}

bool resembles_sensitive_key(const std::string& name, const Nearest& nearest) {
  const size_t tolerance = std::clamp<size_t>(nearest.key.size() / 5, 2, 5);
  static const Pattern like_a_filter(
      R"(.*(table|column|database|db|schema).*((in|ex)clud|whitelist|blacklist|mask|salt).*|.*mask.*)");
  if (like_a_filter.matches(name)) {
    return true;
  }
  const bool is_near = nearest.distance <= tolerance || name.ends_with(nearest.key);
  return is_near && std::ranges::any_of(kSensitiveKeyParts, [&](std::string_view part) {
           return nearest.key.find(part) != std::string::npos;
         });
}

}  // namespace

std::vector<std::string> check_unread_keys(const Settings& settings, Reader& reader, bool strict) {
  constexpr size_t kUnknownKeysMax = 200;
  std::vector<std::string> ignored_keys;
  size_t unknown = 0;
  for (const auto& [name, setting] : settings) {
    if (reader.read_keys().contains(name)) {
      continue;
    }
    if (name.starts_with("config.providers") || name == "secrets.directory") {
      continue;  // each placeholder looks them up
    }
    if (const Key* key = find_key(name)) {
      if (is_harmless(*key, trim(setting.value))) {
        ignored_keys.push_back(reader.written_as(name));
      } else {
        reader.error(name,
                     fmt::format("{}. Remove it{}{}", key->text,
                                 key->harmless_values.empty() ? "" : ", or set it to ",
                                 key->harmless_values.substr(0, key->harmless_values.find(' '))));
      }
      continue;
    }
    if (++unknown > kUnknownKeysMax) {
      reader.error(name, fmt::format("is one of over {} unknown keys. Is this a config file?",
                                     kUnknownKeysMax));
      break;
    }
    const Nearest nearest = find_nearest(name, reader.read_keys());
    const std::string problem = fmt::format("is an unknown key. The nearest is {}", nearest.key);
    if (resembles_sensitive_key(name, nearest)) {
      reader.error(name,
                   problem + ". It looks like a key that guards data, so correct or remove it");
    } else if (strict) {
      reader.error(name, problem);
    } else {
      reader.warn(name, problem);
    }
  }
  return ignored_keys;
}

}  // namespace binwake::config
