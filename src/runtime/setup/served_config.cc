#include "runtime/setup/served_config.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/key_table.h"
#include "config/connect/sections.h"
#include "runtime/setup/load_config.h"

namespace binwake::setup {
namespace {

using namespace config;

// The worker may never open these clients, but `apply`, `compare` and Kafka Connect do, from the
// same stored config. So the secret policy has to check them.
void read_other_clients(Reader& reader) {
  if (!reader.keys_under("consumer.override.").empty()) {
    read_consumer(reader);
  }
  if (!reader.keys_under("admin.override.").empty()) {
    read_admin(reader);
  }
}

std::vector<Connection> connections_of(const Settings& settings) {
  Diagnostics dropped;
  Reader reader(settings, dropped);
  read_connector_config(reader, false);
  read_consumer(reader);
  read_admin(reader);
  read_worker_options(reader);
  return reader.connections();
}

}  // namespace

void throw_if_invalid(const Diagnostics& diagnostics) {
  Log quiet;
  quiet.set_level(Log::Level::kOff);
  diagnostics.report(quiet);
}

ServedConfig::ServedConfig(const WorkerConfig& worker, const Properties& connector,
                           kafka::WorkerHooks worker_hooks)
    : worker_(worker), worker_hooks_(std::move(worker_hooks)), merged_(worker.shared) {
  for (const auto& [key, value] : connector) {
    if (is_worker_only_key(key)) {
      merge_diagnostics_.warnings.push_back(
          key + " is left aside, since only the worker's file can set it");
    } else {
      own_[key] = {value};
    }
  }
  if (const Plugin* plugin = plugin_of(connector)) {
    own_["connector.class"].value = plugin->name;
  }
  own_ = rename_legacy_keys(own_, merge_diagnostics_);
  merge_file(own_, merged_, merge_diagnostics_);
  if (worker.cluster) {
    merged_["exactly.once.source.support"] = {"enabled", "on a cluster"};
  }
}

ConnectorConfig ServedConfig::validate(const ConfigOrigin& origin, Diagnostics& diagnostics) const {
  diagnostics = merge_diagnostics_;
  Reader reader(merged_, diagnostics);
  Sandbox sandbox{.folders = worker_.allowed_paths, .public_providers = worker_.public_providers};
  for (const auto& [key, setting] : merged_) {
    if (!own_.contains(key)) {
      sandbox.trusted_keys.insert(key);
    }
  }
  reader.set_sandbox(std::move(sandbox));
  ConnectorConfig config = read_all(reader);
  read_other_clients(reader);
  secret_policy(origin).check(reader);
  return config;
}

SecretPolicy ServedConfig::secret_policy(const ConfigOrigin& origin) const {
  Settings workers = worker_.shared;
  // The worker's file may hold a login for the signal topic, which only a connector turns on.
  workers["signal.enabled.channels"] = {"kafka"};
  SecretPolicy policy{.worker_connections = connections_of(workers),
                      .allowed_servers = worker_.allowed_servers,
                      .public_providers = worker_.public_providers};
  if (!origin.stored.empty()) {
    policy.stored_connections = connections_of(ServedConfig(worker_, origin.stored, {}).merged_);
  }
  for (const auto& [key, setting] : own_) {
    policy.connector_keys.insert(key);
    if (origin.kept_secrets.contains(setting.written_as.empty() ? key : setting.written_as)) {
      policy.kept_keys.insert(key);
    }
  }
  return policy;
}

ConnectorConfig ServedConfig::read(Log& log) const {
  Diagnostics diagnostics = merge_diagnostics_;
  Reader reader(merged_, diagnostics);
  ConnectorConfig config = read_all(reader);
  diagnostics.report(log);
  return config;
}

ConnectorConfig ServedConfig::read_all(Reader& reader) const {
  reader.set_worker_hooks(worker_hooks_);
  ConnectorConfig config = read_checked_config(reader, worker_.to_stdout);
  config.pipeline.keeps_lease = !worker_.cluster;
  config.pipeline.idle_time_max = config.pipeline.source.server_heartbeat = kIdleTime;
  check_own_keys(reader);
  const std::string history_key = "schema.history.internal.kafka.topic";
  if (worker_.cluster && config.kafka && !config.kafka->state.history &&
      config.kafka->state.files.history.empty()) {
    reader.error(history_key,
                 "is needed on a cluster, with the history in Kafka, since a connector moves "
                 "between workers");
  }
  if (worker_.to_stdout && reader.text(history_key)) {
    reader.warn(history_key,
                "is left aside: the worker has no bootstrap.servers, so records go to its stdout");
  }
  check_unread_keys(own_, reader, false);
  return config;
}

void ServedConfig::check_own_keys(Reader& reader) const {
  static const Pattern overriding(R"((?s)(?:producer|consumer|admin)\.override\.(.*))", false);
  for (const auto& [key, setting] : own_) {
    if ((key.find("topic") != std::string::npos) &&
        worker_.has_topic(std::string(trim(setting.value)))) {
      reader.error(key, "names one of the cluster's own topics. Choose another");
    }
    const auto parts = overriding.groups(key);
    if (parts && worker_.allowed_overrides &&
        std::ranges::count(*worker_.allowed_overrides, parts->at(0)) == 0) {
      reader.error(key, "is not allowed by the worker's connector.client.config.override.policy");
    }
  }
}

StateConfig ServedConfig::read_for_state() const {
  Diagnostics diagnostics;
  Reader reader(merged_, diagnostics);
  reader.set_worker_hooks(worker_hooks_);
  StateConfig config = read_state_config(reader, worker_.to_stdout);
  throw_if_invalid(diagnostics);
  return config;
}

DoctorConfig ServedConfig::read_for_doctor() const {
  Diagnostics dropped;
  Reader reader(merged_, dropped);
  reader.set_worker_hooks(worker_hooks_);
  return doctor_config_of(read_for_state(), read_connector_config(reader, worker_.to_stdout));
}

}  // namespace binwake::setup
