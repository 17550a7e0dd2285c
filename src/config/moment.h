#pragma once

#include <cstdint>
#include <string_view>

namespace binwake::config {

// Microseconds since the epoch, from ISO 8601 with `Z`, `UTC` or an offset, or from epoch seconds
// or milliseconds. Throws UsageError, also for a time with no zone.
int64_t parse_moment(std::string_view text);

}  // namespace binwake::config
