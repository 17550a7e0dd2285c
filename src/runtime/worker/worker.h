#pragma once

#include "runtime/worker/connector_handle.h"
#include "runtime/worker/coordinator.h"
#include "runtime/worker/pipeline_folders.h"
#include "runtime/worker/reports.h"

namespace binwake::worker {

// Keeps the status records of this worker's connectors current. It writes any status that the
// cluster state lacks, which also repairs a lost record or a late write by a previous worker.
class StatusWriter {
 public:
  StatusWriter(const ClusterState& cluster_state, Coordinator& coordinator)
      : cluster_state_(cluster_state), coordinator_(coordinator) {}

  void write(const std::string& name, const ConnectorState& connector_state,
             const std::optional<State>& connector, const std::optional<State>& task);
  // For a connector that has been deleted.
  void erase(const std::string& name, const ConnectorState& connector_state);
  // Call before each round of reconciliation.
  void forget_old_posts();

 private:
  void post(const Record& record);

  const ClusterState& cluster_state_;
  Coordinator& coordinator_;
  // By key, the records that were sent and may not have reached the cluster state yet.
  std::map<std::string, std::pair<std::optional<std::string>, Instant>> posted_;
};

// Runs the connectors that are assigned here, in their desired states. One connector's failure does
// not affect the others.
class Worker {
 public:
  // `pipeline_paths` has folders and pipeline files.
  Worker(const config::WorkerConfig& config, std::string state_folder,
         std::vector<std::string> pipeline_paths, Log& log);

  // Blocks until a stop is requested. The other public methods are thread-safe.
  void run(const std::stop_token& stop);

  // Why this worker cannot run connectors now. Empty if it can.
  [[nodiscard]] std::string trouble() const;
  [[nodiscard]] bool has_started() const { return has_started_; }
  // Throws TransientError until the cluster state is fully loaded.
  [[nodiscard]] Coordinator& coordinator() const;
  [[nodiscard]] const config::WorkerConfig& config() const { return config_; }
  [[nodiscard]] const std::string& state_folder() const { return state_folder_; }
  ClusterState& cluster_state() { return cluster_state_; }
  [[nodiscard]] const ReportStore& report_store() const { return report_store_; }

  // Covers only this worker's connectors.
  [[nodiscard]] std::map<std::string, MetricsSnapshot> metrics_snapshots() const;
  [[nodiscard]] std::vector<Sample> samples(const std::string& connector) const;

 private:
  void start(const std::stop_token& stop);
  void wake();
  void await_assignment(bool is_lost);
  void run_round(const std::stop_token& stop);
  // Starts and stops tasks to match the cluster state. Returns whether all revoked connectors have
  // ended.
  bool reconcile(bool is_leaving);
  void report(bool is_leaving);

  const config::WorkerConfig& config_;
  std::string state_folder_;
  std::vector<std::string> pipeline_paths_;
  Log& log_;
  Clock clock_;
  ClusterState cluster_state_;
  ReportStore report_store_;
  kafka::EndOffsetPoller end_poller_;

  std::mutex round_mutex_;
  std::condition_variable_any wakeup_;
  // These are guarded by round_mutex_. An assignment change waits for a round that began after it.
  bool is_woken_ = false;
  bool has_lost_assignment_ = false;
  uint64_t assignments_ = 0;
  uint64_t assignments_applied_ = 0;

  std::unique_ptr<Coordinator> coordinator_;
  std::atomic<bool> has_started_ = false;
  std::atomic<bool> is_stopping_ = false;
  std::optional<SharedResources> resources_;
  std::optional<StatusWriter> statuses_;
  std::optional<PipelineFolders> folders_;
  std::string instance_;
  Instant reported_;
  std::vector<Health> reported_healths_;

  // Only the worker's thread changes the map, so that thread locks only to write.
  mutable std::mutex handles_mutex_;
  std::map<std::string, ConnectorHandle> handles_;
};

}  // namespace binwake::worker
