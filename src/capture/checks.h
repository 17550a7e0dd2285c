#pragma once

#include <optional>
#include <string>

#include "capture/context.h"

namespace binwake::capture {

// Throws one Error that names every setting and grant which stands in the way.
void check_server(const Context& context, mysql::Connection& connection);

// Why the log cannot be read from `from` on, if it cannot.
std::optional<std::string> find_gap(const Context& context, mysql::Connection& connection,
                                    const Position& from);

}  // namespace binwake::capture
