#include "runtime/worker/connector_task.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/binary_text.h"
#include "model/setting_ids.h"
#include "runtime/monitor/backlog_monitor.h"
#include "runtime/operations/options.h"
#include "runtime/operations/pipeline_claim.h"

namespace binwake::worker {
namespace {

// For operations::claim_pipeline. Workers on two machines may both have the id 127.0.0.1:8083.
std::string host_name_of(const config::WorkerConfig& worker) {
  if (worker.cluster) {
    return "the binwake serve cluster " + worker.cluster->workers.group;
  }
  std::array<char, HOST_NAME_MAX + 1> machine{};
  gethostname(machine.data(), machine.size() - 1);
  return fmt::format("binwake serve at {} on {}", worker.id, machine.data());
}

}  // namespace

ConnectorTask::ConnectorTask(Plan plan, const config::WorkerConfig& worker,
                             const operations::RunContext& run_context, Log& log,
                             std::function<void()> on_end)
    : plan_(std::move(plan)),
      worker_(worker),
      hosting_(run_context),
      metrics_(*run_context.observer.metrics),
      log_(log) {
  log_.set_front_end(front_end_of(*plan_.desired.config, FrontEnd::kConnect));
  metrics_.enter(Health::kStarting);
  thread_ = std::jthread([this, on_end = std::move(on_end)] {
    work();
    has_ended_ = true;
    on_end();
  });
}

void ConnectorTask::end(Millis grace) {
  stop_.request_stop();
  asked_to_end_ = asked_to_end_.value_or(clock_.now());
  if (clock_.now() >= *asked_to_end_ + grace) {
    give_up_.request_stop();
  }
}

void ConnectorTask::work() {
  const Target target = plan_.desired.target;
  std::optional<monitor::BacklogMonitor> watch;
  try {
    const HostedConfig hosted(worker_, plan_.desired, hosting_.state_folder,
                              {give_up_.get_token(), plan_.end_poller});
    std::optional<config::ConnectorConfig> config;
    if (!hosted.is_replica()) {
      config = hosted.read(log_);
      config->pipeline.source.spill_folder = operations::spill_folder();
    }
    watch.emplace(config ? config->pipeline.source : hosted.source(), hosting_.observer.metrics,
                  std::bind_front(&ConnectorTask::load_offset, this), log_);
    if (target == Target::kStarted && config) {
      publish(hosted, *config);
    } else if (target == Target::kStarted) {
      keep_replica(hosted);
    } else if (plan_.is_inherited && config) {
      // Starting a producer fences the earlier worker.
      hosting_.verify_assignment(stop_.get_token());
      kafka::KafkaSink(config->kafka->sink, log_, stop_.get_token())
          .start_transactions(stop_.get_token());
    }
  } catch (const Stopped&) {
    return;
  } catch (const Error& error) {
    report(error);
  } catch (const std::exception& error) {
    report(Error("{}", error.what()));
  }
  if (target != Target::kStarted) {
    const Health health = target == Target::kPaused ? Health::kPaused : Health::kStopped;
    log_.info("{}", health_name(health));
    metrics_.enter(health);
  }
  while (!is_ending()) {
    clock_.sleep(std::chrono::hours(1), stop_.get_token());
  }
}

// Retries where `run` would exit: nobody watches a service start, and after a reassignment the
// previous worker may fence this task once more. The only lost transactions that come this far are
// those of a recovery, since the pipeline has a supervisor of its own.
engine::Supervisor ConnectorTask::make_supervisor(const SourceOptions& source) {
  const engine::RestartPolicy policy{.next_step = "Starting again",
                                     .waits_for_first_start = true,
                                     .outages_max = source.reconnects_max,
                                     .fences_max = worker_.cluster ? 3 : 0,
                                     .restarts_max = 3,
                                     .pause_max = Millis(5000)};
  return {policy, metrics_, clock_, log_, stop_.get_token()};
}

void ConnectorTask::publish(const HostedConfig& hosted, config::ConnectorConfig& config) {
  operations::RunContext run_context = hosting_;
  run_context.state_folder = hosted.state_folder();
  if (config.kafka) {
    run_context.observer.on_batch = nullptr;  // samples are read from its topics
  }
  engine::Supervisor supervisor = make_supervisor(config.pipeline.source);
  supervisor.run([&](std::optional<Recovery> failure) {
    if (plan_.is_resumed || failure == Recovery::kFenced) {
      operations::skip_snapshot_at_start(config.pipeline.source);
    }
    if (hosted.pipeline() != nullptr) {
      operations::claim_pipeline(config, host_name_of(worker_), log_, stop_.get_token());
    }
    operations::run_connector(config, run_context, log_, stop_.get_token(),
                              [&] { supervisor.mark_progress(); });
    if (!is_ending()) {
      metrics_.enter(Health::kFinished);
    }
  });
}

// The replica's own lock keeps out `run`, and a worker that has lost the pipeline.
void ConnectorTask::keep_replica(const HostedConfig& hosted) {
  const std::stop_token stop = stop_.get_token();
  SourceOptions source = hosted.source();
  source.metrics = hosting_.observer.metrics;
  make_supervisor(source).run([&](std::optional<Recovery> /*failure*/) {
    if (hosting_.is_on_cluster()) {
      hosting_.verify_assignment(stop);
    }
    operations::run_replica(*hosted.pipeline(), source, *hosted.open_target(stop), log_, stop);
  });
}

std::optional<std::string> ConnectorTask::load_offset(const std::stop_token& stop) {
  const operations::StoredConnector connector =
      HostedConfig(worker_, plan_.desired, hosting_.state_folder, {stop}).open_state(log_, stop);
  return rewind::CurrentOffset::load(connector.state()).text;
}

void ConnectorTask::report(const Error& error) {
  if (plan_.desired.target != Target::kStarted || is_ending()) {
    log_.warn("{}", error.message());
    return;
  }
  const FrontEnd front_end = front_end_of(*plan_.desired.config, FrontEnd::kApi);
  const Wording& wording = error.message().in(front_end);
  std::string reason = wording.text();
  const bool needs_move = error.fault().code == "skippable_event" ||
                          std::ranges::any_of(wording.settings(), setting::is_offsets_command);
  if (needs_move && front_end != FrontEnd::kApply) {
    reason += fmt::format(
        "\nThrough the API, after PUT /connectors/{}/stop: DELETE .../offsets is offsets reset, "
        "and PATCH .../offsets is offsets set",
        percent_encoded(plan_.name));
  }
  log_.error("{}", reason);
  metrics_.enter(Health::kFailed, reason);
}

}  // namespace binwake::worker
