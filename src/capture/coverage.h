#pragma once

#include "capture/context.h"

namespace binwake::capture {

// Looks for tables that the filters ask for and that would be missed without a sign: those that
// this user cannot see, and those that the server does not log. Throws where that is certain.
void check_coverage(const Context& context, mysql::Connection& connection);

}  // namespace binwake::capture
