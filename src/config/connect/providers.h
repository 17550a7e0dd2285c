#pragma once

#include <functional>
#include <string>

#include "config/settings.h"

namespace binwake::config {

// Whether `value` has a `${alias:path:key}` or an `${alias:key}`.
bool has_placeholder(std::string_view value);

// Replaces each placeholder with what `text_for` gives for its provider's alias.
std::string replace_placeholders(const std::string& value,
                                 const std::function<std::string(const std::string&)>& text_for);

// Resolves each placeholder with the providers that `settings` declare, and appends each resolved
// value to `provided`. With `is_sandboxed`, a provider without an allowlist is an error. Throws a
// UsageError whose text follows the key's name and quotes no value.
std::string resolve_placeholders(const std::string& value, const Settings& settings,
                                 bool is_sandboxed, std::vector<std::string>& provided);

}  // namespace binwake::config
