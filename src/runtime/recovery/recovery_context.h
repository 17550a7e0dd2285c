#pragma once

#include <stop_token>

#include "base/file.h"
#include "base/log.h"
#include "config/connector_config.h"
#include "runtime/recovery/local_copy.h"

namespace binwake::recovery {

// What loss detection and recovery share for one connector: its config, its local copy and the
// copy's lock.
class RecoveryContext {
 public:
  enum class Role : uint8_t { kRecords, kOffsets, kHistory };

  // If the file cannot be written, warns and keeps the copy in memory.
  RecoveryContext(const config::ConnectorConfig& config,
                  const std::optional<std::filesystem::path>& file, Log& log, std::stop_token stop);

  [[nodiscard]] const PipelineSpec& options() const { return config_.pipeline; }
  [[nodiscard]] const config::KafkaSettings& kafka() const { return *config_.kafka; }
  [[nodiscard]] Log& log() const { return log_; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }
  [[nodiscard]] LocalCopy& copy() const { return *copy_; }

  [[nodiscard]] std::string offset_key() const;
  // The topic that takes precedence comes first.
  [[nodiscard]] std::vector<kafka::StateTopicOptions> offset_topics() const;
  [[nodiscard]] Role role_of(const std::string& topic) const;
  [[nodiscard]] const kafka::ClientSettings& reader_of(const std::string& topic) const;
  void throw_if_stopped() const;

  // Several runs may share the lock, so that they can fence each other. A recovery holds it
  // exclusively, and so does a pipeline's run outside a cluster.
  void lock_shared();
  void lock_exclusive();

 private:
  void open(const std::optional<std::filesystem::path>& file);
  [[nodiscard]] const kafka::StateTopicOptions* find_state_topic(const std::string& name) const;

  const config::ConnectorConfig& config_;
  Log& log_;
  std::stop_token stop_;
  std::optional<File> lock_;
  std::unique_ptr<LocalCopy> copy_;
};

}  // namespace binwake::recovery
