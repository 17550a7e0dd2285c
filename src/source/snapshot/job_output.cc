#include "source/snapshot/job_output.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"
#include "model/sql_string.h"
#include "net/mysql/connection.h"
#include "source/stream/definition_finder.h"
#include "source/stream/definitions.h"

namespace binwake::snapshot {
namespace {

SnapshotMark mark_of(bool is_first_row, bool is_last_row, bool is_first_table, bool is_last_table) {
  if (is_last_row && is_last_table) {
    return SnapshotMark::kLast;
  }
  if (is_first_row && is_first_table) {
    return SnapshotMark::kFirst;
  }
  if (is_last_row) {
    return SnapshotMark::kLastInTable;
  }
  return is_first_row ? SnapshotMark::kFirstInTable : SnapshotMark::kMiddle;
}

// The layout of one block of a table's rows, with their marks.
class BlockLayout : public RowLayout {
 public:
  struct Marks {
    SnapshotMark first;
    SnapshotMark middle;
    SnapshotMark last;
  };

  BlockLayout(const TableQuery& query, const RowBlock& block, const Selection& selection,
              Marks marks)
      : RowLayout(query.table),
        columns_(query.columns),
        types_(block.types),
        rows_(block.rows),
        marks_(marks) {
    std::ranges::copy_if(columns_, std::back_inserter(binary_labels_), [&](size_t index) {
      const Column& column = table()->columns[index];
      return column.charset == "binary" && !column.labels.empty() &&
             !selection.is_excluded(*table(), index);
    });
  }

  void decode(const EncodedRows& rows, RowScratch& /*scratch*/,
              const Visitor& visit) const override {
    ResultSetDecoder decoder(*table(), columns_, types_);
    Cursor cells(rows.bytes);
    for (uint64_t i = 0; i < rows_; ++i) {
      const Row row = decoder.read(cells);
      for (const size_t index : binary_labels_) {
        if (row[index].state == Value::State::kPresent &&
            valid_utf8(row[index].bytes) != row[index].bytes) {
          stream::refuse_binary_label(*table(), table()->columns[index]);
        }
      }
      const SnapshotMark inner = i + 1 == rows_ ? marks_.last : marks_.middle;
      visit({.after = row, .mark = i == 0 ? marks_.first : inner});
    }
  }

 private:
  std::vector<size_t> columns_;
  mysql::WireTypes types_;
  uint64_t rows_;
  Marks marks_;
  std::vector<size_t> binary_labels_;
};

uint64_t estimate_rows_left(const stream::Context& context, mysql::Connection& connection,
                            const OpenJob& open) {
  const std::vector<TableId> pending = open.pending_tables();
  const std::set<TableId> ids(pending.begin(), pending.end());
  uint64_t rows = 0;
  for (const stream::ListedTable& table : stream::list_tables(context, connection, true)) {
    rows += ids.contains(table.id) ? table.estimated_rows : 0;
  }
  return rows - std::min(rows, open.progress.table_rows);
}

TableExtent read_extent(mysql::Connection& connection, const TableQuery& query) {
  TableExtent extent{"<null>"};
  const TableId& id = query.table->id;
  try {
    for (const auto& row : connection.query(query.last_key_sql())) {
      extent.maximum_key = ChunkKey::show(query.key->bound_of(row));
    }
    for (const auto& row : connection.query(
             fmt::format("SELECT table_rows FROM information_schema.tables WHERE table_schema = "
                         "{} AND table_name = {}",
                         quote_string(id.database), quote_string(id.name)))) {
      extent.estimated_rows = parse_number<uint64_t>(row.at(0)).value_or(0);
    }
  } catch (const mysql::Refusal&) {
    return extent;  // DDL that the stream has yet to read
  }
  return extent;
}

}  // namespace

JobOutput::JobOutput(const JobContext& job_context, OpenJob& open, mysql::Connection& connection,
                     std::optional<size_t> tables_with_rows)
    : job_context_(job_context),
      open_(open),
      connection_(connection),
      tables_with_rows_(tables_with_rows),
      // Estimates can be slow to come, and would hold up a stream.
      progress_(
          job_context.context,
          open.job.kind == SnapshotKind::kInitial
              ? estimate_rows_left(job_context.context, connection, open)
              : open.job.estimated_rows - std::min(open.job.estimated_rows, open.progress.rows),
          open) {}

void JobOutput::enter_table(const TableQuery& query) {
  if (std::exchange(entered_table_, open_.progress.table) != open_.progress.table) {
    extent_ = {};
    job_context_.notifier.table_started(open_);
    progress_.enter_table(open_.progress.table + 1, query.table->id.to_string());
  }
}

void JobOutput::publish(const TableQuery& query, const RowBlock& block, bool ends_table) {
  enter_table(query);
  if (block.rows == 0) {
    return;
  }
  if (!std::exchange(open_.progress.has_begun, true)) {
    // From here on the stream must not withhold this table's changes, even after a crash.
    const bool has_key =
        !job_context_.context.options.selection.key_columns_of(*query.table).empty();
    job_context_.checkpoint(has_key ? Urgency::kUsual : Urgency::kNow);
  }
  if (!query.key) {
    job_context_.listener.expect_single_pass();
  }
  const Position& position = job_context_.streamer.position();
  const int64_t micros = tables_with_rows_ ? position.epoch_seconds * kMicrosPerSecond
                                           : job_context_.context.clock.epoch_millis() * 1000;
  const bool is_incremental = open_.job.kind == SnapshotKind::kIncremental;
  const bool is_last = ends_table && is_last_table();
  const bool starts_table = open_.progress.table_rows + chunk_rows_ == 0;
  const auto mark = [&](bool is_first_row, bool is_last_row) {
    return is_incremental ? SnapshotMark::kIncremental
                          : mark_of(starts_table && is_first_row, ends_table && is_last_row,
                                    open_.progress.table == 0, is_last);
  };
  const EncodedRows rows{
      std::make_shared<BlockLayout>(
          query, block, job_context_.context.options.selection,
          BlockLayout::Marks{mark(true, block.rows == 1), mark(false, false), mark(false, true)}),
      block.cells.view()};
  const Origin origin{
      .epoch_micros = micros, .file = position.in_log.file, .offset = position.in_log.offset};
  if (open_.job.kind == SnapshotKind::kInitial) {
    job_context_.listener.rows(rows, origin);
  } else {
    // Such a job goes on without a table that it cannot decode, so it has to know at once.
    RowScratch scratch;
    decode_into(job_context_.listener, rows, origin, scratch);
  }
  chunk_rows_ += block.rows;
  has_key_ = query.key.has_value();
  progress_.count_rows(block.rows);
}

void JobOutput::pass_over(const TableQuery& query, const RowBlock& block) {
  enter_table(query);
  chunk_rows_ += block.rows;
  progress_.count_rows(block.rows);
}

void JobOutput::finish_chunk(const TableQuery& query, const KeyBound& upper, bool then_deletes) {
  SnapshotProgress& progress = open_.progress;
  const uint64_t rows = std::exchange(chunk_rows_, 0);
  progress.table_rows += rows;
  progress.rows += rows;
  rows_since_checkpoint_ += rows;
  const bool is_incremental = open_.job.kind == SnapshotKind::kIncremental;
  if (is_incremental && query.key && progress.table_rows > 0 && job_context_.notifier.is_on()) {
    notify_of_chunk(query, upper);
  }
  if (upper.empty()) {
    job_context_.notifier.table_done(
        open_, is_incremental && progress.table_rows == 0 ? "EMPTY" : "SUCCEEDED", extent_);
    progress.is_deleting = then_deletes;
    if (!then_deletes) {
      open_.next_table();
    }
  } else {
    progress.after = upper;
    progress.is_key_hidden = query.has_hidden_key;
    progress.key = query.key->signature();
  }
  // Many small tables together count as one chunk.
  const bool is_due =
      !upper.empty() || rows_since_checkpoint_ >= job_context_.context.options.snapshot.chunk_rows;
  rows_since_checkpoint_ = is_due ? 0 : rows_since_checkpoint_;
  job_context_.checkpoint(is_due ? Urgency::kSoon : Urgency::kUsual);
}

void JobOutput::notify_of_chunk(const TableQuery& query, const KeyBound& upper) {
  if (extent_.maximum_key.empty()) {
    extent_ = read_extent(connection_, query);
  }
  if (query.has_hidden_key) {
    extent_.maximum_key = "<hidden>";
  }
  const bool is_maximum = upper.empty() || query.has_hidden_key;
  job_context_.notifier.chunk_done(open_, is_maximum ? extent_.maximum_key : ChunkKey::show(upper),
                                   extent_);
}

void JobOutput::skip_table(const std::string& status) {
  if (!status.empty()) {
    job_context_.notifier.table_done(open_, status);
  }
  chunk_rows_ = 0;
  open_.next_table();
}

bool JobOutput::is_last_table() {
  if (open_.job.kind == SnapshotKind::kIncremental) {
    return false;
  }
  const size_t next = open_.progress.table + 1;
  if (tables_with_rows_) {
    return next >= *tables_with_rows_;
  }
  return std::ranges::none_of(std::span(open_.job.tables).subspan(next), [&](const TableId& id) {
    return !id.name.empty() && job_context_.context.options.selection.has_table(id) &&
           has_rows(job_context_.context, connection_, open_.job, id);
  });
}

}  // namespace binwake::snapshot
