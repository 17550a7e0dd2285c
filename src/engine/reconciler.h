#pragma once

#include "model/change.h"
#include "model/snapshot_job.h"

namespace binwake::engine {

// Compares what a destination holds of a table with a snapshot's rows, one table at a time. The
// snapshot drives it in short steps between the stream's transactions, and the stream's changes to
// the table pass meanwhile.
class Reconciler {
 public:
  enum class Readiness : uint8_t {
    kLoading,
    kReady,
    // Nothing can or needs to be compared. Unless the job publishes all rows, it sends none.
    kUnneeded,
  };

  // Called until it is no longer kLoading, and only then is the table read. Once it is kReady, the
  // destination drops those of the snapshot's rows that `job` does not publish.
  virtual Readiness prepare(const TablePtr& table, const SnapshotJob& job) = 0;
  // Called only if the job asks for it, once every row of the table has been written since
  // `prepare`. Returns whether it is done. An offset follows each call.
  virtual bool delete_stale_keys(const Origin& origin) = 0;
  // Forgets the table, at any point.
  virtual void reset() = 0;

 protected:
  ~Reconciler() = default;
};

}  // namespace binwake::engine
