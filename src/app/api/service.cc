#include "app/api/service.h"

#include <algorithm>

#include "app/api/validation.h"
#include "base/ranges.h"
#include "base/text.h"

namespace binwake::api {
namespace {

// The router words an error for a connector. A pipeline lacks a connector's keys.
Response answer_in_own_words(Routes::Handler handler, Service& service, const Request& request) {
  const auto reword = [&](const Error& error) {
    const Wording& wording = error.message().in(FrontEnd::kApi);
    const bool names_key = std::ranges::any_of(
        wording.settings(), [](const SettingId* each) { return each->api == each->connect; });
    const auto named =
        service.worker().cluster_state().connector_state(find_or(request.names, "name"));
    return named && names_key
               ? error.message()
                     .in(worker::front_end_of(*named->desired.config, FrontEnd::kApi))
                     .text()
               : wording.text();
  };
  try {
    return handler(service, request);
  } catch (const Refusal&) {
    throw;
  } catch (const TransientError& error) {
    throw TransientError("{}", reword(error));
  } catch (const DeliveryError& error) {
    throw DeliveryError("{}", reword(error));
  } catch (const Error& error) {
    throw Error("{}", reword(error));
  }
}

const char* kind_of(const config::Properties& config) {
  return worker::is_pipeline(config) ? "pipeline" : "connector";
}

}  // namespace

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

worker::ConnectorState Service::store(const std::string& name, const config::Properties& config,
                                      const std::optional<worker::ConnectorState>& before,
                                      worker::Target first_target) {
  const ConnectorLock lock(*this, name);
  const worker::ClusterState& cluster_state = worker_.cluster_state();
  worker::ConnectorState stored;
  change([&] {
    const std::optional<worker::ConnectorState> now = cluster_state.connector_state(name);
    if (now && !before) {
      throw Refusal(409, "Connector {} already exists", name);
    }
    if (before && (!now || *now->desired.config != *before->desired.config)) {
      throw Refusal(409, "{} {} was changed meanwhile. Try again", kind_of(config), name);
    }
    stored.desired = {std::make_shared<config::Properties>(config),
                      now ? now->desired.target : first_target};
    if (stored.desired.target == worker::Target::kStarted) {
      require_no_conflict(cluster_state, name, config);
    }
    std::vector<worker::Record> records = worker::task_records(name, config, stored.desired.target);
    records.insert(records.begin(), worker::config_record(name, config));
    if (!now) {
      records.insert(records.begin(), worker::target_record(name, first_target));
    }
    return records;
  });
  log_.info("{} {} is {}", kind_of(config), name, before ? "changed" : "created");
  return stored;
}

void Service::remove(const std::string& name) {
  const ConnectorLock lock(*this, name);
  worker::ConnectorState removed;
  change([&] {
    removed = require_connector(worker_.cluster_state(), name);
    require_no_file(name, removed);
    return worker::deletion_records(name);
  });
  log_.info("{} {} is deleted; its offset and history stay", kind_of(*removed.desired.config),
            name);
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

void require_no_file(const std::string& name, const worker::ConnectorState& connector_state) {
  if (const auto& file = connector_state.desired.file) {
    throw Refusal(409, "pipeline {} comes from the file {}. Edit or remove that file", name,
                  file->path);
  }
}

bool is_supported(const worker::ConnectorState& connector_state) {
  return worker::is_runnable(*connector_state.desired.config);
}

std::string setting_of(const config::Properties& config, const std::string& key) {
  return std::string(trim(find_or(config, key)));
}

void Routes::add(const char* method, std::string_view pattern, Handler handler,
                 http::Router::Audience audience) const {
  router.add(method, pattern, std::bind_front(answer_in_own_words, handler, std::ref(service)),
             audience);
}

http::Router make_router(Service& service) {
  http::Router router;
  for (const auto add :
       {add_connector_routes, add_pipeline_routes, add_lifecycle_routes, add_offset_routes,
        add_plugin_routes, add_worker_routes, add_diagnostic_routes, add_snapshot_routes}) {
    add({router, service});
  }
  return router;
}

}  // namespace binwake::api
