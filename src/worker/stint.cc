#include "worker/stint.h"

#include "base/binary_text.h"
#include "doctor/backlog_watch.h"
#include "operations/fence.h"
#include "operations/folders.h"
#include "operations/stored_connector.h"

namespace binwake::worker {

Stint::Stint(Plan plan, const config::WorkerConfig& worker, const operations::Hosting& hosting,
             Log& log, std::function<void()> on_end)
    : plan_(std::move(plan)),
      worker_(worker),
      hosting_(hosting),
      vitals_(*hosting.witness.vitals),
      log_(log) {
  vitals_.enter(Health::kStarting);
  thread_ = std::jthread([this, on_end = std::move(on_end)] {
    work();
    has_ended_ = true;
    on_end();
  });
}

void Stint::end(Millis grace) {
  stop_.request_stop();
  asked_to_end_ = asked_to_end_.value_or(clock_.now());
  if (clock_.now() >= *asked_to_end_ + grace) {
    give_up_.request_stop();
  }
}

void Stint::work() {
  const Target target = plan_.order.target;
  std::optional<doctor::BacklogWatch> watch;
  try {
    config::ConnectorConfig config =
        config::ServedConfig(worker_, *plan_.order.config, {give_up_.get_token(), plan_.lookout})
            .read(log_);
    capture::Options& source = config.pipeline.source;
    source.spill_folder = operations::spill_folder();
    watch.emplace(source, hosting_.witness.vitals, std::bind_front(&Stint::load_offset, this),
                  log_);
    if (target == Target::kStarted) {
      keep_running(config);
    } else if (plan_.is_inherited) {
      fence_earlier_worker(config);
    }
  } catch (const Stopped&) {
    return;
  } catch (const std::exception& error) {
    if (target == Target::kStarted && !is_ending()) {
      fail(error.what());
    } else {
      log_.warn("{}", error.what());
    }
  }
  if (target != Target::kStarted) {
    const Health health = target == Target::kPaused ? Health::kPaused : Health::kStopped;
    log_.info("{}", word_for(health));
    vitals_.enter(health);
  }
  await_end();
}

// `run` ends where this goes on: nobody watches a service at its start, and after a move the worker
// that had the connector may stir once more.
void Stint::keep_running(config::ConnectorConfig& config) {
  constexpr int kDisplacementsMax = 3;
  constexpr Millis kQuietTime{60'000};
  constexpr Millis kLongestPause{5000};
  const int64_t retries_max = config.pipeline.source.reconnects_max;
  int64_t failures = 0;
  int displacements = 0;
  if (plan_.is_resumed) {
    operations::skip_snapshot_at_start(config.pipeline.source);
  }
  while (!is_ending()) {
    const Instant started = clock_.now();
    try {
      operations::run_connector(config, hosting_, log_, stop_.get_token());
      if (!is_ending()) {
        vitals_.enter(Health::kFinished);
      }
      return;
    } catch (const Error& error) {
      if (clock_.now() - started > kQuietTime) {
        failures = displacements = 0;
      }
      const bool is_displaced =
          worker_.cluster && dynamic_cast<const Displaced*>(&error) != nullptr;
      const bool goes_on = is_displaced ? ++displacements <= kDisplacementsMax
                                        : operations::is_outage(error) &&
                                              (++failures <= retries_max || retries_max < 0);
      if (!goes_on || is_ending()) {
        throw;
      }
      if (is_displaced) {
        operations::skip_snapshot_at_start(config.pipeline.source);
      }
      log_.warn("{}. Starting again", error.what());
      vitals_.note_trouble(error.what());
    }
    clock_.sleep(std::min(Millis(500) * (failures + 1), kLongestPause), stop_.get_token());
  }
}

void Stint::fence_earlier_worker(const config::ConnectorConfig& config) {
  hosting_.prove_placement(stop_.get_token());
  operations::fence(*config.kafka, log_, stop_.get_token());
}

std::optional<std::string> Stint::load_offset(const std::stop_token& stop) {
  const operations::StoredConnector connector(
      config::ServedConfig(worker_, *plan_.order.config, {stop}).read_stored(),
      hosting_.state_folder, log_, stop);
  return rewind::CurrentOffset::load(connector.state()).text;
}

void Stint::fail(std::string reason) {
  if (reason.find("binwake offsets") != std::string::npos) {
    reason += fmt::format(
        "\nThrough the API, after PUT /connectors/{}/stop: DELETE .../offsets is offsets reset, "
        "and PATCH .../offsets is offsets set",
        percent_encoded(plan_.name));
  }
  log_.error("{}", reason);
  vitals_.enter(Health::kFailed, reason);
}

void Stint::await_end() {
  while (!is_ending()) {
    clock_.sleep(std::chrono::hours(1), stop_.get_token());
  }
}

}  // namespace binwake::worker
