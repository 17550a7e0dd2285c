#include "worker/tenant.h"

namespace binwake::worker {

Tenant::Tenant(const std::string& name, const Card& card, const House& house,
               const Log& workers_log)
    : name_(name),
      house_(house),
      log_(workers_log, name),
      hosting_{
          .state_folder = house.state_folder, .outlet = house.outlet, .worker_id = house.config.id},
      is_inherited_(house.config.cluster && card.task && card.task->word != "UNASSIGNED") {
  hosting_.witness.vitals->on_change(house.wake);
  hosting_.witness.on_topic = [this](const std::string& topic) {
    if (!house_.board.has_topic(name_, topic)) {
      house_.coordinator.post_status(topic_record(name_, topic, true));
    }
  };
  if (house.config.allows_sample && house.config.to_stdout) {
    hosting_.witness.on_batch = std::bind_front(&RecentSamples::take_from, &samples_);
  }
  if (house.config.cluster) {
    hosting_.prove_placement = [this](const std::stop_token& stop) {
      house_.coordinator.prove_placement(name_, stop);
    };
  }
}

bool Tenant::needs_new_stint(const Order& order) const {
  const bool is_other_config = order.config != order_.config && *order.config != *order_.config;
  const bool is_revived = order.restarts_if_failed != order_.restarts_if_failed &&
                          vitals().health().first == Health::kFailed;
  return is_other_config || is_revived || order.target != order_.target ||
         order.birth != order_.birth || order.restarts != order_.restarts;
}

void Tenant::follow(const Order& order) {
  if (stint_ && !stint_->is_ending() && !needs_new_stint(order)) {
    order_ = order;
    return;
  }
  const bool was_running = is_well(vitals().health().first) && order_.target == Target::kStarted;
  if (!evict(Stint::kGraceTime)) {
    return;
  }
  const bool is_resumed = was_paused_running_ && order.config == order_.config;
  was_paused_running_ = order.target == Target::kPaused && (was_running || is_resumed);
  order_ = order;
  stint_.emplace(
      Stint::Plan{name_, order, is_resumed, std::exchange(is_inherited_, false), &house_.lookout},
      house_.config, hosting_, log_, house_.wake);
}

bool Tenant::evict(Millis grace) {
  if (stint_) {
    stint_->end(grace);
  }
  if (stint_ && stint_->has_ended()) {
    stint_.reset();
  }
  return !stint_;
}

std::optional<std::pair<State, std::optional<State>>> Tenant::states() const {
  const auto [health, detail] = vitals().health();
  const auto state = [&](const char* word, std::string trace = "") {
    return State{word, std::move(trace), house_.config.id, order_.revision};
  };
  if (!stint_ || stint_->is_ending()) {
    return std::nullopt;
  }
  switch (health) {
    case Health::kPaused:
      return {{state("PAUSED"), state("PAUSED")}};
    case Health::kStopped:
      return {{state("STOPPED"), std::nullopt}};
    case Health::kFailed:
      return {{state("RUNNING"), state("FAILED", detail)}};
    // Tools that know only Connect's words must not take these for plain health.
    case Health::kReconnecting:
    case Health::kStuck:
      return {
          {state("RUNNING"), state("RESTARTING", fmt::format("{}: {}", word_for(health), detail))}};
    default:
      if (order_.target != Target::kStarted) {
        return std::nullopt;
      }
      return {{state("RUNNING"), state("RUNNING")}};
  }
}

format::Json Tenant::report() {
  Reading reading = vitals().read();
  const Instant now = Clock().now();
  if (now - counted_ > kReportPeriod / 2) {
    const double seconds =
        std::chrono::duration<double>(now - std::exchange(counted_, now)).count();
    const auto rate = [&](uint64_t total, uint64_t& before) {
      return static_cast<double>(total - std::exchange(before, total)) / seconds;
    };
    rates_ = {rate(reading.rows, counted_rows_), rate(reading.bytes, counted_bytes_)};
  }
  return describe(std::move(reading), rates_);
}

}  // namespace binwake::worker
