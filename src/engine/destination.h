#pragma once

#include <map>
#include <memory>
#include <vector>

#include "engine/reconciler.h"
#include "engine/state_store.h"
#include "model/change_batch.h"
#include "model/snapshot_job.h"

namespace binwake::engine {

using Tables = std::map<TableId, TablePtr>;

// A way by which signals reach a connector. Its failures are warnings: the stream goes on.
class SignalChannel {
 public:
  SignalChannel() = default;
  SignalChannel(const SignalChannel&) = delete;
  SignalChannel& operator=(const SignalChannel&) = delete;
  virtual ~SignalChannel() = default;

  // What has come since the last call, without waiting.
  virtual std::vector<SignalText> read() = 0;
  // What has been read need not be given again after a restart.
  virtual void acknowledge() = 0;
};

// What a destination may ask of the pipeline that feeds it.
class DestinationContext {
 public:
  // Returns if the operator lets the event be skipped, and otherwise throws Blocked.
  virtual void skip_or_stop(const BadEvent& bad_event) = 0;
  // Whether the history lets this event be skipped already.
  [[nodiscard]] virtual bool is_skipped(const std::string& place, const Fault& fault) const = 0;
  // Stores the pending notes on columns. They have to precede the output that they describe.
  virtual void store_column_notes() = 0;
  virtual void run_heartbeat_query() = 0;
  // Call before each checkpoint is stored, unless the source keeps no cascade index.
  virtual void before_checkpoint(const Offset& offset) = 0;
  // Asks for a snapshot beside the stream, which is in the history before the next offset. The
  // source gives the job its id and its kind, and drops it if the same work is still queued.
  virtual void request_follow_up(SnapshotJob job) = 0;

 protected:
  ~DestinationContext() = default;
};

constexpr size_t kWorkersMax = 16;

// Turns a batch's rows into a destination's output on a worker, ahead of the ordered write. It gets
// each batch in these three steps, and only `prepare` runs on the worker.
class RowPreparer : public Polymorphic {
 public:
  // The first rows of an entry. Destination::write gets the rest.
  struct Written {
    uint64_t rows = 0;
    uint64_t rows_with_output = 0;
    uint64_t bytes = 0;
    bool is_whole = false;
  };

  // Takes from the destination what the worker needs.
  virtual void plan(const ChangeBatch& batch) = 0;
  // It has no effect outside the preparer, and may leave any row to Destination::write.
  virtual void prepare(const ChangeBatch& batch) noexcept = 0;
  // Writes what is prepared of this entry of the batch, and still valid.
  virtual Written write(size_t entry) = 0;
};

// Takes a pipeline's typed changes in commit order, on the pipeline's thread, and stores the
// checkpoint. Invariant: a stored checkpoint never passes a change that is not durable.
// Its failures are DeliveryErrors. A new destination needs only the pure virtual methods.
class Destination {
 public:
  struct Connections {
    // Null for a pipeline that keeps no state, such as that of `tail`.
    std::shared_ptr<StateStore> state;
    std::vector<std::unique_ptr<SignalChannel>> signals;
  };

  Destination() = default;
  Destination(const Destination&) = delete;
  Destination& operator=(const Destination&) = delete;
  virtual ~Destination() = default;

  // The start, in this order. The source has passed its checks by then.

  virtual Connections open(DestinationContext& context) = 0;
  // For each record of the history.
  virtual void restore(const HistoryRecord& /*record*/) {}
  virtual void restore_note(const ColumnNote& /*note*/) {}
  virtual void start(const std::optional<Checkpoint>& checkpoint) = 0;
  // Throws for a table whose first row would stop the stream.
  virtual void check_tables(const Tables& /*tables*/) {}
  // Snapshots that the destination needs beside the stream.
  virtual std::vector<SnapshotJob> plan_snapshots(const Tables& /*tables*/) { return {}; }

  // Changes.

  virtual void begin_transaction(const Origin& origin) = 0;
  virtual void end_transaction(const Origin& origin) = 0;
  virtual void begin_rows(const TablePtr& table, const Origin& origin) = 0;
  // Returns the size of its output, for the metrics, or 0 if the row gives none.
  virtual size_t write(const RowChange& change) = 0;
  // If false, the pipeline applies the column policy to each row before `write`. If true, the
  // destination has to compile it into its plans.
  [[nodiscard]] virtual bool applies_column_policy() const { return false; }
  // Workers decode the rows themselves, so this needs `applies_column_policy`.
  [[nodiscard]] virtual bool prepares_rows() const { return false; }
  // `number` is at most kWorkersMax, and no two preparers have the same at once.
  virtual std::unique_ptr<RowPreparer> new_preparer(size_t /*number*/) { return nullptr; }
  virtual void truncate(const TablePtr& table, const Origin& origin) = 0;
  virtual void change_rows(const UnloggedChange& /*change*/, const Origin& /*origin*/) {}
  // A barrier between the rows of two definitions. The history takes the changes after this call.
  virtual void change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                             const Position& position) = 0;
  // Called once the history has them.
  virtual void publish_schema(std::span<const SchemaChange> /*changes*/, const Origin& /*origin*/) {
  }
  virtual void notify(const Notification& /*notification*/) {}
  // What the history has to hold about the output so far, and does not yet.
  virtual std::vector<ColumnNote> take_column_notes() { return {}; }

  // Checkpoints.

  // All before `offset` has been written. An urgent one is stored as soon as that is durable.
  virtual void advance(const Offset& offset, bool is_urgent) = 0;
  // The last offset that may become a checkpoint.
  [[nodiscard]] virtual const Offset& latest_offset() const = 0;
  // The source has nothing more for now.
  virtual void idle() = 0;
  // For how long it needs no call of `idle`.
  [[nodiscard]] virtual Millis idle_time_max() const { return Millis(0); }
  // Makes all durable, and stores the checkpoint. False if a pipe's reader has not taken it all.
  virtual bool commit() = 0;
  // After its own failure: stores the checkpoint that what is already durable allows.
  virtual void commit_acknowledged() {}

  // Snapshots. SourceListener explains those that it has too.

  [[nodiscard]] virtual uint64_t records_made() const = 0;
  [[nodiscard]] virtual bool is_transactional() const { return false; }
  virtual void expect_repeated_rows() {}
  virtual void expect_single_pass() {}
  virtual void report_empty_table(const TablePtr& /*table*/) {}
  // The defaults suit a destination that commits the history together with the rows.
  virtual uint64_t mark() { return 0; }
  virtual bool has_arrived(uint64_t /*mark*/) { return true; }
  virtual void end_snapshot(const JobEnd& /*end*/) {}
  // A new full snapshot of these tables starts, and the changes since the last run are lost.
  virtual void on_gap(const Tables& /*tables*/) {}
  // Null if the destination cannot be read back.
  virtual Reconciler* reconciler() { return nullptr; }
};

}  // namespace binwake::engine
