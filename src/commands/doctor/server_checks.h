#pragma once

#include "destination/replica/check.h"
#include "source/stream/context.h"

namespace binwake::doctor {

// Checks one server's grants, settings and binlog retention.
void check_server(const stream::Context& context, mysql::Connection& connection,
                  int64_t outage_seconds, Checks& checks);

void check_offset(const stream::Context& context, mysql::Connection& connection,
                  const Offset& offset, Checks& checks);

}  // namespace binwake::doctor
