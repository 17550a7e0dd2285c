#pragma once

#include "runtime/recovery/loss_auditor.h"
#include "runtime/rewind/move.h"

namespace binwake::recovery {

// A range of the binlog to publish again.
struct Replay {
  std::set<std::string> topics;
  // Scratch stores, so that the connector's own offset and history stay unchanged.
  rewind::ConnectorStores state;
  // Moves the scratch stores to the start of the range.
  rewind::Move move;
  Position until;

  [[nodiscard]] const Position& from() const { return move.to_location->position; }
};

// A planned repair of a connector's topics, not yet written.
struct Plan {
  LossReport loss_report;
  // The offset that the connector resumes from. Without an offset, it takes a full snapshot.
  rewind::CurrentOffset offset;
  bool writes_offset = false;
  // Set if the servers purged the binlog before the connector could read it. Holds the reason.
  std::optional<std::string> purge;
  // Moves a connector that cannot resume to a position where it can.
  std::optional<rewind::Move> restart;
  std::optional<Replay> replay;
  // Tables to snapshot again, because the binlog cannot replay what their topics lost.
  std::vector<TableId> tables_to_snapshot;
  bool deletes_stale_keys = false;
  // Those of them whose stale keys the connector deletes, in place of the repair.
  std::vector<TableId> tables_to_sweep;
  std::vector<std::string> warnings;

  [[nodiscard]] bool is_empty() const { return loss_report.losses.empty() && !purge; }

  // `state` is the connector's own, as Kafka has it now. Unless `uses_log`, all rows are read from
  // the tables.
  static Plan make(const RecoveryContext& context, const rewind::ConnectorStores& state,
                   LossReport loss_report, bool uses_log);
};

}  // namespace binwake::recovery
