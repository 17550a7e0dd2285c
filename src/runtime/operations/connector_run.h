#pragma once

#include "base/log.h"
#include "config/connector_config.h"
#include "runtime/operations/run_context.h"
#include "runtime/recovery/recovery_context.h"
#include "runtime/rewind/connector_stores.h"

namespace binwake::operations {

// Runs a connector until its work is done or a stop is requested. Handles a loss of records in
// Kafka as the config says, and calls `on_recovered` after each recovery.
void run_connector(
    const config::ConnectorConfig& config, const RunContext& run_context, Log& log,
    const std::stop_token& stop, const std::function<void()>& on_recovered = [] {});

// The same, but leaves a loss to the caller. Given a `recovery_context`, it stops at a loss and
// returns the affected partitions.
kafka::LostPartitions run_until_loss(const config::ConnectorConfig& config,
                                     const RunContext& run_context,
                                     const recovery::RecoveryContext* recovery_context, Log& log,
                                     const std::stop_token& stop);

// For a connector that writes in Kafka transactions: afterwards no earlier instance can publish or
// store an offset. The returned stores write as an instance, so a later instance fences them.
rewind::ConnectorStores fence_to_move(const config::KafkaSettings& kafka,
                                      rewind::ConnectorStores state, Log& log,
                                      const std::stop_token& stop);

// Turns off snapshot.mode=always for a run that only continues an earlier run.
void skip_snapshot_at_start(SourceOptions& source);

// The path of the connector's local copy. Absent, with a warning, if there is no state folder.
std::optional<std::filesystem::path> copy_file(const std::string& state_folder,
                                               const PipelineSpec& connector, Log& log);

}  // namespace binwake::operations
