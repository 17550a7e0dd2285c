#pragma once

#include "config/connect/partial_configs.h"
#include "config/connect/secret_policy.h"
#include "config/connect/worker_config.h"
#include "config/redaction.h"

namespace binwake::config {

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

// What a request's config takes over from the connector's stored config.
struct ConfigOrigin {
  // Empty for a new connector.
  Properties stored;
  // The keys whose stored secret the request keeps.
  std::set<std::string> kept_secrets;
};

// A connector's config, merged over its worker's. Each read queries the config providers again.
class ServedConfig {
 public:
  ServedConfig(const WorkerConfig& worker, const Properties& connector,
               kafka::WorkerHooks worker_hooks);

  // Reads a config from the REST API, and checks it against the worker's Sandbox and SecretPolicy.
  ConnectorConfig validate(const ConfigOrigin& origin, Diagnostics& diagnostics) const;

  // These throw UsageError.
  ConnectorConfig read(Log& log) const;
  [[nodiscard]] StateConfig read_for_state() const;
  [[nodiscard]] DoctorConfig read_for_doctor() const;

 private:
  ConnectorConfig read_all(Reader& reader) const;
  [[nodiscard]] SecretPolicy secret_policy(const ConfigOrigin& origin) const;
  void check_own_keys(Reader& reader) const;

  const WorkerConfig& worker_;
  kafka::WorkerHooks tenancy_;
  Diagnostics merge_diagnostics_;
  Settings own_;
  Settings merged_;
};

}  // namespace binwake::config
