#include "runtime/worker/connector_task.h"

#include <algorithm>

#include "base/binary_text.h"
#include "engine/supervisor.h"
#include "model/setting_ids.h"
#include "runtime/monitor/backlog_monitor.h"
#include "runtime/operations/options.h"
#include "runtime/operations/stored_connector.h"

namespace binwake::worker {

ConnectorTask::ConnectorTask(Plan plan, const config::WorkerConfig& worker,
                             const operations::RunContext& run_context, Log& log,
                             std::function<void()> on_end)
    : plan_(std::move(plan)),
      worker_(worker),
      hosting_(run_context),
      metrics_(*run_context.observer.metrics),
      log_(log) {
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
    config::ConnectorConfig config = setup::ServedConfig(worker_, *plan_.desired.config,
                                                         {give_up_.get_token(), plan_.end_poller})
                                         .read(log_);
    SourceOptions& source = config.pipeline.source;
    source.spill_folder = operations::spill_folder();
    watch.emplace(source, hosting_.observer.metrics,
                  std::bind_front(&ConnectorTask::load_offset, this), log_);
    if (target == Target::kStarted) {
      run_with_retries(config);
    } else if (plan_.is_inherited) {
      // Starting a producer fences the earlier worker.
      hosting_.verify_assignment(stop_.get_token());
      kafka::KafkaSink(config.kafka->sink, log_, stop_.get_token())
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
void ConnectorTask::run_with_retries(config::ConnectorConfig& config) {
  const engine::RestartPolicy policy{.next_step = "Starting again",
                                     .waits_for_first_start = true,
                                     .outages_max = config.pipeline.source.reconnects_max,
                                     .fences_max = worker_.cluster ? 3 : 0,
                                     .restarts_max = 3,
                                     .pause_max = Millis(5000)};
  engine::Supervisor supervisor(policy, metrics_, clock_, log_, stop_.get_token());
  supervisor.run([&](std::optional<Recovery> failure) {
    if (plan_.is_resumed || failure == Recovery::kFenced) {
      operations::skip_snapshot_at_start(config.pipeline.source);
    }
    operations::run_connector(config, hosting_, log_, stop_.get_token(),
                              [&] { supervisor.mark_progress(); });
    if (!is_ending()) {
      metrics_.enter(Health::kFinished);
    }
  });
}

std::optional<std::string> ConnectorTask::load_offset(const std::stop_token& stop) {
  const operations::StoredConnector connector(
      setup::ServedConfig(worker_, *plan_.desired.config, {stop}).read_for_state(),
      hosting_.state_folder, log_, stop);
  return rewind::CurrentOffset::load(connector.state()).text;
}

void ConnectorTask::report(const Error& error) {
  if (plan_.desired.target != Target::kStarted || is_ending()) {
    log_.warn("{}", error.message());
    return;
  }
  const Wording& wording = error.message().in(FrontEnd::kApi);
  std::string reason = wording.text();
  if (error.fault().code == "skippable_event" ||
      std::ranges::any_of(wording.settings(), setting::is_offsets_command)) {
    reason += fmt::format(
        "\nThrough the API, after PUT /connectors/{}/stop: DELETE .../offsets is offsets reset, "
        "and PATCH .../offsets is offsets set",
        percent_encoded(plan_.name));
  }
  log_.error("{}", reason);
  metrics_.enter(Health::kFailed, reason);
}

}  // namespace binwake::worker
