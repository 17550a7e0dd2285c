#pragma once

#include <thread>

#include "engine/supervisor.h"
#include "runtime/operations/connector_run.h"
#include "runtime/worker/coordinator.h"
#include "runtime/worker/hosted_config.h"

namespace binwake::worker {

// A thread for one desired state: it runs the connector, or idles while the connector is paused or
// stopped. It reports its outcome through the metrics, and lives until `end` is called.
class ConnectorTask {
 public:
  static constexpr Millis kGraceTime{10'000};

  struct Plan {
    std::string name;
    DesiredState desired;
    // The task resumes after a pause, which does not count as a new start.
    bool is_resumed = false;
    // Another worker may still be running the connector.
    bool is_inherited = false;
    kafka::EndOffsetPoller* end_poller = nullptr;
  };

  // `on_end` is called on the task's thread.
  ConnectorTask(Plan plan, const config::WorkerConfig& worker,
                const operations::RunContext& run_context, Log& log, std::function<void()> on_end);
  ConnectorTask(const ConnectorTask&) = delete;
  ConnectorTask& operator=(const ConnectorTask&) = delete;
  ~ConnectorTask() { end(Millis(0)); }

  // Call it repeatedly. The task stops waiting for Kafka `grace` after the first call.
  void end(Millis grace);
  [[nodiscard]] bool is_ending() const { return stop_.stop_requested(); }
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  void work();
  engine::Supervisor make_supervisor(const SourceOptions& source);
  void publish(const HostedConfig& hosted, config::ConnectorConfig& config);
  void keep_replica(const HostedConfig& hosted);
  std::optional<std::string> load_offset(const std::stop_token& stop);
  void report(const Error& error);

  const Plan plan_;
  const config::WorkerConfig& worker_;
  const operations::RunContext& hosting_;
  ConnectorMetrics& metrics_;
  Log& log_;
  Clock clock_;
  std::stop_source stop_;
  std::stop_source give_up_;
  std::optional<Instant> asked_to_end_;
  std::atomic<bool> has_ended_ = false;
  std::jthread thread_;
};

}  // namespace binwake::worker
