#include "pipeline/checkpointer.h"

#include "format/stored_state.h"

namespace binwake::pipeline {

void Checkpointer::propose(const Offset& offset, uint64_t batches) {
  if (!proposals_.empty() && proposals_.back().batches == batches) {
    proposals_.back().offset = offset;
  } else {
    proposals_.push_back({offset, batches});
  }
  drop_superseded();
}

void Checkpointer::drop_superseded() {
  while (proposals_.size() > 1 && proposals_[1].batches <= sink_.acknowledged()) {
    proposals_.pop_front();
  }
}

void Checkpointer::store_if_due() {
  if (clock_.now() >= last_stored_ + interval_) {
    store();
  }
}

void Checkpointer::store() {
  drop_superseded();
  if (proposals_.empty() || proposals_.front().batches > sink_.acknowledged()) {
    return;
  }
  sink_.sync();
  store_.store_offset(key_, format::write_offset(proposals_.front().offset));
  proposals_.pop_front();
  last_stored_ = clock_.now();
}

}  // namespace binwake::pipeline
