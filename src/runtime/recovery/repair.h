#pragma once

#include "runtime/recovery/plan.h"

namespace binwake::recovery {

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
