#pragma once

#include "source/snapshot/chunk_queue.h"
#include "source/snapshot/job_output.h"

namespace binwake::snapshot {

// What a job does with its current table beside publishing rows: it has the destination compare
// them and delete stale keys, and it fills the cascade index.
class TablePass {
 public:
  enum class Start : uint8_t { kWait, kRead, kSkip };

  TablePass(const JobContext& job_context, OpenJob& open)
      : job_context_(job_context), open_(open) {}
  TablePass(const TablePass&) = delete;
  TablePass& operator=(const TablePass&) = delete;
  ~TablePass() { reset(); }

  // Null unless cascades into the table are followed.
  [[nodiscard]] cascade::ChildTable* child_of(const TableId& id) const;
  // Whether the job is to make that table's part of the index anew.
  [[nodiscard]] bool will_fill(const TableId& id) const;
  // Whether only one pass, in a view that the stream has reached, can fill it.
  [[nodiscard]] bool needs_single_pass(const TableId& id) const;

  // Call before each read of the current table, until it is no longer kWait.
  Start start(const TablePtr& table);
  void reset();
  [[nodiscard]] bool publishes() const { return publishes_; }
  [[nodiscard]] bool will_delete() const { return will_delete_; }

  // Call when the stream is at the point from which on the reads hold.
  void begin_filling(const TableQuery& query);
  // Whether a cascade may have changed one of the chunk's rows since it was read.
  [[nodiscard]] bool is_outdated(const TableQuery& query, const RowBlock& block,
                                 const cascade::Window& window) const;
  // `window` is null for rows that are exactly those at the stream's position.
  void index(const TableQuery& query, const RowBlock& block, const cascade::Window* window);
  // Call when the table's last row has been read.
  void finish_filling(const TableId& id);
  // Returns whether it is done.
  bool delete_stale_keys();

 private:
  [[nodiscard]] cascade::ChildTable* filled_table(const TableId& id) const;

  const JobContext& job_context_;
  OpenJob& open_;
  // The index in the job of the table that the rest is about.
  std::optional<size_t> table_;
  engine::Reconciler* reconciler_ = nullptr;
  bool is_ready_ = false;
  bool publishes_ = true;
  bool will_delete_ = false;
};

}  // namespace binwake::snapshot
