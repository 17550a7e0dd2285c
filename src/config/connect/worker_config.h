#pragma once

#include <span>

#include "config/connect/reader.h"
#include "config/connector_config.h"
#include "config/redaction.h"

namespace binwake::config {

struct ClusterSettings {
  kafka::WorkerOptions workers;
  kafka::StateTopicOptions configs;
  kafka::StateTopicOptions statuses;
  kafka::StateTopicOptions offsets;
  // This topic's partitions are assigned to the workers. The first also carries their reports.
  kafka::StateTopicOptions slots;
  Millis session;
};

// Must be the same on every worker of a cluster.
constexpr int kSlotCount = 64;

struct WorkerConfig {
  std::string id;
  http::Options http;
  // Absent for a standalone worker.
  std::optional<ClusterSettings> cluster;
  bool to_stdout = false;
  // The worker's settings, which every connector inherits.
  Settings shared;
  std::vector<std::string> allowed_paths;
  // Where a connector from the API may send the worker's secrets, besides the worker's own servers.
  std::vector<std::string> allowed_servers;
  // The variables that a pipeline from the API may refer to.
  std::vector<std::string> allowed_variables;
  // The aliases of the config providers whose values are not secret.
  std::vector<std::string> public_providers;
  // The client settings that `producer.override.` and the like may set. Absent if all are allowed.
  std::optional<std::vector<std::string>> allowed_overrides;
  bool allows_sample = false;
  bool shows_topics = true;
  bool allows_topic_reset = true;

  // Whether `name` is an internal topic, to which only workers may write.
  [[nodiscard]] bool has_topic(const std::string& name) const {
    return cluster && (name == cluster->configs.name || name == cluster->statuses.name ||
                       name == cluster->slots.name);
  }
};

// Leaves `shared` empty.
WorkerConfig read_worker_config(Reader& reader);

struct Plugin {
  std::string_view name;
  std::string_view task;
};

std::span<const Plugin> plugins();
// Finds a plugin by its class name or one of Connect's aliases. Null if binwake does not run it.
const Plugin* find_plugin(std::string_view name);
const Plugin* plugin_of(const Properties& connector);

// Whether only the worker may set `key`, as in Connect. Otherwise a connector could widen its own
// access, or store its offset where the cluster cannot find it.
bool is_worker_only_key(const std::string& key);

}  // namespace binwake::config
