#include "app/api/views.h"

namespace binwake::api {
namespace {

Response get_status(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  return Response::of_json(status_of(service, name, service.connector(name)));
}

Response get_task_status(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const Json tasks = status_of(service, name, service.connector(name)).at("tasks");
  if (request.names.at("task") != "0" || tasks.empty()) {
    throw Refusal(404, "No status found for task {}-{}", name, request.names.at("task"));
  }
  return Response::of_json(tasks.at(0));
}

template <worker::Target kTarget>
Response change_target(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const Service::ConnectorLock lock(service, name);
  service.set_target(name, kTarget);
  return {kTarget == worker::Target::kStopped ? 204U : 202U};
}

// binwake runs a connector and its task as one unit, so a restart always affects both.
worker::ConnectorState request_restart(Service& service, const std::string& name,
                                       bool is_only_if_failed) {
  worker::ConnectorState connector_state;
  service.change([&] {
    connector_state = require_supported(service.worker().cluster_state(), name);
    return std::vector{worker::restart_record(name, true, is_only_if_failed)};
  });
  return connector_state;
}

Response restart_connector(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const bool includes_tasks = request.flag("includeTasks");
  const bool is_only_if_failed = request.flag("onlyFailed");
  worker::ConnectorState connector_state = request_restart(service, name, is_only_if_failed);
  if (!includes_tasks && !is_only_if_failed) {
    return {204};
  }
  for (std::optional<worker::State>* state : {&connector_state.connector, &connector_state.task}) {
    if (*state && (!is_only_if_failed || (*state)->word == "FAILED")) {
      **state = {"RESTARTING", "", (*state)->worker, (*state)->revision};
    }
  }
  return Response::of_json(status_of(service, name, connector_state), 202);
}

Response restart_task(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const worker::ConnectorState connector_state = service.connector(name);
  if (request.names.at("task") != "0") {
    throw Refusal(404, "Unknown task: {}-{}", name, request.names.at("task"));
  }
  if (connector_state.desired.target == worker::Target::kStopped) {
    throw Refusal(409, "connector {} is stopped, and has no task. Resume it", name);
  }
  request_restart(service, name, false);
  return {204};
}

}  // namespace

void add_lifecycle_routes(const Routes& routes) {
  using enum worker::Target;
  routes.add("GET", "/connectors/{name}/status", get_status);
  routes.add("GET", "/connectors/{name}/tasks/{task}/status", get_task_status);
  routes.add("PUT", "/connectors/{name}/pause", change_target<kPaused>);
  routes.add("PUT", "/connectors/{name}/resume", change_target<kStarted>);
  routes.add("PUT", "/connectors/{name}/stop", change_target<kStopped>);
  routes.add("POST", "/connectors/{name}/restart", restart_connector);
  routes.add("POST", "/connectors/{name}/tasks/{task}/restart", restart_task);
}

}  // namespace binwake::api
