#pragma once

#include <deque>
#include <map>
#include <mutex>

#include "base/clock.h"
#include "base/json_tree.h"
#include "model/connector_metrics.h"

namespace binwake::worker {

// A report carries a worker's connector metrics to the other workers, every few seconds. The API
// returns it unchanged.

constexpr int kReportVersion = 1;
constexpr Millis kReportPeriod{3000};
// An older report means that its worker has gone.
constexpr Millis kReportTimeout{10'000};

struct Rates {
  double rows_per_second = 0;
  double bytes_per_second = 0;
};

// One connector's part of a report. Lists only the busiest tables.
Json describe(MetricsSnapshot metrics, const Rates& rates);

// The workers' latest reports, and each connector's recent metrics for the console's charts.
// Thread-safe.
class ReportStore {
 public:
  static constexpr size_t kPointsMax = 600;

  struct Point {
    int64_t epoch_millis = 0;
    std::optional<double> lag_seconds;
    Rates rates;
  };
  struct WorkerInfo {
    std::string id;
    size_t connectors = 0;
  };

  // Ignores a malformed report, or a report of another version.
  void take(Json report);

  // Null if no worker has reported on the connector recently.
  [[nodiscard]] Json latest(const std::string& connector) const;
  // Whether no worker reports on the connector, although every worker has had time to report.
  [[nodiscard]] bool is_unassigned(const std::string& connector) const;
  [[nodiscard]] std::vector<Point> points(const std::string& connector, size_t count) const;
  [[nodiscard]] std::vector<WorkerInfo> workers() const;

 private:
  struct Entry {
    std::string instance;
    Json figures;
    Instant received;
    std::deque<Point> points;
  };

  // Requires mutex_.
  void store(Json& report);

  Clock clock_;
  mutable std::mutex mutex_;
  std::optional<Instant> first_report_;   // guarded by mutex_
  std::map<std::string, Entry> entries_;  // guarded by mutex_
  // By instance, because two workers may have the same id. Guarded by mutex_.
  std::map<std::string, std::pair<WorkerInfo, Instant>> workers_;
};

}  // namespace binwake::worker
