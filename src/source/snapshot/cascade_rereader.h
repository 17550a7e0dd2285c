#pragma once

#include <set>

#include "source/snapshot/chunk_queue.h"
#include "source/snapshot/job_output.h"

namespace binwake::snapshot {

// Publishes the rows that cascades have updated. It takes their queued re-reads in rounds through
// the child tables, and reads each batch between watermarks, a step at a time beside the stream.
class CascadeRereader {
 public:
  using Need = stream::SnapshotScheduler::Need;

  explicit CascadeRereader(JobContext job_context)
      : job_context_(std::move(job_context)),
        context_(job_context_.context),
        tracker_(*job_context_.cascades) {}

  Need advance(bool may_wait);
  void on_statement(const ddl::Statement& statement);
  // Whether its connections should be closed. Cascades come in bursts, so they stay open briefly.
  [[nodiscard]] bool is_unused() const {
    return !control_ || context_.clock.now() - last_batch_ >= Millis(2000);
  }
  // How many times it has been through all tables.
  [[nodiscard]] uint64_t rounds() const { return rounds_; }

 private:
  struct Batch {
    TableId id;
    uint64_t table_number = 0;
    std::vector<cascade::Reread> rereads;
    std::shared_ptr<const TableQuery> query;
    KeyBound lower;
    // The stored keys of the re-reads with a row that has changed while it was read.
    std::set<std::string> unsettled;
  };

  // Null if the batch's re-reads have been discarded.
  [[nodiscard]] cascade::ChildTable* batch_table() const;
  bool take_batch();
  void prepare_query(cascade::ChildTable& table);
  void step(bool may_wait);
  void publish(cascade::ChildTable& table, const RowBlock& block, const cascade::Window& window);
  void publish_row(const cascade::Child& child, const cascade::Reread& reread, Row row);
  void drop_batch();
  void fail_batch(const ChunkError& error);

  JobContext job_context_;
  const stream::Context& context_;
  cascade::CascadeTracker& tracker_;
  // Both are opened at the first batch.
  std::optional<ChunkReader> control_;
  std::optional<ChunkQueue> chunks_;
  // The last table's query, without a filter.
  std::shared_ptr<const TableQuery> template_;
  std::optional<Batch> batch_;
  std::optional<FilePosition> awaited_;
  // The round is at this table, past this key.
  size_t table_index_ = 0;
  std::string last_key_;
  uint64_t rounds_ = 0;
  Instant last_batch_;
  // The tables whose last read has failed, with no DDL since.
  std::set<TableId> failed_;
};

}  // namespace binwake::snapshot
