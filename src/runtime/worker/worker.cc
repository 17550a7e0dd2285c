#include "runtime/worker/worker.h"

#include "base/binary_text.h"
#include "base/process.h"
#include "base/ranges.h"
#include "runtime/operations/options.h"
#include "runtime/worker/cluster_state.h"
#include "runtime/worker/coordinator.h"
#include "runtime/worker/distributed_coordinator.h"

namespace binwake::worker {

void StatusWriter::write(const std::string& name, const ConnectorState& connector_state,
                         const std::optional<State>& connector, const std::optional<State>& task) {
  if (connector_state.task != task) {
    post(task_state_record(name, task));
  }
  if (connector_state.connector != connector) {
    post(connector_state_record(name, connector));
  }
}

void StatusWriter::erase(const std::string& name, const ConnectorState& connector_state) {
  for (const std::string& topic : cluster_state_.topics(name)) {
    post(topic_record(name, topic, false));
  }
  write(name, connector_state, std::nullopt, std::nullopt);
}

void StatusWriter::forget_old_posts() {
  constexpr Millis kDeliveryTimeout{2000};
  const Instant now = Clock().now();
  std::erase_if(posted_,
                [&](const auto& each) { return now - each.second.second > kDeliveryTimeout; });
}

void StatusWriter::post(const Record& record) {
  const auto earlier = posted_.find(record.key);
  if (earlier == posted_.end() || earlier->second.first != record.value) {
    posted_[record.key] = {record.value, Clock().now()};
    coordinator_.post_status(record);
  }
}

Worker::Worker(const config::WorkerConfig& config, std::string state_folder,
               std::vector<std::string> pipeline_paths, Log& log)
    : config_(config),
      state_folder_(std::move(state_folder)),
      pipeline_paths_(std::move(pipeline_paths)),
      log_(log),
      cluster_state_(log, [this] { wake(); }),
      end_poller_(log),
      instance_(new_uuid(clock_.epoch_millis())) {}

void Worker::run(const std::stop_token& stop) {
  constexpr Millis kTrimPeriod{10'000};
  start(stop);
  for (Instant trimmed = clock_.now(); !stop.stop_requested();) {
    run_round(stop);
    if (clock_.now() - trimmed > kTrimPeriod) {
      trimmed = clock_.now();
      release_memory();
    }
  }
  log_.info("stopping");
  is_stopping_ = true;
  wakeup_.notify_all();
  while (!reconcile(true)) {
    clock_.sleep(Millis(20), {});
  }
  report(true);
  coordinator_->leave();
}

void Worker::start(const std::stop_token& stop) {
  if (config_.cluster) {
    coordinator_ = std::make_unique<DistributedCoordinator>(
        config_, instance_, cluster_state_, report_store_,
        std::bind_front(&Worker::await_assignment, this), log_, stop);
  } else {
    // As with offsets, connectors tried on stdout are stored apart from connectors that write to
    // Kafka.
    const char* name = config_.to_stdout ? "connectors.stdout.db" : "connectors.kafka.db";
    coordinator_ = std::make_unique<StandaloneCoordinator>(
        operations::state_folder(state_folder_) / name, cluster_state_, log_);
  }
  if (config_.to_stdout) {
    log_.info(
        "there is no bootstrap.servers, so records go to stdout, unless a pipeline says where");
  }
  resources_.emplace(SharedResources{config_, cluster_state_, *coordinator_, end_poller_,
                                     state_folder_, [this] { wake(); }});
  statuses_.emplace(cluster_state_, *coordinator_);
  cluster_state_.finish_replay();
  for (const auto& [name, connector_state] : cluster_state_.connector_states()) {
    if (connector_state.desired.config && !is_runnable(*connector_state.desired.config)) {
      log_.warn("connector {} is no MySQL or MariaDB source. It does not run, and is left as it is",
                name);
    }
  }
  if (!pipeline_paths_.empty()) {
    folders_.emplace(pipeline_paths_, config_, cluster_state_, log_);
  }
  has_started_ = true;
  wake();
}

void Worker::wake() {
  const std::scoped_lock lock(round_mutex_);
  is_woken_ = true;
  wakeup_.notify_all();
}

void Worker::await_assignment(bool is_lost) {
  std::unique_lock lock(round_mutex_);
  const uint64_t number = ++assignments_;
  has_lost_assignment_ = has_lost_assignment_ || is_lost;
  is_woken_ = true;
  wakeup_.notify_all();
  // A connector that takes longer to stop is fenced by its next worker.
  wakeup_.wait_for(lock, is_lost ? Millis(0) : ConnectorTask::kGraceTime + Millis(2000),
                   [&] { return assignments_applied_ >= number || is_stopping_; });
}

void Worker::run_round(const std::stop_token& stop) {
  std::unique_lock lock(round_mutex_);
  wakeup_.wait_for(lock, stop, kReportPeriod / 3, [&] { return is_woken_; });
  is_woken_ = false;
  const uint64_t assignments = assignments_;
  const bool is_lost = std::exchange(has_lost_assignment_, false);
  const bool is_new_assignment = assignments > assignments_applied_;
  lock.unlock();
  if (is_lost) {
    for (auto& [name, handle] : handles_) {
      handle.stop_task(Millis(0));
    }
  } else if (is_new_assignment) {
    // A newly assigned connector must not start with an outdated desired state.
    coordinator_->catch_up();
  }
  const bool all_stopped = reconcile(false);
  report(false);
  if (all_stopped && is_new_assignment) {
    lock.lock();
    assignments_applied_ = assignments;
    wakeup_.notify_all();
  }
}

bool Worker::reconcile(bool is_leaving) {
  const std::map<std::string, ConnectorState> connector_states = cluster_state_.connector_states();
  const auto loggers = cluster_state_.loggers();
  const auto is_ours = [&](const std::string& name) {
    const auto found = connector_states.find(name);
    return !is_leaving && found != connector_states.end() && found->second.desired.config &&
           is_runnable(*found->second.desired.config) && coordinator_->is_assigned(name);
  };
  log_.set_level(level_for(loggers, ""));
  statuses_->forget_old_posts();
  bool all_stopped = true;
  for (auto each = handles_.begin(); each != handles_.end();) {
    auto& [name, handle] = *each++;
    if (is_ours(name)) {
      continue;
    }
    if (!handle.stop_task(ConnectorTask::kGraceTime)) {
      all_stopped = false;
      continue;
    }
    handle.log().info("it no longer runs on this worker");
    // After the assignment is lost, another worker owns the status.
    if (connector_states.contains(name) && connector_states.at(name).desired.config &&
        coordinator_->trouble().empty()) {
      const State unassigned{"UNASSIGNED", "", config_.id};
      const ConnectorState& connector_state = connector_states.at(name);
      statuses_->write(name, connector_state, unassigned,
                       connector_state.task ? std::optional(unassigned) : std::nullopt);
    }
    const std::scoped_lock lock(handles_mutex_);
    handles_.erase(std::string(name));
  }
  for (const auto& [name, connector_state] : connector_states) {
    if (is_ours(name)) {
      std::unique_lock lock(handles_mutex_);
      ConnectorHandle& handle =
          handles_.try_emplace(name, name, connector_state, *resources_, log_).first->second;
      lock.unlock();
      handle.log().set_level(level_for(loggers, name));
      handle.reconcile(connector_state.desired);
      if (const auto states = handle.states()) {
        statuses_->write(name, connector_state, states->first, states->second);
      }
    } else if (!connector_state.desired.config && !handles_.contains(name) &&
               coordinator_->is_assigned(name)) {
      statuses_->erase(name, connector_state);
    }
  }
  return all_stopped;
}

void Worker::report(bool is_leaving) {
  const auto healths = map_to_vector(
      handles_, [](const auto& each) { return each.second.metrics().health().first; });
  const bool has_changed = std::exchange(reported_healths_, healths) != healths || is_leaving;
  if (!has_changed && clock_.now() - reported_ < kReportPeriod) {
    return;
  }
  reported_ = clock_.now();
  Json report = {{"version", kReportVersion},
                 {"instance", instance_},
                 {"worker_id", config_.id},
                 {"is_leaving", is_leaving},
                 {"connectors", Json::object()}};
  double bytes_per_second = 0;
  for (auto& [name, handle] : handles_) {
    const Json& figures = report["connectors"][name] = handle.report();
    bytes_per_second += figures.at("bytes_per_second").get<double>();
  }
  constexpr double kQuietBytesPerSecond = 1 << 20;
  set_eager_memory_release(bytes_per_second < kQuietBytesPerSecond);
  coordinator_->post_report(report);
  report_store_.take(std::move(report));
}

std::string Worker::trouble() const {
  if (!has_started_ || is_stopping_) {
    return is_stopping_ ? "it is stopping" : "it is starting";
  }
  return coordinator_->trouble();
}

Coordinator& Worker::coordinator() const {
  if (!has_started_) {
    throw TransientError("this worker is still starting. Try again in a moment");
  }
  return *coordinator_;
}

std::map<std::string, MetricsSnapshot> Worker::metrics_snapshots() const {
  const std::scoped_lock lock(handles_mutex_);
  std::map<std::string, MetricsSnapshot> metrics_snapshots;
  for (const auto& [name, handle] : handles_) {
    metrics_snapshots[name] = handle.metrics().read();
  }
  return metrics_snapshots;
}

std::vector<Sample> Worker::samples(const std::string& connector) const {
  const std::scoped_lock lock(handles_mutex_);
  return handles_.contains(connector) ? handles_.at(connector).samples().read()
                                      : std::vector<Sample>();
}

}  // namespace binwake::worker
