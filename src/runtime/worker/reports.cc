#include "runtime/worker/reports.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "base/ranges.h"

namespace binwake::worker {
namespace {

Json describe_snapshot(const std::optional<SnapshotMetrics>& snapshot) {
  if (!snapshot) {
    return nullptr;
  }
  return {
      {"kind", snapshot->kind},
      {"rows", snapshot->rows},
      {"estimated_rows", snapshot->estimated_rows == 0 ? Json() : Json(snapshot->estimated_rows)},
      {"seconds_left", or_null(snapshot->seconds_left)},
      {"table", snapshot->table},
      {"table_number", snapshot->table_number},
      {"table_count", snapshot->table_count},
  };
}

Json describe_table(const TableMetrics& table) {
  return {{"name", table.id.to_string()}, {"rows", table.rows}, {"bytes", table.bytes}};
}

}  // namespace

Json describe(MetricsSnapshot metrics, const Rates& rates) {
  constexpr size_t kTablesMax = 10;
  constexpr size_t kDetailBytesMax = 2000;
  std::ranges::sort(metrics.tables, std::greater(), &TableMetrics::rows);
  const auto busiest = std::span(metrics.tables).first(std::min(metrics.tables.size(), kTablesMax));
  const bool is_kept_for_ever = std::isinf(metrics.binlog_seconds_left.value_or(0));
  return {
      {"health", health_name(metrics.health)},
      {"is_well", is_healthy(metrics.health)},
      {"detail", metrics.detail.substr(0, kDetailBytesMax)},
      {"lag_seconds", or_null(metrics.lag_seconds)},
      {"lag_bytes", or_null(metrics.lag_bytes)},
      {"rows", metrics.rows},
      {"bytes", metrics.bytes},
      {"rows_per_second", rates.rows_per_second},
      {"bytes_per_second", rates.bytes_per_second},
      {"queue_use", metrics.queue.use},
      {"reconnects", metrics.reconnects},
      {"skips", metrics.skips},
      {"checkpoint_age_seconds", or_null(metrics.checkpoint_age_seconds)},
      {"binlog_seconds_left", is_kept_for_ever ? Json() : or_null(metrics.binlog_seconds_left)},
      {"binlog_is_kept_for_ever", is_kept_for_ever},
      {"snapshot", describe_snapshot(metrics.snapshot)},
      {"table_count", metrics.tables.size()},
      {"tables", map_to_vector(busiest, describe_table)},
  };
}

void ReportStore::take(Json report) {
  const std::scoped_lock lock(mutex_);
  try {
    if (report.at("version") == kReportVersion) {
      store(report);
    }
  } catch (const Json::exception&) {
    return;
  }
  const Instant now = clock_.now();
  first_report_ = first_report_.value_or(now);
  std::erase_if(workers_,
                [&](const auto& each) { return now - each.second.second > kReportTimeout; });
  std::erase_if(entries_, [&](const auto& each) {
    return now - each.second.received > kPointsMax * kReportPeriod;
  });
}

void ReportStore::store(Json& report) {
  const std::string instance = report.at("instance");
  Json& connectors = report.at("connectors");
  const Instant now = clock_.now();
  workers_[instance] = {{report.at("worker_id"), connectors.size()}, now};
  if (report.at("is_leaving")) {
    workers_.erase(instance);
  }
  for (auto& [name, entry] : entries_) {
    if (entry.instance == instance) {
      entry.figures = nullptr;
    }
  }
  for (const auto& each : connectors.items()) {
    Json& figures = each.value();
    const Point point{clock_.epoch_millis(),
                      member<double>(figures, "lag_seconds"),
                      {figures.at("rows_per_second"), figures.at("bytes_per_second")}};
    Entry& entry = entries_[each.key()];
    // A health change sends an extra report, which must not add a point.
    if (entry.points.empty() ||
        point.epoch_millis - entry.points.back().epoch_millis > kReportPeriod.count() / 2) {
      entry.points.push_back(point);
    }
    if (entry.points.size() > kPointsMax) {
      entry.points.pop_front();
    }
    entry.instance = instance;
    entry.figures = std::move(figures);
    entry.received = now;
  }
}

Json ReportStore::latest(const std::string& connector) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(connector);
  return found == entries_.end() || clock_.now() - found->second.received > kReportTimeout
             ? Json()
             : found->second.figures;
}

bool ReportStore::is_unassigned(const std::string& connector) const {
  const bool has_none = latest(connector).is_null();
  const std::scoped_lock lock(mutex_);
  return has_none && first_report_ && clock_.now() - *first_report_ > 2 * kReportPeriod;
}

std::vector<ReportStore::Point> ReportStore::points(const std::string& connector,
                                                    size_t count) const {
  const std::scoped_lock lock(mutex_);
  if (!entries_.contains(connector)) {
    return {};
  }
  const std::deque<Point>& all = entries_.at(connector).points;
  return {all.end() - static_cast<ptrdiff_t>(std::min(count, all.size())), all.end()};
}

std::vector<ReportStore::WorkerInfo> ReportStore::workers() const {
  const std::scoped_lock lock(mutex_);
  auto senders = map_to_vector(workers_, [](const auto& each) { return each.second.first; });
  std::ranges::sort(senders, {}, &WorkerInfo::id);
  return senders;
}

}  // namespace binwake::worker
