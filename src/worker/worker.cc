#include "worker/worker.h"

#include "base/memory.h"
#include "format/topics.h"
#include "operations/folders.h"
#include "worker/cluster.h"
#include "worker/loggers.h"
#include "worker/solo.h"

namespace binwake::worker {

Worker::Worker(const config::WorkerConfig& config, std::string state_folder, Log& log)
    : config_(config),
      state_folder_(std::move(state_folder)),
      log_(log),
      board_(log, [this] { wake(); }),
      lookout_(log),
      instance_(format::new_run_id(clock_.epoch_millis())) {}

void Worker::run(const std::stop_token& stop) {
  constexpr Millis kTidyingPeriod{10'000};
  start(stop);
  for (Instant tidied = clock_.now(); !stop.stop_requested();) {
    take_round(stop);
    if (clock_.now() - tidied > kTidyingPeriod) {
      tidied = clock_.now();
      give_back_memory();
    }
  }
  log_.info("stopping");
  is_stopping_ = true;
  stirred_.notify_all();
  while (!tend(true)) {
    clock_.sleep(Millis(20), {});
  }
  report(true);
  coordinator_->leave();
}

void Worker::start(const std::stop_token& stop) {
  if (config_.cluster) {
    coordinator_ =
        std::make_unique<Cluster>(config_, instance_, board_, bulletin_,
                                  std::bind_front(&Worker::await_placement, this), log_, stop);
  } else {
    // As with offsets, what was tried on stdout is kept apart from what goes to Kafka.
    const char* name = config_.to_stdout ? "connectors.stdout.db" : "connectors.kafka.db";
    coordinator_ =
        std::make_unique<Solo>(operations::state_folder(state_folder_) / name, board_, log_);
  }
  if (config_.to_stdout) {
    log_.info("there is no bootstrap.servers, so records go to stdout");
  }
  house_.emplace(
      House{config_, board_, *coordinator_, lookout_, state_folder_, [this] { wake(); }});
  statuses_.emplace(board_, *coordinator_);
  board_.go_live();
  for (const auto& [name, card] : board_.cards()) {
    if (card.order.config && config::plugin_of(*card.order.config) == nullptr) {
      log_.warn("connector {} is no MySQL or MariaDB source. It does not run, and is left as it is",
                name);
    }
  }
  has_started_ = true;
  wake();
}

void Worker::wake() {
  const std::scoped_lock lock(rounds_);
  is_woken_ = true;
  stirred_.notify_all();
}

void Worker::await_placement(bool is_lost) {
  std::unique_lock lock(rounds_);
  const uint64_t number = ++placements_;
  has_lost_placement_ = has_lost_placement_ || is_lost;
  is_woken_ = true;
  stirred_.notify_all();
  // One that takes longer is fenced by its next worker.
  stirred_.wait_for(lock, is_lost ? Millis(0) : Stint::kGraceTime + Millis(2000),
                    [&] { return placements_met_ >= number || is_stopping_; });
}

void Worker::take_round(const std::stop_token& stop) {
  std::unique_lock lock(rounds_);
  stirred_.wait_for(lock, stop, kReportPeriod / 3, [&] { return is_woken_; });
  is_woken_ = false;
  const uint64_t placements = placements_;
  const bool is_lost = std::exchange(has_lost_placement_, false);
  const bool is_new_placement = placements > placements_met_;
  lock.unlock();
  if (is_lost) {
    for (auto& [name, tenant] : tenants_) {
      tenant.evict(Millis(0));
    }
  } else if (is_new_placement) {
    // A connector that comes here must not start on an order that has been replaced.
    coordinator_->catch_up();
  }
  const bool have_left = tend(false);
  report(false);
  if (have_left && is_new_placement) {
    lock.lock();
    placements_met_ = placements;
    stirred_.notify_all();
  }
}

bool Worker::tend(bool is_leaving) {
  const std::map<std::string, Card> cards = board_.cards();
  const auto loggers = board_.loggers();
  const auto is_ours = [&](const std::string& name) {
    const auto found = cards.find(name);
    return !is_leaving && found != cards.end() && found->second.order.config &&
           config::plugin_of(*found->second.order.config) != nullptr &&
           coordinator_->is_placed_here(name);
  };
  log_.set_level(level_for(loggers, ""));
  statuses_->forget_old_posts();
  bool have_left = true;
  for (auto each = tenants_.begin(); each != tenants_.end();) {
    auto& [name, tenant] = *each++;
    if (is_ours(name)) {
      continue;
    }
    if (!tenant.evict(Stint::kGraceTime)) {
      have_left = false;
      continue;
    }
    tenant.log().info("it no longer runs on this worker");
    // After a loss of the placement, the status is already another's to write.
    if (cards.contains(name) && cards.at(name).order.config && coordinator_->trouble().empty()) {
      const State unassigned{"UNASSIGNED", "", config_.id};
      const Card& card = cards.at(name);
      statuses_->write(name, card, unassigned,
                       card.task ? std::optional(unassigned) : std::nullopt);
    }
    const std::scoped_lock lock(tenancy_);
    tenants_.erase(std::string(name));
  }
  for (const auto& [name, card] : cards) {
    if (is_ours(name)) {
      std::unique_lock lock(tenancy_);
      Tenant& tenant = tenants_.try_emplace(name, name, card, *house_, log_).first->second;
      lock.unlock();
      tenant.log().set_level(level_for(loggers, name));
      tenant.follow(card.order);
      if (const auto states = tenant.states()) {
        statuses_->write(name, card, states->first, states->second);
      }
    } else if (!card.order.config && !tenants_.contains(name) &&
               coordinator_->is_placed_here(name)) {
      statuses_->erase(name, card);
    }
  }
  return have_left;
}

void Worker::report(bool is_leaving) {
  std::vector<Health> healths;
  healths.reserve(tenants_.size());
  for (const auto& [name, tenant] : tenants_) {
    healths.push_back(tenant.vitals().health().first);
  }
  const bool has_news = std::exchange(reported_healths_, healths) != healths || is_leaving;
  if (!has_news && clock_.now() - reported_ < kReportPeriod) {
    return;
  }
  reported_ = clock_.now();
  format::Json report = {{"version", kReportVersion},
                         {"instance", instance_},
                         {"worker_id", config_.id},
                         {"is_leaving", is_leaving},
                         {"connectors", format::Json::object()}};
  double bytes_per_second = 0;
  for (auto& [name, tenant] : tenants_) {
    const format::Json& figures = report["connectors"][name] = tenant.report();
    bytes_per_second += figures.at("bytes_per_second").get<double>();
  }
  constexpr double kQuietBytesPerSecond = 1 << 20;
  give_back_memory_at_once(bytes_per_second < kQuietBytesPerSecond);
  coordinator_->post_report(report);
  bulletin_.take(std::move(report));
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

std::map<std::string, Reading> Worker::readings() const {
  const std::scoped_lock lock(tenancy_);
  std::map<std::string, Reading> readings;
  for (const auto& [name, tenant] : tenants_) {
    readings[name] = tenant.vitals().read();
  }
  return readings;
}

std::vector<Sample> Worker::samples(const std::string& connector) const {
  const std::scoped_lock lock(tenancy_);
  return tenants_.contains(connector) ? tenants_.at(connector).samples().read()
                                      : std::vector<Sample>();
}

}  // namespace binwake::worker
