#pragma once

#include <thread>

#include "config/connect/worker_config.h"
#include "runtime/worker/cluster_state.h"

namespace binwake::worker {

// Watcher of the operator's pipeline files. Its thread keeps the cluster state in line with them.
// It polls, since a network file system and a mounted ConfigMap send no usable events.
class PipelineFolders {
 public:
  // Each path is a folder or a pipeline file. Returns once the cluster state has their pipelines.
  PipelineFolders(std::vector<std::string> paths, const config::WorkerConfig& worker,
                  ClusterState& cluster_state, Log& log);

 private:
  // What a file holds. `error` is set if it cannot be read.
  struct Content {
    std::string text;
    std::string error;

    bool operator==(const Content&) const = default;
  };
  // Both by path.
  using Contents = std::map<std::string, Content>;
  using Files = std::map<std::string, PipelineFile>;

  // Absent if a folder cannot be listed.
  std::optional<Contents> read_contents();
  void watch(const std::stop_token& stop);
  void apply(const Contents& contents);
  PipelineFile read_file(const std::string& path, const Content& content);
  [[nodiscard]] PipelineFile broken_file(const std::string& path, std::string problem) const;
  [[nodiscard]] PipelineFile choose(const std::string& name,
                                    const std::vector<PipelineFile>& rivals) const;
  void publish(const std::map<std::string, PipelineFile>& chosen);

  std::vector<std::string> paths_;
  const config::WorkerConfig& worker_;
  ClusterState& cluster_state_;
  Log& log_;
  Contents applied_;
  Files files_;
  ClusterState::PipelineFiles published_;
  std::jthread watcher_;
};

}  // namespace binwake::worker
