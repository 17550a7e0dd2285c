#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "model/table.h"

namespace binwake {

enum class Health : uint8_t {
  kStarting,
  kSnapshotting,
  kStreaming,
  kReconnecting,
  kStuck,
  // In the states below, the connector is not running.
  kPaused,
  kStopped,
  kFinished,
  kFailed,
};

// Scripts depend on these names.
std::string_view health_name(Health health);
std::vector<Health> all_healths();
// Whether the connector is doing what it was told to do.
bool is_healthy(Health health);

struct TableMetrics {
  TableId id;
  uint64_t rows = 0;
  uint64_t bytes = 0;
};

struct SnapshotMetrics {
  std::string kind;
  uint64_t rows = 0;
  // 0 if unknown.
  uint64_t estimated_rows = 0;
  std::optional<double> seconds_left;
  std::string table;
  // Counted from 1.
  size_t table_number = 0;
  size_t table_count = 0;
};

// The records that a destination has not acknowledged yet.
struct QueueMetrics {
  size_t records = 0;
  size_t bytes = 0;
  // The used share of the queue's limit, from 0 to 1.
  double use = 0;
};

// A connector's metrics at one moment. An absent value is unknown.
struct MetricsSnapshot {
  Health health = Health::kStarting;
  // The reason, if the connector is unhealthy.
  std::string detail;
  // The age of the oldest change that the sink has not acknowledged.
  std::optional<double> lag_seconds;
  // From the stored offset to the end of the log.
  std::optional<uint64_t> lag_bytes;
  std::optional<double> checkpoint_age_seconds;
  // Until the server may purge the oldest unacknowledged change. Infinite if it never purges.
  std::optional<double> binlog_seconds_left;
  uint64_t rows = 0;
  uint64_t bytes = 0;
  std::vector<TableMetrics> tables;
  QueueMetrics queue;
  std::optional<SnapshotMetrics> snapshot;
  uint64_t reconnects = 0;
  uint64_t skips = 0;
};

// Metrics and health of one connector, kept across its restarts. The connector's parts record into
// this object, and any thread may read it.
class ConnectorMetrics {
 public:
  static constexpr Millis kStallTime{15'000};
  static constexpr Millis kStartTimeMax{30'000};
  static constexpr Millis kSnapshotStallTime{300'000};
  // Further tables share one counter with an empty name.
  static constexpr size_t kTablesMax = 10'000;

  // Only one thread may write, so that a row costs no locked instruction.
  class Counter {
   public:
    void add_row(uint64_t bytes) { add_rows(1, bytes); }
    void add_rows(uint64_t rows, uint64_t bytes) {
      rows_.store(rows_.load(std::memory_order_relaxed) + rows, std::memory_order_relaxed);
      bytes_.store(bytes_.load(std::memory_order_relaxed) + bytes, std::memory_order_relaxed);
    }

   private:
    friend class ConnectorMetrics;

    std::atomic<uint64_t> rows_ = 0;
    std::atomic<uint64_t> bytes_ = 0;
  };

  // What the server reports about the binlog after the stored offset.
  struct Backlog {
    std::optional<uint64_t> bytes;
    // Every transaction that committed before this time lies before the offset.
    std::optional<int64_t> epoch_micros;
    bool is_purged = false;
  };

  ConnectorMetrics();
  explicit ConnectorMetrics(const Clock& clock) : clock_(clock) {}

  // Set this before any recording. The next three methods call `action` with the mutex held, so
  // `action` must not read the metrics.
  void on_change(std::function<void()> action) { on_change_ = std::move(action); }
  // For the states that the stream cannot report itself: starting, or not running.
  void enter(Health health, std::string detail = "");
  void record_reconnect(std::string detail);
  // `is_held` means that the stream waits for a snapshot to be published.
  void record_streaming(bool is_held = false);
  // Records that the connector's thread is not blocked on anything but the source.
  void record_activity() { last_activity_.store(clock_.now(), std::memory_order_relaxed); }

  void record_server(std::string address);
  void record_transaction(int64_t epoch_micros) {
    read_epoch_micros_.store(epoch_micros, std::memory_order_relaxed);
    has_read_all_.store(false, std::memory_order_relaxed);
  }
  void record_end_of_log();
  [[nodiscard]] int64_t read_epoch_micros() const { return read_epoch_micros_; }

  // The counter lives as long as this object.
  Counter& counter_of(const TableId& id);
  void record_skip();
  void record_snapshot(std::optional<SnapshotMetrics> snapshot);
  // `oldest_epoch_micros` is the source's time for the first batch that is not acknowledged.
  void record_queue(const QueueMetrics& queue, std::optional<int64_t> oldest_epoch_micros);
  void record_offset(std::optional<std::string> offset, bool is_checkpoint);
  void record_backlog(const Backlog& backlog);
  void record_retention(double seconds);

  [[nodiscard]] MetricsSnapshot read() const;
  [[nodiscard]] std::pair<Health, std::string> health() const;
  [[nodiscard]] bool is_caught_up() const;
  [[nodiscard]] std::optional<std::string> offset() const;
  [[nodiscard]] std::string server() const;

 private:
  // The caller must hold the mutex.
  [[nodiscard]] std::pair<Health, std::string> compute_health() const;
  [[nodiscard]] bool has_published_all() const;
  [[nodiscard]] std::optional<double> lag_seconds() const;
  [[nodiscard]] double seconds_since(Instant then) const;

  const Clock& clock_;
  std::function<void()> on_change_ = [] {};
  std::atomic<Instant> last_activity_;
  // The source has been read up to this time. 0 if unknown.
  std::atomic<int64_t> read_epoch_micros_ = 0;
  std::atomic<bool> has_read_all_ = false;

  // Guards all members below.
  mutable std::mutex mutex_;
  Health health_ = Health::kStarting;
  Instant entered_ = clock_.now();
  bool is_held_ = false;
  std::string detail_;
  std::string server_;
  uint64_t reconnects_ = 0;
  uint64_t skips_ = 0;
  std::map<TableId, Counter> counters_;
  std::optional<SnapshotMetrics> snapshot_;
  Instant snapshot_moved_;
  QueueMetrics queue_;
  Instant queue_moved_;
  std::optional<int64_t> unacknowledged_epoch_micros_;
  std::optional<std::string> offset_;
  std::optional<Instant> last_checkpoint_;
  Backlog backlog_;
  std::optional<double> retention_seconds_;
};

}  // namespace binwake
