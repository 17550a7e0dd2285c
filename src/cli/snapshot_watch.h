#pragma once

#include "operations/stored_connector.h"

namespace binwake::cli {

// Shows a job's progress, by the connector's stored state, until it ends. Throws unless it is done.
// `estimated_rows` is 0 where that is not known.
void watch_snapshot(const operations::StoredConnector& connector, const SnapshotJob& job,
                    uint64_t estimated_rows, Log& log, const std::stop_token& stop);

}  // namespace binwake::cli
