#pragma once

#include <optional>
#include <variant>

#include "model/position.h"

namespace binwake::locate {

struct Now {};
struct Earliest {};
struct Time {
  int64_t epoch_micros = 0;
};
// A point in the binlog as a user names it. A GTID set lists everything before the point.
using Point = std::variant<Now, Earliest, Time, FilePosition, GtidSet>;

struct NextTransaction {
  int64_t epoch_micros = 0;
  bool has_exact_time = false;
  uint32_t server_id = 0;
  std::optional<Gtid> gtid;
};

// The boundary that a point names.
struct Located {
  Position position;
  // Absent at the end of the log.
  std::optional<NextTransaction> next;
  // The part of `position.gtids` that comes later in this binlog. A set from another server may
  // have one.
  GtidSet gtids_ahead;
};

}  // namespace binwake::locate
