#pragma once

#include "base/log.h"
#include "config/connector_config.h"

namespace binwake::operations {

// Keeps `run` and `serve` from publishing one pipeline to Kafka at once. The offset's lease shows
// that somebody publishes, and a note in the history says who.
//
// `host` names a worker or a cluster, and is empty for `run`. If the note names another host, this
// waits for that host's lease to end, and throws if it is renewed. A host that follows itself, as
// after a crash or a move within a cluster, does not wait.
void claim_pipeline(const config::ConnectorConfig& config, const std::string& host, Log& log,
                    const std::stop_token& stop);

}  // namespace binwake::operations
