#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/noncopyable.h"
#include "model/column_notes.h"
#include "model/history_record.h"

namespace binwake::engine {

// Where an earlier run has stopped.
struct Checkpoint {
  Offset offset;
  // Otherwise Debezium has stored it.
  bool is_binwakes = true;
  // The rest of an incremental snapshot of Debezium's, unless the history has it already.
  std::optional<SnapshotJob> inherited_job;
};

// A pipeline's stored state, as typed records. Loading changes nothing. A write is durable when it
// returns, unless the destination keeps the state in its own transaction: then it is durable with
// the next checkpoint. A store's failures are DeliveryErrors.
class StateStore : public Polymorphic {
 public:
  virtual std::optional<Checkpoint> load_checkpoint() = 0;
  virtual void store_checkpoint(const Offset& offset) = 0;

  // Visits the history in order. Throws an Error that names a damaged record.
  virtual void read_history(const std::function<void(HistoryRecord)>& visit,
                            const std::function<void(const ColumnNote&)>& visit_note) = 0;
  // Only the notes on snapshots, which can be read past a damaged definition.
  virtual std::vector<SnapshotNote> read_jobs() = 0;
  // The notes that `binwake snapshot` has left since the last read.
  virtual std::vector<SnapshotNote> read_requests() = 0;

  virtual void append_schema(std::span<const SchemaChange> changes, const Position& position) = 0;
  virtual void append_jobs(const std::vector<SnapshotNote>& notes, const Position& position) = 0;
  virtual void append_column_notes(std::span<const ColumnNote> notes) = 0;
  // Always durable when it returns, since a stop follows and the operator has to find it.
  virtual void append_skip(const SkipNote& note, const Position& position) = 0;

  // The next steps that an error names, in the terms of the command that owns the state.
  [[nodiscard]] virtual std::string how_to_skip(BadEvent::Kind kind) const = 0;
  [[nodiscard]] virtual Error missing_history() const = 0;
};

}  // namespace binwake::engine
