#pragma once

#include "config/connector_config.h"
#include "config/native/capture.h"
#include "model/mysql_url.h"

namespace binwake::config::native {

// A pipeline, as flags or a file describe it. Every option has been checked, except for the meaning
// of a replica's own, which its destination decides on.
struct Pipeline {
  Destination destination = Destination::kStdout;
  // Empty for a replica that was given none.
  std::string name;
  // runtime/setup completes its login.
  MySqlUrl source;
  Capture capture;
  // 0 for a random one.
  uint32_t replica_id = 0;

  // Absent for a replica. Use `stream_config`, which adds the source.
  std::optional<ConnectorConfig> stream;
  // All options, with their references filled in.
  Values values;
  // The path of its file. Empty if flags alone describe it.
  std::string file;

  std::string state_folder;
  std::optional<std::string> listen;
  bool listens_without_login = false;
  bool logs_json = false;
  bool until_caught_up = false;

  // The servers, the login, the replica id and the selection.
  [[nodiscard]] SourceOptions source_options(SourceOptions rest = {}) const;
  // Throws UsageError for a replica.
  [[nodiscard]] ConnectorConfig stream_config() const;
};

// Problems go to `diagnostics`. Without `needs_name`, a stream need not have a name.
Pipeline read_pipeline(Values values, Options options, const Environment& environment,
                       Diagnostics& diagnostics, bool needs_name = true);

// A server id that no real replica is likely to have.
uint32_t random_replica_id();

}  // namespace binwake::config::native
