#pragma once

#include <string>
#include <vector>

#include "config/connect/reader.h"

namespace binwake::config {

// Reports the refused and unknown keys among those that `reader` has not read. Returns the keys
// that are accepted but have no effect.
std::vector<std::string> check_unread_keys(const Settings& settings, Reader& reader, bool strict);

}  // namespace binwake::config
