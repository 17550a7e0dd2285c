#pragma once

#include <string_view>

#include "capture/options.h"

namespace binwake::config {

// Reads `now`, `snapshot`, `earliest`, a GTID set or `file:pos`. Throws UsageError.
capture::Start parse_start_point(std::string_view text);

}  // namespace binwake::config
