#pragma once

#include <string>
#include <vector>

#include "config/reader.h"

namespace binwake::config {

// Judges the keys that `reader` was never asked for: refused, unknown, or without meaning here.
// Returns those of the last kind.
std::vector<std::string> review_keys(const Settings& settings, Reader& reader, bool strict);

}  // namespace binwake::config
