#pragma once

#include <span>

#include "destination/replica/target.h"

namespace binwake::replica {

using Registry = std::span<const DestinationType>;

// Every type of destination that a URL can name.
Registry registry();

// Has the type with the URL's scheme parse the request. Throws UsageError if there is no such type,
// or if an option belongs to another type.
std::unique_ptr<Target> parse_target(Registry types, const TargetRequest& request);

}  // namespace binwake::replica
