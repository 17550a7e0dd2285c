#include "destination/checkpointer.h"

#include "state/offset_lease.h"

namespace binwake::destination {

void Checkpointer::propose(const Offset& offset, uint64_t batches, bool is_urgent) {
  if (!proposals_.empty() && proposals_.back().batches == batches) {
    proposals_.back().offset = offset;
    proposals_.back().is_urgent |= is_urgent;
  } else {
    proposals_.push_back({offset, batches, is_urgent});
  }
  drop_superseded();
}

void Checkpointer::drop_superseded() {
  while (proposals_.size() > 1 && proposals_[1].batches <= sink_.acknowledged()) {
    proposals_[1].is_urgent |= proposals_[0].is_urgent;
    proposals_.pop_front();
  }
}

void Checkpointer::store_if_due() {
  drop_superseded();
  const bool is_urgent = !proposals_.empty() && proposals_.front().is_urgent;
  if (is_urgent || clock_.now() >= last_stored_ + interval_) {
    store();
  }
}

void Checkpointer::store() {
  drop_superseded();
  if (proposals_.empty() || proposals_.front().batches > sink_.acknowledged()) {
    return;
  }
  sink_.sync();
  store_.store_checkpoint(proposals_.front().offset);
  proposals_.pop_front();
  last_stored_ = clock_.now();
}

void Committer::advance_offset(const Offset& offset, uint64_t records) {
  offset_ = offset;
  has_moved_ = true;
  is_in_single_pass_ = false;
  records_before_offset_ = records;
}

void Committer::exclude_side_records(uint64_t before, uint64_t after) {
  if (records_before_offset_ == before) {
    records_before_offset_ = after;
  }
}

bool Committer::is_due(uint64_t records, Phase phase) const {
  const auto age = clock_.now() - last_commit_;
  const bool is_late = age >= timeout_ / 2;
  if (!can_commit(records)) {
    // A single-pass table has no offsets inside it, and restarts after a crash anyway.
    return is_late && phase != Phase::kInside && offset_ && is_in_single_pass_;
  }
  if (phase == Phase::kInside) {
    return is_late;
  }
  const bool has_records = records != records_committed_;
  if (!has_records && !has_moved_) {
    // Each commit renews the lease.
    return keeps_lease_ && age >= state::kLeaseTime / 3;
  }
  return age >= interval_ || (has_records && (phase == Phase::kPause || is_late));
}

void Committer::commit(uint64_t records) {
  store_.store_checkpoint(*offset_);
  has_moved_ = false;
  records_committed_ = records;
  last_commit_ = clock_.now();
}

}  // namespace binwake::destination
