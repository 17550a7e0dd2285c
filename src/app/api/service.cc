#include "app/api/service.h"

#include "app/api/validation.h"
#include "base/ranges.h"
#include "base/text.h"

namespace binwake::api {

Service::ConnectorLock::ConnectorLock(Service& service, std::string name)
    : service_(service), name_(std::move(name)) {
  constexpr Millis kLockTimeout{15'000};
  std::unique_lock lock(service_.mutex_);
  if (!service_.released_.wait_for(lock, service_.stop_, kLockTimeout,
                                   [&] { return service_.locked_.insert(name_).second; })) {
    throw Refusal(409, "another request is changing connector {}. Try again when it has ended",
                  name_);
  }
}

Service::ConnectorLock::~ConnectorLock() {
  const std::scoped_lock lock(service_.mutex_);
  service_.locked_.erase(name_);
  service_.released_.notify_all();
}

worker::ClusterState& Service::current_cluster_state() const {
  worker_.coordinator().catch_up();
  return worker_.cluster_state();
}

std::map<std::string, worker::ConnectorState> Service::connectors() const {
  std::map<std::string, worker::ConnectorState> connector_states =
      current_cluster_state().connector_states();
  std::erase_if(connector_states, [](const auto& each) { return !each.second.desired.config; });
  return connector_states;
}

worker::ConnectorState Service::connector(const std::string& name) const {
  return require_connector(current_cluster_state(), name);
}

void Service::change(const worker::Coordinator::Decision& decide) const {
  worker_.coordinator().change(decide, stop_);
}

void Service::set_target(const std::string& name, worker::Target target,
                         bool only_if_stopped) const {
  const worker::ClusterState& cluster_state = worker_.cluster_state();
  change([&]() -> std::vector<worker::Record> {
    const worker::DesiredState desired = require_supported(cluster_state, name).desired;
    if (desired.target == target ||
        (only_if_stopped && desired.target != worker::Target::kStopped)) {
      return {};
    }
    if (target == worker::Target::kStarted) {
      require_no_conflict(cluster_state, name, *desired.config);
    }
    std::vector<worker::Record> records = worker::task_records(name, *desired.config, target);
    records.push_back(worker::target_record(name, target));
    return records;
  });
}

worker::ConnectorState require_connector(const worker::ClusterState& cluster_state,
                                         const std::string& name) {
  std::optional<worker::ConnectorState> connector_state = cluster_state.connector_state(name);
  if (!connector_state) {
    throw Refusal(404, "Connector {} not found", name);
  }
  return std::move(*connector_state);
}

worker::ConnectorState require_supported(const worker::ClusterState& cluster_state,
                                         const std::string& name) {
  worker::ConnectorState connector_state = require_connector(cluster_state, name);
  if (!is_supported(connector_state)) {
    throw Refusal(
        400,
        "connector {} is no MySQL or MariaDB source, so binwake leaves it as it is. Run it "
        "on Kafka Connect, or delete it",
        name);
  }
  return connector_state;
}

bool is_supported(const worker::ConnectorState& connector_state) {
  return config::plugin_of(*connector_state.desired.config) != nullptr;
}

std::string setting_of(const config::Properties& config, const std::string& key) {
  return std::string(trim(find_or(config, key)));
}

http::Router make_router(Service& service) {
  http::Router router;
  for (const auto add :
       {add_connector_routes, add_lifecycle_routes, add_offset_routes, add_plugin_routes,
        add_worker_routes, add_diagnostic_routes, add_snapshot_routes}) {
    add({router, service});
  }
  return router;
}

}  // namespace binwake::api
