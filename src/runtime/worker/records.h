#pragma once

#include <variant>

#include "config/redaction.h"
#include "net/kafka/transactions.h"

namespace binwake::worker {

// The records of Kafka Connect's config and status topics.

using Record = kafka::KeyValue;

enum class Target : uint8_t { kStarted, kPaused, kStopped };

// The status of a connector, or of its single task.
struct State {
  // RUNNING, PAUSED, STOPPED, FAILED, RESTARTING or UNASSIGNED.
  std::string word;
  std::string trace;
  std::string worker;
  // The revision of the desired state that this status answers. -1 in records that Connect wrote.
  int64_t revision = -1;

  bool operator==(const State&) const = default;
};

Record config_record(const std::string& connector, const config::Properties& config);
Record target_record(const std::string& connector, Target target);
// binwake never reads task records. They let Connect take the connector back in its current state.
// A pipeline has none.
std::vector<Record> task_records(const std::string& connector, const config::Properties& config,
                                 Target target);
config::Properties task_config(config::Properties config);
std::vector<Record> deletion_records(const std::string& connector);
Record restart_record(const std::string& connector, bool includes_tasks, bool is_only_if_failed);
Record logger_record(const std::string& logger, const std::string& level);

Record connector_state_record(const std::string& connector, const std::optional<State>& state);
Record task_state_record(const std::string& connector, const std::optional<State>& state);
Record topic_record(const std::string& connector, const std::string& topic, bool is_used);

// A parsed config or status record. An absent part means a tombstone.
struct ParsedRecord {
  struct Config {
    std::optional<config::Properties> config;
  };
  struct Restart {
    bool is_only_if_failed = false;
  };
  struct Logger {
    std::string level;
  };
  struct Status {
    bool is_task = false;
    std::optional<State> state;
  };
  struct Topic {
    std::string name;
    bool is_used = false;
  };

  // The name of the connector or the logger.
  std::string name;
  std::variant<Config, Target, Restart, Logger, Status, Topic> what;
};

// Absent for a record that binwake ignores. Throws Error for a malformed record.
std::optional<ParsedRecord> read_record(const std::string& key,
                                        std::optional<std::string_view> value);

}  // namespace binwake::worker
