#pragma once

#include <deque>

#include "base/clock.h"
#include "model/record.h"

namespace binwake::kafka {

// A pool of acknowledged batches, whose memory is reused for as long as the load needs that many.
class BatchPool {
 public:
  // Returns an empty batch.
  RecordBatch take() {
    if (spares_.empty()) {
      return {};
    }
    RecordBatch batch = std::move(spares_.back().batch);
    spares_.pop_back();
    return batch;
  }

  void keep(RecordBatch batch, Instant now) {
    constexpr size_t kBytesMax = size_t{1} << 20;
    if (batch.bytes.size() <= kBytesMax) {
      batch.clear();
      spares_.push_back({std::move(batch), now});
    }
  }

  // Frees idle batches, or the memory queued by an outage or a burst would never be returned.
  void drop_unused(Instant now) {
    constexpr Millis kKeptFor{1000};
    while (!spares_.empty() && now - spares_.front().since > kKeptFor) {
      spares_.pop_front();
    }
  }

 private:
  struct Spare {
    RecordBatch batch;
    Instant since;
  };

  // Oldest first.
  std::deque<Spare> spares_;
};

}  // namespace binwake::kafka
