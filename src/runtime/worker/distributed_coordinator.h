#pragma once

#include "config/connect/worker_config.h"
#include "net/kafka/producer.h"
#include "net/kafka/slot_group.h"
#include "net/kafka/topic_follower.h"
#include "runtime/worker/coordinator.h"
#include "runtime/worker/reports.h"

namespace binwake::worker {

// The coordinator of distributed mode: it uses Kafka Connect's topics, and a consumer group to
// assign connectors.
class DistributedCoordinator : public Coordinator {
 public:
  // Returns once the cluster state holds all records of the topics.
  DistributedCoordinator(const config::WorkerConfig& config, std::string instance,
                         ClusterState& cluster_state, ReportStore& report_store,
                         kafka::SlotGroup::Listener on_assignment, Log& log,
                         const std::stop_token& stop);

  void change(const Decision& decide, const std::stop_token& stop) override;
  void catch_up() override;
  void post_status(const Record& record) override;
  void post_report(const Json& report) override;

  [[nodiscard]] bool is_assigned(const std::string& connector) const override;
  void verify_assignment(const std::string& connector, const std::stop_token& stop) const override;
  [[nodiscard]] std::string trouble() const override;
  [[nodiscard]] std::optional<std::string> kafka_cluster_id() const override { return cluster_id_; }
  void leave() override;

 private:
  void take(size_t topic, const kafka::Message& message);
  bool read_to_end(Millis timeout);
  // Requires writer_mutex_.
  void try_change(const Decision& decide, const std::stop_token& stop);
  void watch_for_connect(const std::stop_token& stop);

  const config::ClusterSettings& settings_;
  ClusterState& cluster_state_;
  ReportStore& report_store_;
  kafka::SlotGroup::Listener on_assignment_;
  Log& log_;
  std::string cluster_id_;
  std::atomic<bool> has_connect_ = false;
  // The key of this process's reports.
  const std::string instance_;

  std::mutex producer_mutex_;
  kafka::BestEffortProducer producer_;  // sends are guarded by producer_mutex_
  std::mutex writer_mutex_;
  std::optional<kafka::FencedProducer> writer_;  // guarded by writer_mutex_
  std::optional<kafka::TopicFollower> follower_;
  std::optional<kafka::SlotGroup> group_;
  std::jthread watcher_;
};

}  // namespace binwake::worker
