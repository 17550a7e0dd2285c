#pragma once

#include <deque>
#include <string>
#include <thread>
#include <unordered_set>

#include "model/change.h"
#include "source/cascade/child_tables.h"
#include "source/snapshot/chunk_reader.h"
#include "source/snapshot/result_set_decoder.h"
#include "source/snapshot/table_query.h"

namespace binwake::snapshot {

using Readers = std::vector<std::unique_ptr<ChunkReader>>;

// The limit on a job's reads. 0 for none.
uint64_t rows_per_second_of(const stream::Context& context, bool is_follow_up);

// A thread pool that reads chunks in the order of their submission.
class ReaderPool {
 public:
  // With no `readers`, threads and their connections are added as they are needed.
  ReaderPool(const stream::Context& context, Readers readers, uint64_t rows_per_second);
  ReaderPool(const ReaderPool&) = delete;
  ReaderPool& operator=(const ReaderPool&) = delete;
  ~ReaderPool();

  void submit(std::shared_ptr<Chunk> chunk);
  Throttle& throttle() { return throttle_; }

 private:
  struct Worker {
    std::unique_ptr<ChunkReader> reader;
    // The chunk being read. Guarded by the pool's mutex.
    std::shared_ptr<Chunk> chunk;
    std::jthread thread;
  };

  void add_worker(std::unique_ptr<ChunkReader> reader);
  void work(Worker& worker, const std::stop_token& stop);

  const stream::Context& context_;
  const bool can_grow_;
  Throttle throttle_;
  std::mutex mutex_;
  std::condition_variable_any submitted_;
  std::deque<std::shared_ptr<Chunk>> queue_;  // guarded by mutex_
  std::deque<Worker> workers_;
};

// The same for a row from the log as for one from a SELECT.
std::string identity_of(const Table& table, const std::vector<size_t>& columns, Row row);

// The keys that the stream has changed since a chunk was requested. Their events are at least as
// new as the chunk's read, so the chunk leaves those rows out.
class SnapshotWindow {
 public:
  explicit SnapshotWindow(const TableQuery& query) : query_(query) {}

  void record(const RowChange& change);
  // Too many keys have changed to record, so the chunk has to be read again.
  [[nodiscard]] bool has_overflowed() const;
  [[nodiscard]] bool empty() const { return changed_.empty(); }
  // Absent if no key has changed.
  [[nodiscard]] std::optional<RowBlock> without_changed(const RowBlock& block) const;

 private:
  const TableQuery& query_;
  std::unordered_set<std::string> changed_;
  size_t bytes_ = 0;
};

// The chunks that are requested and not yet published, oldest first. They are published in that
// order, so one key records a job's progress.
class ChunkQueue {
 public:
  struct PendingChunk {
    std::shared_ptr<Chunk> chunk;
    // The index of the chunk's table in the job.
    size_t table = 0;
    SnapshotWindow window;
    // Null unless cascades into the table are followed row by row.
    std::shared_ptr<cascade::Window> cascades;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    // Otherwise: since the request, the stream has passed a change that may cascade into the table.
    bool may_be_cascaded = false;

    [[nodiscard]] const TableQuery& query() const { return *chunk->request.query; }
  };

  ChunkQueue(const stream::Context& context, uint64_t chunk_rows, Readers readers,
             uint64_t rows_per_second);
  ChunkQueue(const ChunkQueue&) = delete;
  ChunkQueue& operator=(const ChunkQueue&) = delete;
  ~ChunkQueue() { drop(); }

  [[nodiscard]] bool empty() const { return chunks_.empty(); }
  [[nodiscard]] bool has_room() const { return chunks_.size() < depth_; }
  PendingChunk& front() { return chunks_.front(); }
  PendingChunk& back() { return chunks_.back(); }
  [[nodiscard]] bool has_any_of(const std::vector<TableId>& invalidated) const;

  // Sets the request's size, and submits it.
  void add(Chunk::Request request, size_t table, std::shared_ptr<cascade::Window> cascades);
  // Removes the oldest chunk. Its row width sizes the next chunks.
  void pop();
  void drop();
  // Call when the oldest chunk did not fit in memory.
  void drop_and_shrink();
  // Call when too much has changed while it was read.
  void drop_and_halve();

  [[nodiscard]] bool watches(const Table& table) const;
  void record(const Table& table, const RowChange& change);
  // For a transaction or a statement of the stream.
  template <typename Logged>
  void record_cascades(const Logged& logged) {
    for (PendingChunk& each : chunks_) {
      each.may_be_cascaded |= !each.cascades && each.query().cascades.may_follow(logged);
    }
  }

 private:
  ReaderPool pool_;
  size_t depth_;
  uint64_t rows_max_;
  size_t chunk_bytes_;
  // How many rows a chunk of this table should have.
  const Table* sized_table_ = nullptr;
  uint64_t rows_ = 0;
  std::deque<PendingChunk> chunks_;
};

}  // namespace binwake::snapshot
