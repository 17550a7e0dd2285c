#pragma once

#include <set>

#include "source/snapshot/chunk.h"
#include "source/snapshot/chunk_queue.h"
#include "source/snapshot/job_output.h"
#include "source/snapshot/read_consistency.h"
#include "source/snapshot/single_pass_reader.h"
#include "source/snapshot/snapshot_start.h"
#include "source/snapshot/table_pass.h"

namespace binwake::snapshot {

// Runs one job over one set of connections, a step at a time between the stream's transactions. All
// state that has to survive a reconnect is in the job's progress.
class JobRunner {
 public:
  using Need = stream::SnapshotScheduler::Need;

  JobRunner(JobContext job_context, OpenJob& open, ReadViews views);

  [[nodiscard]] const OpenJob& job() const { return open_; }
  Need advance(bool may_wait);
  void finish() { output_.finish(); }

  [[nodiscard]] bool is_inside_chunk() const { return output_.is_inside_chunk(); }
  // Call before the runner is destroyed.
  void abort_chunk();

  // Whether the stream must drop this table's changes. Rows without a key are published as of their
  // read, so their earlier changes must not be.
  [[nodiscard]] bool withholds(const Table& table) const;
  bool is_cascade_child(const TableId& id);
  // Returns whether these rows have to be passed to `on_published`.
  bool on_rows(const Table& table, const Origin& origin);
  void on_published(const Table& table, const RowChange& change) {
    chunk_queue_->record(table, change);
  }
  void on_transaction(const stream::Transaction& transaction);
  void on_statement(const ddl::Statement& statement);
  // Call when the job's tables or progress have been changed from outside.
  void on_job_changed();

 private:
  [[nodiscard]] const TableId& current() const { return open_.job.tables.at(open_.progress.table); }
  [[nodiscard]] bool is_held() const { return consistency_ != Consistency::kWatermarks; }
  void set_consistency(Consistency consistency);
  void hold_stream();
  [[nodiscard]] bool locks_rows() const;
  void await_locked_chunk();

  void step(bool may_wait);
  void start_table();
  void start_reading(const TablePtr& table);
  std::shared_ptr<const TableQuery> prepare_query(const TablePtr& table);
  void skip_table(const std::string& status);
  void request_more_chunks();
  void request_chunk(std::shared_ptr<const TableQuery> query, size_t table, KeyBound lower);
  // These two return whether there was anything to do.
  bool publish_with_stream_paused(ChunkQueue::PendingChunk& pending, const Chunk::State& state);
  bool publish_between_watermarks(ChunkQueue::PendingChunk& pending, const Chunk::State& state);
  void publish_chunk(ChunkQueue::PendingChunk& pending, const KeyBound& upper);
  void publish(const TableQuery& query, const RowBlock& block, bool ends_table);
  void advance_single_pass();
  void delete_stale_keys();
  void finish_chunk(const TableQuery& query, const KeyBound& upper, bool is_empty);

  void fail_chunk(ChunkError chunk_error);
  void handle_table_error(const ChunkError& chunk_error);
  void drop_work();

  JobContext job_context_;
  const stream::Context& context_;
  OpenJob& open_;
  ChunkReader control_;
  JobOutput output_;
  TablePass pass_;
  Consistency consistency_ = Consistency::kWatermarks;
  std::unique_ptr<GlobalLock> lock_;
  std::optional<DdlLookahead> ddl_lookahead_;
  std::optional<ChunkQueue> chunk_queue_;
  std::optional<SinglePassReader> single_pass_;
  // The job waits until the stream reaches this position.
  std::optional<FilePosition> awaited_;
  // The error is final, unless the stream shows DDL before `awaited_`.
  std::optional<ChunkError> chunk_error_;
  // Each table's last index in the job.
  std::map<TableId, size_t> table_indexes_;
  // What `is_cascade_child` has read since the last statement.
  std::map<TableId, bool> cascade_children_;
  // The index of a table that cannot be prefetched, so no chunk is requested past it.
  size_t prefetch_barrier_ = 0;
  std::optional<size_t> held_table_;
  int rereads_for_last_mark_ = 0;
  // How many reads in a row a cascade may have outdated.
  int rereads_for_cascades_ = 0;
};

}  // namespace binwake::snapshot
