#pragma once

#include <functional>
#include <vector>

#include "engine/reconciler.h"
#include "model/change.h"
#include "model/snapshot_job.h"

namespace binwake::engine {

// What snapshots need of a connector's output, beyond what the stream does.
class SourceListener : public ChangeListener {
 public:
  // Like `advance_offset`, and it is to be stored as soon as its records have arrived.
  virtual void checkpoint_soon(const Offset& offset) = 0;
  // The same, and it has to be stored before the source goes on.
  virtual void checkpoint_now(const Offset& offset) = 0;
  // The rows since the last offset will be handed over again.
  virtual void expect_repeated_rows() {}
  // Whether the rows between two offsets go into one transaction, which has a time limit.
  [[nodiscard]] virtual bool is_transactional() const { return false; }
  // The rows that follow are of a table that is read in one pass, which no offset can cut.
  virtual void expect_single_pass() {}
  // A snapshot of this whole table has found no row.
  virtual void report_empty_table(const TablePtr& /*table*/) {}
  // It grows with each change that gives a record.
  [[nodiscard]] virtual uint64_t records_made() const = 0;
  // A mark for all that has been handed over so far.
  virtual uint64_t mark() = 0;
  virtual bool has_arrived(uint64_t mark) = 0;

  // As Destination has it. All rows so far have been written.
  virtual Reconciler* reconciler() = 0;
  // The jobs that the destination has asked for since the last call.
  virtual std::vector<SnapshotJob> take_follow_ups() = 0;
  // `hook` gets each offset just before it is stored.
  virtual void set_checkpoint_hook(std::function<void(const Offset&)> hook) = 0;

  virtual void notify(const Notification& notification) = 0;
  // They are durable when this returns.
  virtual void store_notes(const std::vector<SnapshotNote>& notes, const Position& position) = 0;

  // These two give what has come since the last call, without waiting.
  virtual std::vector<SnapshotNote> read_requests() = 0;
  virtual std::vector<SignalText> read_signals() = 0;
  // The signals read so far need not be given again.
  virtual void acknowledge_signals() = 0;
};

}  // namespace binwake::engine
