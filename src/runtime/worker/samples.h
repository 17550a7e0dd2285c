#pragma once

#include <deque>
#include <mutex>

#include "base/log.h"
#include "config/connector_config.h"
#include "model/record.h"

namespace binwake::worker {

// A published record, for display. Its key and value may be truncated.
struct Sample {
  static constexpr size_t kBytesMax = size_t{64} << 10;
  static constexpr size_t kCountMax = 30;

  std::string topic;
  int64_t epoch_millis = 0;
  // Absent for null.
  std::optional<std::string> key;
  std::optional<std::string> value;
  bool is_cut = false;
};

// The latest records of a connector that writes to stdout, where they cannot be read back.
// Thread-safe.
class RecentSamples {
 public:
  void take_from(const RecordBatch& batch);
  // Newest first.
  [[nodiscard]] std::vector<Sample> read() const;

 private:
  mutable std::mutex mutex_;
  std::deque<Sample> samples_;  // guarded by mutex_
};

// Reads the latest records of the topics, newest first, with Avro converted to JSON.
std::vector<Sample> read_samples(const config::ConnectorConfig& config,
                                 const std::set<std::string>& topics, Log& log,
                                 const std::stop_token& stop);

}  // namespace binwake::worker
