#pragma once

#include "runtime/operations/replica_run.h"
#include "runtime/setup/served_config.h"
#include "runtime/worker/cluster_state.h"

namespace binwake::worker {

// Reader of a desired state's config, whether that is a connector's or a pipeline's. The
// constructor and the methods throw UsageError for a config that does not hold.
class HostedConfig {
 public:
  // `state_folder` is the worker's.
  HostedConfig(const config::WorkerConfig& worker, const DesiredState& desired,
               std::string state_folder, const kafka::WorkerHooks& hooks);

  // Null for a connector.
  [[nodiscard]] const config::native::Pipeline* pipeline() const { return pipeline_.get(); }
  [[nodiscard]] bool is_replica() const { return pipeline_ && !pipeline_->stream; }
  [[nodiscard]] const std::string& state_folder() const { return state_folder_; }
  [[nodiscard]] SourceOptions source() const;
  [[nodiscard]] operations::StoredConnector open_state(Log& log, const std::stop_token& stop) const;

  // These two are not for a replica.
  config::ConnectorConfig read(Log& log) const;
  [[nodiscard]] config::DoctorConfig read_for_doctor(Log& log) const;
  // Only for a replica. The target has logged in.
  [[nodiscard]] std::unique_ptr<replica::Target> open_target(const std::stop_token& stop) const;

 private:
  // One of these two is set.
  std::optional<setup::ServedConfig> connector_;
  std::shared_ptr<const config::native::Pipeline> pipeline_;
  bool is_from_file_;
  std::string state_folder_;
};

}  // namespace binwake::worker
