#include "engine/worker_pool.h"

#include <pthread.h>

namespace binwake::engine {
namespace {

constexpr size_t kBatchBytes = size_t{128} << 10;
constexpr size_t kBatchEntries = 2048;
// Larger rows are written in place, so that no second copy of them takes memory.
constexpr size_t kDeferredBytesMax = size_t{1} << 20;
// Rows wait no longer than this behind a source that is busy with other tables.
constexpr Millis kDelayMax{100};
constexpr Millis kIdleTimeBeforeRelease{5000};

}  // namespace

void WorkerPool::Slot::start() {
  if (!thread_.joinable()) {
    thread_ = std::jthread(std::bind_front(&Slot::work, this));
  }
  const std::scoped_lock lock(mutex_);
  is_busy_ = true;
  changed_.notify_all();
}

void WorkerPool::Slot::work(const std::stop_token& stop) {
  pthread_setname_np(pthread_self(), "worker");
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [this] { return is_busy_; })) {
    lock.unlock();
    preparer->prepare(batch);
    lock.lock();
    is_busy_ = false;
    changed_.notify_all();
  }
}

void WorkerPool::Slot::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [this] { return !is_busy_; });
}

WorkerPool::WorkerPool(size_t workers, Destination& destination, const Clock& clock, Write write)
    : workers_(workers), destination_(destination), clock_(clock), write_(std::move(write)) {}

bool WorkerPool::has_backlog() {
  if (failure_) [[unlikely]] {
    std::rethrow_exception(failure_);
  }
  return !is_writing_ && !slots_.empty() &&
         (submitted_ > 0 || !open_slot().batch.entries().empty());
}

WorkerPool::Slot& WorkerPool::open_slot() {
  while (slots_.size() <= workers_) {
    slots_.emplace_back();
  }
  return slots_[(oldest_ + submitted_) % slots_.size()];
}

bool WorkerPool::defer(ChangeBatch::Kind kind, const Origin& origin) {
  if (!has_backlog()) {
    return false;
  }
  open_slot().batch.add(kind, origin);
  return true;
}

bool WorkerPool::defer(const EncodedRows& rows, Origin origin) {
  if (rows.bytes.size() + origin.query.value_or("").size() > kDeferredBytesMax) {
    drain();
    return false;
  }
  if (!has_backlog()) {
    opened_ = clock_.now();
  }
  origin.read_epoch_nanos = clock_.epoch_nanos();
  open_slot().batch.add(ChangeBatch::Kind::kRows, origin, rows);
  submit_if_full();
  return true;
}

bool WorkerPool::defer(const Offset& offset, bool is_urgent) {
  if (!has_backlog()) {
    return false;
  }
  if (clock_.now() >= opened_ + kDelayMax) {
    drain();
    return false;
  }
  open_slot().batch.add(offset, is_urgent);
  submit_if_full();
  return true;
}

void WorkerPool::submit_if_full() {
  Slot& slot = open_slot();
  if (slot.batch.byte_count() < kBatchBytes && slot.batch.entries().size() < kBatchEntries) {
    return;
  }
  if (!slot.batch.has_rows()) {
    drain();
    return;
  }
  if (!slot.preparer) {
    slot.preparer = destination_.new_preparer((oldest_ + submitted_) % slots_.size());
  }
  slot.preparer->plan(slot.batch);
  slot.start();
  if (++submitted_ > workers_) {
    write_oldest();
  }
  opened_ = last_submit_ = clock_.now();
}

void WorkerPool::write_oldest() {
  Slot& slot = slots_[oldest_];
  slot.wait();
  write(slot, slot.preparer.get());
  oldest_ = (oldest_ + 1) % slots_.size();
  --submitted_;
}

void WorkerPool::write(Slot& slot, RowPreparer* preparer) {
  is_writing_ = true;
  try {
    write_(slot.batch, preparer);
  } catch (const TransientError& error) {
    // The source would reconnect, and go on from its own position, which is ahead.
    failure_ = std::make_exception_ptr(Outage(error.fault(), error.message()));
  } catch (...) {
    failure_ = std::current_exception();
  }
  is_writing_ = false;
  if (failure_) {
    std::rethrow_exception(failure_);
  }
  slot.batch.clear();
}

void WorkerPool::drain() {
  if (!has_backlog()) {
    return;
  }
  while (submitted_ > 0) {
    write_oldest();
  }
  write(open_slot(), nullptr);
}

void WorkerPool::idle() {
  drain();
  if (last_submit_ != Instant() && clock_.now() >= last_submit_ + kIdleTimeBeforeRelease) {
    slots_.clear();
    oldest_ = 0;
    last_submit_ = {};
  }
}

}  // namespace binwake::engine
