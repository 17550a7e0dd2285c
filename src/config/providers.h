#pragma once

#include <string>

#include "config/settings.h"

namespace binwake::config {

// Whether it has a `${alias:path:key}` or an `${alias:key}`.
bool has_placeholder(std::string_view value);

// Fills them in from the providers that `settings` declare. Throws UsageError, with a clause that
// follows the key's name and quotes no value. If it `is_confined`, a provider that sets no bounds
// gives nothing.
std::string resolve_placeholders(const std::string& value, const Settings& settings,
                                 bool is_confined);

}  // namespace binwake::config
