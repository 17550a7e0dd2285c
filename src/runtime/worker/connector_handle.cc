#include "runtime/worker/connector_handle.h"

namespace binwake::worker {

ConnectorHandle::ConnectorHandle(const std::string& name, const ConnectorState& connector_state,
                                 const SharedResources& resources, const Log& workers_log)
    : name_(name),
      resources_(resources),
      log_(workers_log, name),
      hosting_{.state_folder = resources.state_folder,
               .output = resources.output,
               .worker_id = resources.config.id},
      is_inherited_(resources.config.cluster && connector_state.task &&
                    connector_state.task->word != "UNASSIGNED") {
  hosting_.observer.metrics->on_change(resources.wake);
  hosting_.observer.on_topic = [this](const std::string& topic) {
    if (!resources_.cluster_state.has_topic(name_, topic)) {
      resources_.coordinator.post_status(topic_record(name_, topic, true));
    }
  };
  if (resources.config.allows_sample) {
    hosting_.observer.on_batch = std::bind_front(&RecentSamples::take_from, &samples_);
  }
  if (resources.config.cluster) {
    hosting_.verify_assignment = [this](const std::stop_token& stop) {
      resources_.coordinator.verify_assignment(name_, stop);
    };
  }
}

bool ConnectorHandle::needs_new_task(const DesiredState& desired) const {
  const bool is_other_config =
      desired.config != desired_.config && *desired.config != *desired_.config;
  const bool restarts_failed_task = desired.restarts_if_failed != desired_.restarts_if_failed &&
                                    metrics().health().first == Health::kFailed;
  // Relative paths start at the file, and a file that has never been usable fails with its problem.
  const bool is_other_file =
      desired.file && desired_.file && desired.file != desired_.file &&
      (desired.file->path != desired_.file->path || desired.file->values.empty());
  return is_other_config || is_other_file || restarts_failed_task ||
         desired.target != desired_.target ||
         desired.created_revision != desired_.created_revision ||
         desired.restarts != desired_.restarts;
}

void ConnectorHandle::reconcile(const DesiredState& desired) {
  if (task_ && !task_->is_ending() && !needs_new_task(desired)) {
    desired_ = desired;
    return;
  }
  const bool was_running =
      is_healthy(metrics().health().first) && desired_.target == Target::kStarted;
  if (!stop_task(ConnectorTask::kGraceTime)) {
    return;
  }
  const bool is_resumed = was_paused_running_ && desired.config == desired_.config;
  was_paused_running_ = desired.target == Target::kPaused && (was_running || is_resumed);
  desired_ = desired;
  task_.emplace(ConnectorTask::Plan{name_, desired, is_resumed, std::exchange(is_inherited_, false),
                                    &resources_.end_poller},
                resources_.config, hosting_, log_, resources_.wake);
}

bool ConnectorHandle::stop_task(Millis grace) {
  if (task_) {
    task_->end(grace);
  }
  if (task_ && task_->has_ended()) {
    task_.reset();
  }
  return !task_;
}

std::optional<std::pair<State, std::optional<State>>> ConnectorHandle::states() const {
  const auto [health, detail] = metrics().health();
  const auto state = [&](const char* word, std::string trace = "") {
    return State{word, std::move(trace), resources_.config.id, desired_.revision};
  };
  if (!task_ || task_->is_ending()) {
    return std::nullopt;
  }
  switch (health) {
    case Health::kPaused:
      return {{state("PAUSED"), state("PAUSED")}};
    case Health::kStopped:
      return {{state("STOPPED"), std::nullopt}};
    case Health::kFailed:
      return {{state("RUNNING"), state("FAILED", detail)}};
    // Report RESTARTING, so that tools which know only Connect's states do not see a healthy task.
    case Health::kReconnecting:
    case Health::kStuck:
      return {{state("RUNNING"),
               state("RESTARTING", fmt::format("{}: {}", health_name(health), detail))}};
    default:
      if (desired_.target != Target::kStarted) {
        return std::nullopt;
      }
      return {{state("RUNNING"), state("RUNNING")}};
  }
}

Json ConnectorHandle::report() {
  MetricsSnapshot metrics_snapshot = metrics().read();
  const Instant now = Clock().now();
  if (now - counted_ > kReportPeriod / 2) {
    const double seconds =
        std::chrono::duration<double>(now - std::exchange(counted_, now)).count();
    const auto rate = [&](uint64_t total, uint64_t& before) {
      return static_cast<double>(total - std::exchange(before, total)) / seconds;
    };
    rates_ = {rate(metrics_snapshot.rows, counted_rows_),
              rate(metrics_snapshot.bytes, counted_bytes_)};
  }
  return describe(std::move(metrics_snapshot), rates_);
}

}  // namespace binwake::worker
