#pragma once

#include "kafka/lookout.h"
#include "worker/report.h"
#include "worker/samples.h"
#include "worker/stint.h"

namespace binwake::worker {

// What all of a worker's connectors share.
struct House {
  const config::WorkerConfig& config;
  Board& board;
  Coordinator& coordinator;
  kafka::Lookout& lookout;
  std::string state_folder;
  std::function<void()> wake;
  std::shared_ptr<sink::LineSink::Outlet> outlet = std::make_shared<sink::LineSink::Outlet>();
};

// A connector on this worker, through all its orders. No call waits for the connector.
class Tenant {
 public:
  Tenant(const std::string& name, const Card& card, const House& house, const Log& workers_log);

  // These two are to be called again and again, since a stint takes its time to end.
  void follow(const Order& order);
  // Returns whether it has left.
  bool evict(Millis grace);

  // As Connect tells them: the connector's and its task's. Absent between two stints.
  [[nodiscard]] std::optional<std::pair<State, std::optional<State>>> states() const;
  format::Json report();

  [[nodiscard]] const Vitals& vitals() const { return *hosting_.witness.vitals; }
  [[nodiscard]] const RecentSamples& samples() const { return samples_; }
  Log& log() { return log_; }

 private:
  [[nodiscard]] bool needs_new_stint(const Order& order) const;

  std::string name_;
  const House& house_;
  Log log_;
  RecentSamples samples_;
  operations::Hosting hosting_;
  bool is_inherited_;
  // Since it last ran, it has only been paused.
  bool was_paused_running_ = false;
  // The latest, which may differ from the stint's in what needs no new one.
  Order order_;

  Rates rates_;
  Instant counted_ = Clock().now();
  uint64_t counted_rows_ = 0;
  uint64_t counted_bytes_ = 0;
  std::optional<Stint> stint_;
};

}  // namespace binwake::worker
