#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "model/endpoint.h"

namespace binwake::verify {

struct Options {
  Endpoint source;
  // For messages: the user's text for each include pattern of the target's selection.
  std::vector<std::string> table_names;
  // The names under which `apply` may have stored its position.
  std::vector<std::string> apply_names;
  uint64_t chunk_rows = 10'000;
  // How long a batch of mismatches may wait for the replica to catch up, or for its rows to stop
  // changing.
  Millis wait{60'000};
  // If set, the target is assumed to lag by at most this much, and its position is not read.
  std::optional<Millis> assumed_lag;
};

}  // namespace binwake::verify
