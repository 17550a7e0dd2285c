#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "net/kafka/client.h"

namespace binwake::kafka {

// What Kafka reports about a connector on that cluster.
struct WorkerStatus {
  // Absent if the group is not listed, which may be due to a missing ACL.
  std::optional<int> workers;
  // The workers are binwake's, not Connect's.
  bool are_binwake_workers = false;
  bool has_status_topic = false;
  // The latest status records, as JSON. Absent for none, as after the connector's deletion.
  std::optional<std::string> connector;
  std::optional<std::string> task;

  [[nodiscard]] std::string_view workers_name() const {
    return are_binwake_workers ? "binwake serve" : "Kafka Connect";
  }
};

// The size of a consumer group. Absent if the brokers do not report it, and `if_unlisted` if all
// brokers answer and none has the group.
std::optional<int> count_members(Client& client, const std::string& group,
                                 std::optional<int> if_unlisted = std::nullopt);

WorkerStatus read_worker_status(const WorkerOptions& options, const std::string& connector,
                                Log& log, const std::stop_token& stop);

}  // namespace binwake::kafka
