#pragma once

#include <functional>
#include <stop_token>

#include "config/native/pipeline.h"
#include "destination/replica/target.h"
#include "runtime/operations/stored_connector.h"

// What the commands and the worker do with a pipeline that keeps a replica.
namespace binwake::operations {

// Makes no connection. Throws UsageError. Without `lends_logins`, the target's login comes from its
// URL and defaults-file alone.
std::unique_ptr<replica::Target> parse_target(const config::native::Pipeline& pipeline,
                                              bool lends_logins = true);

// Keeps the replica until a stop, and waits out any outage after the first start. `target` has
// logged in, and `source` comes from Pipeline::source_options.
void run_replica(const config::native::Pipeline& pipeline, SourceOptions source,
                 replica::Target& target, Log& log, const std::stop_token& stop);

// One run of a replica. It calls `on_start` once all connections are open.
using ReplicaAttempt = std::function<void(const std::function<void()>& on_start)>;
// Repeats `attempt` after each outage that follows the first start.
void supervise_replica(const ReplicaAttempt& attempt, const replica::Spec& spec,
                       ConnectorMetrics& metrics, Log& log, const std::stop_token& stop);

// The state on `target`, which has logged in. For a replica of topics, `source` is empty.
StoredConnector open_replica_state(replica::Target& target, SourceOptions source, Log& log,
                                   const std::stop_token& stop);
// The state that the pipeline keeps on `target`, which has logged in.
StoredConnector open_replica_state(const config::native::Pipeline& pipeline,
                                   replica::Target& target, Log& log, const std::stop_token& stop);

}  // namespace binwake::operations
