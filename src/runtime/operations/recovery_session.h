#pragma once

#include <optional>

#include "runtime/recovery/repair.h"
#include "state/stores.h"

namespace binwake::operations {

// Only one worker's local copy knows of a loss in Kafka, and the connector may be reassigned before
// the repair. So a cluster also writes a loss marker to the history. Other readers skip it.

void mark_loss(state::HistoryStore& history, const std::string& topic_prefix,
               const std::string& worker);
// The worker that detected a loss. Absent if the marker was cleared, or the offset reset since.
std::optional<std::string> find_marked_loss(state::HistoryStore& history,
                                            const std::string& topic_prefix);
// Writes nothing if there is no marker.
void clear_marked_loss(state::HistoryStore& history, const std::string& topic_prefix);

// Opens a connector's state to assess, and perhaps repair, its losses in Kafka.
class RecoverySession {
 public:
  // If `writes` is false, the connector may keep running.
  RecoverySession(recovery::RecoveryContext& recovery_context, const std::string& state_folder,
                  bool writes);

  [[nodiscard]] const rewind::ConnectorStores& state() const { return state_; }
  // `known` are losses that the local copy may not have.
  recovery::LossReport assess(kafka::LostPartitions known);

 private:
  const recovery::RecoveryContext& recovery_context_;
  recovery::ClusterProbes clusters_;
  rewind::ConnectorStores state_;
};

// A sentence for each step of the plan.
std::vector<std::string> describe_steps(const recovery::Plan& plan, const Log& log,
                                        bool is_snapshot_asked = false);
std::string describe_outcome(const recovery::RepairTotals& repaired);

// The two ways in which `run` handles a loss.
[[noreturn]] void stop_for_loss(const recovery::RecoveryContext& recovery_context,
                                const kafka::LostPartitions& findings);
void recover_unattended(recovery::RecoveryContext& recovery_context,
                        const std::string& state_folder, const kafka::LostPartitions& findings);

}  // namespace binwake::operations
