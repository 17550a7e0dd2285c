#pragma once

#include <optional>
#include <string>

#include "base/log.h"
#include "config/connector_config.h"
#include "net/kafka/worker_status.h"
#include "runtime/operations/stores.h"
#include "runtime/rewind/connector_stores.h"
#include "state/connect/cluster_connector.h"

namespace binwake::operations {

// Whether a connector is running, and the evidence for that.
struct RunState {
  enum class Kind : uint8_t { kStopped, kRunning, kUnknown };

  Kind kind = Kind::kStopped;
  // A sentence, with the next step where there is one.
  std::string reason;
};

std::optional<RunState> run_state_from_lease(const rewind::CurrentOffset& offset,
                                             int64_t now_epoch_millis, const std::string& name,
                                             const Log& log);
// Waits for a stale lease to expire. Throws if the lease is renewed meanwhile.
void await_lease_expiry(const rewind::ConnectorStores& state, Log& log,
                        const std::stop_token& stop);

RunState run_state_from_workers(const kafka::WorkerOptions& options,
                                const kafka::WorkerStatus& status,
                                const rewind::CurrentOffset& offset);

// The arguments that identify a connector to the commands on stored state.
struct StateArguments {
  config::ConfigRequest config;
  std::string state_folder;
  std::string connect_url;
  std::string zone;
};

// A connector's stored state. It is read-only until `open_for_writing` is called.
class StoredConnector {
 public:
  StoredConnector(const StateArguments& arguments, Log& log, const std::stop_token& stop);
  StoredConnector(config::StateConfig config, const std::string& state_folder, Log& log,
                  const std::stop_token& stop);
  // For an apply from a server, whose state is on its target.
  StoredConnector(rewind::ConnectorStores state, SourceOptions source,
                  std::function<bool()> is_running, Log& log, const std::stop_token& stop);

  [[nodiscard]] const rewind::ConnectorStores& state() const { return state_; }
  [[nodiscard]] const SourceOptions& source() const { return config_.source; }
  [[nodiscard]] bool is_replica() const { return is_apply_running_ != nullptr; }
  // Null without --connect.
  [[nodiscard]] const connect::ClusterConnector* cluster() const { return cluster_.get(); }
  // Absent if only the stored offset can tell.
  [[nodiscard]] std::optional<bool> is_debezium() const;

  [[nodiscard]] RunState run_state() const;
  [[nodiscard]] bool is_run_by_binwake() const;
  // Throws if another process holds the SQLite file.
  void open_for_writing();

 private:
  void open(const std::string& state_folder);
  void open_cluster(const StateArguments& arguments);
  [[nodiscard]] std::optional<RunState> run_state_of_binwake() const;
  // Whether the offset is in a store that Debezium also uses.
  [[nodiscard]] bool is_offset_shared() const {
    return remote_.offsets || !remote_.files.offsets.empty();
  }
  void use(state::SqliteStore::Use use);

  Log& log_;
  std::stop_token stop_;
  config::StateConfig config_;
  std::shared_ptr<connect::ClusterConnector> cluster_;
  // The stores that are not in the SQLite file.
  Stores remote_;
  std::optional<std::filesystem::path> file_;
  rewind::ConnectorStores state_;
  // Null for a connector.
  std::function<bool()> is_apply_running_;
};

}  // namespace binwake::operations
