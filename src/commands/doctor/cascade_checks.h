#pragma once

#include "destination/replica/check.h"
#include "source/stream/context.h"

namespace binwake::doctor {

// Says what a connector will do about cascading foreign keys, at what cost, and which of them it
// cannot follow.
void check_cascades(const stream::Context& context, mysql::Connection& connection, Checks& checks);

}  // namespace binwake::doctor
