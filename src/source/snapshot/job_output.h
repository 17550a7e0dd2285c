#pragma once

#include <functional>

#include "source/cascade/cascade_tracker.h"
#include "source/snapshot/job_reporting.h"
#include "source/snapshot/result_set_decoder.h"
#include "source/snapshot/table_query.h"
#include "source/stream/binlog_streamer.h"

namespace binwake::snapshot {

enum class Urgency : uint8_t { kUsual, kSoon, kNow };

// The dependencies that the parts of a running job share.
struct JobContext {
  const stream::Context& context;
  engine::SourceListener& listener;
  Notifier& notifier;
  ddl::Catalog& catalog;
  stream::BinlogStreamer& streamer;
  // Hands the listener an offset with every job's progress.
  std::function<void(Urgency)> checkpoint;
  // Polled during a long step. The stop request is handled after the step returns.
  std::function<bool()> is_asked_to_stop;
  // Queues a job that only deletes the table's stale keys, which takes one unbroken pass.
  std::function<void(const TableId&)> request_sweep;
  // Null unless cascades are published.
  cascade::CascadeTracker* cascades;
};

// Publishes a job's rows with their snapshot marks, and then advances the job's progress.
class JobOutput {
 public:
  // `tables_with_rows` is known only under a read view.
  JobOutput(const JobContext& job_context, OpenJob& open, mysql::Connection& connection,
            std::optional<size_t> tables_with_rows);

  // The view is gone, so later rows are as of the stream's position and the present time.
  void leave_view() { tables_with_rows_.reset(); }

  // Publishes rows of the current table.
  void publish(const TableQuery& query, const RowBlock& block, bool ends_table);
  // Counts rows that are read and not published.
  void pass_over(const TableQuery& query, const RowBlock& block);
  // Call when all of a chunk's rows are published. An empty `upper` ends the table, unless its
  // stale keys have to be deleted first.
  void finish_chunk(const TableQuery& query, const KeyBound& upper, bool then_deletes);
  // A chunk that was partly published will be read again.
  void forget_chunk() { chunk_rows_ = 0; }
  // Whether rows have been published that the key in the progress does not cover yet.
  [[nodiscard]] bool is_inside_chunk() const { return chunk_rows_ > 0 && has_key_; }
  void skip_table(const std::string& status);
  // Whether the current table's last row gets the mark of the whole snapshot's last.
  bool is_last_table();
  void finish() { progress_.finish(); }

 private:
  void enter_table(const TableQuery& query);
  void notify_of_chunk(const TableQuery& query, const KeyBound& upper);

  const JobContext& job_context_;
  OpenJob& open_;
  mysql::Connection& connection_;
  std::optional<size_t> tables_with_rows_;
  ProgressReporter progress_;
  std::optional<size_t> entered_table_;
  TableExtent extent_;
  uint64_t chunk_rows_ = 0;
  bool has_key_ = false;
  uint64_t rows_since_checkpoint_ = 0;
};

}  // namespace binwake::snapshot
