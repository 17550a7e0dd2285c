#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/log.h"
#include "commands/verify/listener.h"
#include "destination/replica/target.h"

namespace binwake::verify {

struct Options {
  Endpoint source;
  // Narrows the target's selection. Each has to match a table.
  std::vector<Pattern> tables;
  // The names under which `apply` may have stored its position.
  std::vector<std::string> apply_names;
  uint64_t chunk_rows = 10'000;
  // How long a batch of mismatches may wait for the replica to catch up, or for its rows to stop
  // changing.
  Millis wait{60'000};
  // If set, the target is assumed to lag by at most this much, and its position is not read.
  std::optional<Millis> assumed_lag;
};

// Compares the selected tables of the source with their copies on the target. Writes nothing and
// takes no locks.
Summary compare_servers(const Options& options, replica::Target& target, Listener& listener,
                        Log& log, const std::stop_token& stop);

}  // namespace binwake::verify
