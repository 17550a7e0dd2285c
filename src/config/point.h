#pragma once

#include <string_view>

#include "config/time_parser.h"
#include "model/point.h"

namespace binwake::config {

struct ParsedPoint {
  locate::Point point;
  // The zone to show times in.
  std::optional<TimeZone> zone;
};

// Parses `now`, `earliest`, a time, `file:pos` or a GTID set. Throws a UsageError that lists these
// forms after `error_lead`.
ParsedPoint parse_point(std::string_view text, const TimeContext& context,
                        std::string_view error_lead = "no point in the log. Give");
// Parses the target of an offset move, which must not be in the future.
ParsedPoint parse_target(std::string_view text, const TimeContext& context);

}  // namespace binwake::config
