#pragma once

#include "app/cli/syntax.h"
#include "runtime/operations/stored_connector.h"

namespace binwake::cli {

// Shows a job's progress, by the connector's stored state, until it ends. Throws unless it is done.
void watch_snapshot(const operations::StoredConnector& connector, const SnapshotJob& job, Log& log,
                    const std::stop_token& stop);

struct SnapshotArguments {
  operations::StateArguments state;
  TargetArguments target;
  std::vector<std::string> tables;
  std::optional<std::string> where;
  bool blocking = false;
  bool stop = false;
  bool no_wait = false;
};

// Asks through the connector's history, which it reads as it runs.
void snapshot_command(const SnapshotArguments& arguments, Log& log, const std::stop_token& stop);

}  // namespace binwake::cli
