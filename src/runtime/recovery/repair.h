#pragma once

#include "runtime/recovery/field_visibility.h"
#include "runtime/recovery/plan.h"

namespace binwake::recovery {

// Deletes the keys that a topic has and its table lacks, unless the stream will still delete them.
// The keys are kept in a temporary file.
class StaleKeyCleaner {
 public:
  // Records each key whose last record is not a delete. Construct it before the replay.
  StaleKeyCleaner(const RecoveryContext& context, std::vector<TableId> tables);

  // Call it after the replay. Returns the number of deleted keys.
  uint64_t delete_stale_keys(const rewind::ConnectorStores& state, const Plan& plan,
                             kafka::AckedOffsets& acked_offsets);

 private:
  void record_keys(const std::string& topic, bool adds);
  [[nodiscard]] bool has_keys(const std::string& topic);
  [[nodiscard]] std::vector<TableId> tables_with_keys();
  uint64_t delete_from(const std::string& topic, const std::optional<Position>& position,
                       const FieldVisibility& visibility, kafka::AckedOffsets& acked_offsets);

  const RecoveryContext& context_;
  std::vector<TableId> tables_;
  std::set<std::string> topics_;
  state::Sqlite keys_;
};

// What a repair has written.
struct RepairTotals {
  uint64_t history_records = 0;
  uint64_t records = 0;
  uint64_t deleted_keys = 0;
};

// Runs the plan. `state` is the connector's own. The losses stay recorded until the end, so an
// interrupted repair can be repeated. The connector snapshots the plan's tables at its next start.
RepairTotals execute(const RecoveryContext& context, const rewind::ConnectorStores& state,
                     const Plan& plan);

// Accepts Kafka's current contents without a repair, and records that in the history.
void accept(const RecoveryContext& context, const rewind::ConnectorStores& state,
            const LossReport& loss_report);

}  // namespace binwake::recovery
