#include "source/snapshot/job_reporting.h"

#include "base/binary_text.h"
#include "base/text.h"

namespace binwake::snapshot {
namespace {

constexpr Millis kStatusPeriod{200};
constexpr Millis kLogPeriod{10'000};

double seconds_between(Instant from, Instant to) {
  return std::chrono::duration<double>(to - from).count();
}

// A notification is one record, and a list of 100,000 tables is too large for one.
constexpr size_t kListedTablesMax = 2000;

bool is_incremental(const OpenJob& open) {
  return open.job.kind == SnapshotKind::kIncremental;
}

std::pair<std::string, std::string> collections(const std::vector<TableId>& ids) {
  std::vector<std::string> names;
  for (const TableId& id : ids) {
    if (!id.name.empty() && names.size() < kListedTablesMax) {
      names.push_back(id.to_string());
    }
  }
  return {"data_collections", join(names, ",")};
}

std::pair<std::string, std::string> collections(const OpenJob& open) {
  return collections(is_incremental(open) ? open.pending_tables() : open.job.tables);
}

std::string current(const OpenJob& open) {
  return open.job.tables.at(open.progress.table).to_string();
}

}  // namespace

std::string_view name_of(SnapshotKind kind) {
  if (kind == SnapshotKind::kInitial) {
    return "snapshot";
  }
  return kind == SnapshotKind::kIncremental ? "incremental snapshot" : "blocking snapshot";
}

ProgressReporter::ProgressReporter(const stream::Context& context, uint64_t estimated_rows,
                                   const OpenJob& open)
    : clock_(context.clock),
      log_(context.log),
      metrics_(context.options.metrics),
      estimated_rows_(estimated_rows),
      open_(open),
      started_(clock_.now()),
      reported_(started_),
      earlier_rows_(open.progress.rows) {
  const std::string_view name = name_of(open.job.kind);
  const std::string tables = counted(open.job.tables.size(), "table");
  const std::string estimate =
      estimated_rows == 0 ? "" : ", about " + counted(estimated_rows, "row");
  if (open.progress.rows == 0 && open.progress.table == 0) {
    log_.info("{} of {} begins{}", name, tables, estimate);
  } else {
    log_.info("{} of {} resumes after {}", name, tables, counted(earlier_rows_, "row"));
  }
  metrics_->record_snapshot(figures(started_));
}

void ProgressReporter::enter_table(size_t number, std::string name) {
  table_number_ = number;
  table_ = std::move(name);
  report_if_due();
}

void ProgressReporter::count_rows(uint64_t rows) {
  rows_ += rows;
  report_if_due();
}

SnapshotMetrics ProgressReporter::figures(Instant now) const {
  SnapshotMetrics figures{
      .kind = std::string(name_of(open_.job.kind)),
      .rows = earlier_rows_ + rows_,
      .estimated_rows = estimated_rows_ == 0 ? 0 : earlier_rows_ + estimated_rows_,
      .table = table_,
      .table_number = table_number_,
      .table_count = open_.job.tables.size()};
  // The server's estimate may be too low.
  if (estimated_rows_ > rows_ && rows_ > 0) {
    figures.seconds_left = seconds_between(started_, now) *
                           static_cast<double>(estimated_rows_ - rows_) /
                           static_cast<double>(rows_);
  }
  return figures;
}

void ProgressReporter::report_if_due() {
  const Instant now = clock_.now();
  const SnapshotMetrics present = figures(now);
  metrics_->record_snapshot(present);
  if (now - reported_ < (log_.has_status_line() ? kStatusPeriod : kLogPeriod)) {
    return;
  }
  reported_ = now;
  const double rate = static_cast<double>(rows_) / seconds_between(started_, now);
  const std::string left = present.seconds_left
                               ? fmt::format("about {} left", rough_duration(*present.seconds_left))
                               : "time left unknown";
  const std::string line =
      fmt::format("{}: {} rows, {} rows/s, {}, table {}/{} {}", name_of(open_.job.kind),
                  with_commas(earlier_rows_ + rows_), with_commas(static_cast<uint64_t>(rate)),
                  left, table_number_, open_.job.tables.size(), table_);
  log_.progress(line);
}

void ProgressReporter::finish() {
  log_.info("{} read: {} in {:.1f} s", name_of(open_.job.kind), counted(rows_, "row"),
            seconds_between(started_, clock_.now()));
}

void Notifier::skipped() {
  send({}, "SKIPPED", {});
}

void Notifier::started(const OpenJob& job) {
  send(job.job, "STARTED",
       is_incremental(job) ? Notification::Data{collections(job)} : Notification::Data());
  send(job.job, "DATA_COLLECTIONS_RESOLVED", {collections(job)});
}

void Notifier::table_started(const OpenJob& job) {
  if (is_on() && !is_incremental(job)) {
    send(job.job, "IN_PROGRESS",
         {{"current_collection_in_progress", current(job)}, collections(job)});
  }
}

void Notifier::chunk_done(const OpenJob& job, const std::string& last_key,
                          const TableExtent& extent) {
  const auto chunks_for = [size = context_.options.snapshot.incremental_chunk_rows](uint64_t rows) {
    return std::to_string((rows + size - 1) / size);
  };
  const uint64_t total_rows = std::max(extent.estimated_rows, job.progress.table_rows);
  send(job.job, "IN_PROGRESS",
       {
           collections(job),
           {"current_collection_in_progress", current(job)},
           {"maximum_key", extent.maximum_key},
           {"last_processed_key", last_key},
           {"chunk_index", chunks_for(job.progress.table_rows)},
           {"total_chunks", chunks_for(total_rows)},
           {"total_rows", std::to_string(total_rows)},
       });
}

void Notifier::table_done(const OpenJob& job, std::string status, const TableExtent& extent) {
  if (!is_on()) {
    return;
  }
  Notification::Data data = {
      collections(job),
      {"scanned_collection", current(job)},
      {"total_rows_scanned", std::to_string(job.progress.table_rows)},
      {"status", std::move(status)},
  };
  if (!extent.maximum_key.empty()) {
    data.emplace_back("total_rows",
                      std::to_string(std::max(extent.estimated_rows, job.progress.table_rows)));
  }
  send(job.job, "TABLE_SCAN_COMPLETED", std::move(data));
}

void Notifier::paused_or_resumed(const OpenJob& job) {
  send(job.job, job.progress.is_paused ? "PAUSED" : "RESUMED", {collections(job)});
}

void Notifier::aborted(const OpenJob& job, const std::vector<TableId>& tables) {
  send(job.job, "ABORTED",
       tables.empty() ? Notification::Data() : Notification::Data{collections(tables)});
}

void Notifier::completed(const OpenJob& job) {
  send(job.job, "COMPLETED", {});
}

void Notifier::send(const SnapshotJob& job, std::string type, Notification::Data data) {
  if (!is_on() || job.published_rows != JobRows::kAll) {
    return;
  }
  const bool is_correlated = job.kind == SnapshotKind::kIncremental && !job.signal_id.empty();
  listener_.notify(
      {is_correlated ? job.signal_id : new_uuid(context_.clock.epoch_millis()),
       job.kind == SnapshotKind::kIncremental ? "Incremental Snapshot" : "Initial Snapshot",
       std::move(type), std::move(data)});
}

}  // namespace binwake::snapshot
