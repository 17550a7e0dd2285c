#pragma once

#include <stop_token>

#include "base/log.h"
#include "commands/verify/listener.h"
#include "commands/verify/options.h"
#include "destination/replica/target.h"

namespace binwake::verify {

// Compares the selected tables of the source with their copies on the target. Writes nothing and
// takes no locks.
Summary compare_servers(const Options& options, replica::Target& target, Listener& listener,
                        Log& log, const std::stop_token& stop);

}  // namespace binwake::verify
