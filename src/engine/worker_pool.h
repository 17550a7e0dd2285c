#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "engine/destination.h"
#include "model/change_batch.h"

namespace binwake::engine {

// Collects a source's output in batches, has workers decode and prepare their rows, and hands the
// batches back in their order. Only the source's thread may call it. Threads start with the first
// full batch, so a source that keeps up with its server needs none. The workers' speed never
// decides which calls the destination gets, nor their order.
//
// Invariant: after a write has thrown, the batches behind it are gone, and every call throws again.
// So no later offset can pass them, whoever catches the error.
class WorkerPool {
 public:
  // `preparer` is null for a batch that no worker has seen.
  using Write = std::function<void(const ChangeBatch& batch, RowPreparer* preparer)>;

  WorkerPool(size_t workers, Destination& destination, const Clock& clock, Write write);

  // Each of these returns false if all that came before is written, and the caller has to write
  // this too.
  bool defer(ChangeBatch::Kind kind, const Origin& origin);
  bool defer(const EncodedRows& rows, Origin origin);
  bool defer(const Offset& offset, bool is_urgent);
  // Writes all that is deferred. Does nothing during a write.
  void drain();
  // The same, and after a long pause it frees the threads and their memory.
  void idle();

 private:
  // A batch, and the thread that prepares it.
  class Slot {
   public:
    void start();
    void wait();

    ChangeBatch batch;
    std::unique_ptr<RowPreparer> preparer;

   private:
    void work(const std::stop_token& stop);

    std::mutex mutex_;
    std::condition_variable_any changed_;
    bool is_busy_ = false;  // guarded by mutex_
    std::jthread thread_;
  };

  [[nodiscard]] bool has_backlog();
  // The slot whose batch is being filled.
  Slot& open_slot();
  void submit_if_full();
  void write_oldest();
  void write(Slot& slot, RowPreparer* preparer);

  size_t workers_;
  Destination& destination_;
  const Clock& clock_;
  Write write_;
  // A ring with one slot more than workers. `submitted_` slots from `oldest_` on are with their
  // workers, and the next one is open.
  std::deque<Slot> slots_;
  size_t oldest_ = 0;
  size_t submitted_ = 0;
  Instant opened_;
  Instant last_submit_;
  bool is_writing_ = false;
  std::exception_ptr failure_;
};

}  // namespace binwake::engine
