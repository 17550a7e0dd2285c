#pragma once

#include <vector>

#include "commands/apply/apply_worker.h"

namespace binwake::apply {

// K-way merge of the partitions of one topic, or of topics linked by foreign keys. It applies
// records in the order in which the connector made them, which unique values, truncates and
// cascades require. If a record arrives late, the records after it are applied again.
class PartitionMerger {
 public:
  // `barrier` is the next DDL, which the target has not had yet. It may be null.
  PartitionMerger(ApplyWorker& worker, RecordSkips& skips, std::vector<PartitionCursor*> partitions,
                  const Barrier* barrier);

  // Runs until each partition is at its goal, or at a row that follows the barrier.
  void run(const std::stop_token& stop);

 private:
  PartitionCursor* next_partition();
  // These return false if other records must be applied before the partition's head.
  bool apply_event(PartitionCursor& partition, const Event& event);
  bool truncate(PartitionCursor& partition, const Event& event);
  bool write(PartitionCursor& partition, const Event& event);
  bool write_key_change(PartitionCursor& partition, const Event& event,
                        ApplyWorker::TablePlan& plan, replica::WriteMode mode);

  void write_derived_delete(ApplyWorker::TablePlan& plan, const Event& event);
  [[nodiscard]] const TablePtr& definition_of(const Event& event) const;
  [[nodiscard]] bool shows_progress(const Event& event) const;
  [[nodiscard]] bool is_outdated(PartitionCursor& partition, const Event& event) const;
  void check_outdated(const PartitionCursor& partition, const Event& event) const;
  [[nodiscard]] bool is_follow_up(const Event& event) const;
  void check_new_snapshot(const Event& event) const;
  void check_replay(const ApplyWorker::TablePlan& plan) const;
  void begin_keyless_pass(const TablePtr& table, const Event& event) const;
  bool is_repeated_snapshot(PartitionCursor& partition, const Event& event) const;
  [[nodiscard]] bool is_keyless_repeat(const Event& event) const;
  bool rewind_for_late_event(PartitionCursor& partition, const Event& event);
  [[nodiscard]] const ChangePosition& in_this_log(const ChangePosition& position) const;

  const ApplyWorker::Context& context_;
  ApplyWorker& worker_;
  RecordSkips& skips_;
  std::vector<PartitionCursor*> partitions_;
  const Barrier* barrier_;
  Stamp latest_;
  ChangePosition furthest_;
  // The stamp of the earliest head that waits behind the barrier.
  std::optional<Stamp> held_back_;
  // A changed key is a delete and an insert. old_key_ is the pending delete, and unpaired_ the
  // insert whose delete has already been searched for.
  Event old_key_;
  bool has_old_key_ = false;
  Stamp unpaired_;
};

}  // namespace binwake::apply
