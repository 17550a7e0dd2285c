#pragma once

#include <condition_variable>
#include <mutex>

#include "runtime/worker/pipeline_config.h"
#include "runtime/worker/records.h"

namespace binwake::worker {

// A connector's config and target state, from the config topic.
struct DesiredState {
  std::shared_ptr<const config::Properties> config;
  Target target = Target::kStarted;
  // The offset of the connector's latest config record, which is the same on every worker.
  int64_t revision = 0;
  // Local to one worker. A change in these means that the connector was recreated, or must restart.
  int64_t created_revision = 0;
  uint64_t restarts = 0;
  uint64_t restarts_if_failed = 0;
  // Set if the config is from a file on this worker, and not from a record.
  std::shared_ptr<const PipelineFile> file;
};

struct ConnectorState {
  // The config is null if only status records remain.
  DesiredState desired;
  std::optional<State> connector;
  std::optional<State> task;

  // Whether the connector's worker has applied the desired state, and reports the state `word`.
  [[nodiscard]] bool has_reached(std::string_view word) const {
    return connector && connector->word == word && connector->revision >= desired.revision;
  }
};

struct LoggerLevel {
  std::string level;
  std::optional<int64_t> epoch_millis;
};

// The contents of the config and status topics, as far as this worker has read them. Thread-safe.
class ClusterState {
 public:
  // By the pipelines' names.
  using PipelineFiles = std::map<std::string, std::shared_ptr<const PipelineFile>>;

  // `on_change` is called after each record that a worker may have to act on.
  ClusterState(Log& log, std::function<void()> on_change)
      : log_(log), on_change_(std::move(on_change)) {}

  void apply(const std::string& key, std::optional<std::string_view> value, int64_t offset);
  // Replaces this worker's files. A file counts only while no config record has its name.
  void set_files(PipelineFiles files);
  // Ends the initial replay, during which logger records are ignored.
  void finish_replay();

  [[nodiscard]] std::map<std::string, ConnectorState> connector_states() const;
  // Absent for a connector that has no config.
  [[nodiscard]] std::optional<ConnectorState> connector_state(const std::string& name) const;
  // Like `connector_state`, but waits up to `timeout` for `holds` to be true.
  std::optional<ConnectorState> await(const std::string& name,
                                      const std::function<bool(const ConnectorState&)>& holds,
                                      Millis timeout, const std::stop_token& stop) const;
  [[nodiscard]] std::set<std::string> topics(const std::string& name) const;
  [[nodiscard]] bool has_topic(const std::string& name, const std::string& topic) const;
  [[nodiscard]] std::map<std::string, LoggerLevel> loggers() const;

 private:
  // These two require mutex_.
  void update(const ParsedRecord& parsed, int64_t offset);
  void settle(const std::string& name);

  Log& log_;
  std::function<void()> on_change_;
  mutable std::mutex mutex_;
  mutable std::condition_variable_any changed_;
  // These are guarded by mutex_.
  bool is_live_ = false;
  std::map<std::string, ConnectorState> connector_states_;
  PipelineFiles files_;
  std::map<std::string, std::set<std::string>> topics_;
  std::map<std::string, LoggerLevel> loggers_ = {{"root", {"INFO"}}};
};

// Parses Connect's name for a log level. Absent for an unknown name.
std::optional<Log::Level> parse_log_level(const std::string& name);

// The level of the logger connector.NAME, or else io.debezium, or else root. An empty name gives
// root's.
Log::Level level_for(const std::map<std::string, LoggerLevel>& loggers,
                     const std::string& connector);

}  // namespace binwake::worker
