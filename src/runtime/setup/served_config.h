#pragma once

#include "config/connect/secret_policy.h"
#include "config/connect/worker_config.h"
#include "config/redaction.h"

namespace binwake::setup {

// What a request's config takes over from the connector's stored config.
struct ConfigOrigin {
  // Empty for a new connector.
  config::Properties stored;
  // The keys whose stored secret the request keeps.
  std::set<std::string> kept_secrets;
};

// Throws one UsageError that lists every error, and logs nothing.
void throw_if_invalid(const config::Diagnostics& diagnostics);

// A connector's config, merged over its worker's. Each read queries the config providers again.
class ServedConfig {
 public:
  // A connector wakes rarely, since a worker may have many idle ones.
  static constexpr Millis kIdleTime{3000};

  ServedConfig(const config::WorkerConfig& worker, const config::Properties& connector,
               kafka::WorkerHooks worker_hooks);

  // Reads a config from the REST API, and checks it against the worker's Sandbox and SecretPolicy.
  config::ConnectorConfig validate(const ConfigOrigin& origin,
                                   config::Diagnostics& diagnostics) const;

  // These throw UsageError.
  config::ConnectorConfig read(Log& log) const;
  [[nodiscard]] config::StateConfig read_for_state() const;
  [[nodiscard]] config::DoctorConfig read_for_doctor() const;

 private:
  config::ConnectorConfig read_all(config::Reader& reader) const;
  [[nodiscard]] config::SecretPolicy secret_policy(const ConfigOrigin& origin) const;
  void check_own_keys(config::Reader& reader) const;

  const config::WorkerConfig& worker_;
  kafka::WorkerHooks worker_hooks_;
  config::Diagnostics merge_diagnostics_;
  config::Settings own_;
  config::Settings merged_;
};

}  // namespace binwake::setup
