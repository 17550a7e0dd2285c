#pragma once

#include "base/noncopyable.h"
#include "source/ddl/statement.h"
#include "source/stream/cascade_follower.h"
#include "source/stream/transaction.h"

namespace binwake::stream {

// Interface for snapshot work, which runs in steps between transactions, on the stream's thread.
class SnapshotScheduler : public Polymorphic {
 public:
  enum class Need : uint8_t {
    kNothing,
    kLog,   // the stream has to advance first
    kTime,  // call `advance` again soon
    kHold,  // the stream has to pause, with its connection closed
  };

  // Runs one step. With `may_wait` the stream is idle, so the step may block briefly.
  virtual Need advance(bool may_wait) = 0;
  // Called for each transaction that is read, before it is published.
  virtual void on_transaction(const Transaction& transaction) = 0;
  // Called after the statement is published and applied to the catalog.
  virtual void on_statement(const ddl::Statement& statement) = 0;
  // The stream has reached its limit. Work that is due by now still has to be finished.
  virtual void on_limit() = 0;
  // Null unless cascades are published.
  virtual CascadeFollower* cascades() = 0;
};

}  // namespace binwake::stream
