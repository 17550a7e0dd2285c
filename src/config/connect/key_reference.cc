#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "config/connect/key_table.h"

namespace binwake::config {
namespace {

constexpr std::string_view kHead = R"(# Keys

`binwake keys` prints this page. The first value that is named is the default, and `*` stands for any
text. Of several entries that match a key, the longest counts.

| Class | Result |
|---|---|
| Works | As its note says |
| No meaning | Accepted, and named once in the log |
| Refused | An error at the start, unless it is empty or has a value that its note allows |
| Not listed | A warning with the nearest key; an error if that is a filter, masking or security key |
)";

// In the order of Key::Class.
constexpr std::array<std::string_view, 3> kClasses = {"Works", "No meaning", "Refused"};

std::string as_code(std::string_view words) {
  return '`' + join(split(words, ' '), "`, `") + '`';
}

std::string note_of(const Key& key) {
  if (key.kind != Key::Class::kRefused) {
    return std::string(key.text);
  }
  const std::string allowed =
      key.harmless_values.empty() ? "" : ". Allowed: " + as_code(key.harmless_values);
  return fmt::format("It {}{}", key.text, allowed);
}

}  // namespace

std::string write_key_reference() {
  std::string page(kHead);
  for (const KeyGroup& group : key_groups()) {
    page += fmt::format("\n## {}\n\n", group.title);
    if (!group.prefixes.empty()) {
      page += fmt::format("Each stands {}after one of {}.\n\n",
                          group.needs_prefix ? "" : "alone, or ", as_code(group.prefixes));
    }
    page += "| Key | Class | Note |\n|---|---|---|\n";
    for (const Key& key : group.keys) {
      page += fmt::format("| {} | {} | {} |\n", as_code(key.names),
                          kClasses.at(static_cast<size_t>(key.kind)), note_of(key));
    }
  }
  page += "\n## The names of Debezium 1.x\n\n| Old | Stands for |\n|---|---|\n";
  for (const LegacyKey& name : legacy_keys()) {
    page += fmt::format("| `{}` | `{}` |\n", name.old, name.current);
  }
  return page;
}

}  // namespace binwake::config
