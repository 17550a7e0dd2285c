#include "app/api/request_context.h"
#include "app/api/validation.h"
#include "app/api/views.h"
#include "base/binary_text.h"
#include "base/text.h"

namespace binwake::api {
namespace {

using config::Properties;
using worker::ConnectorState;
using worker::Target;

Target target_named(const std::string& name) {
  const std::string word = to_upper(name);
  if (word == "RUNNING") {
    return Target::kStarted;
  }
  if (word != "PAUSED" && word != "STOPPED") {
    throw Refusal(400, "initial_state has to be RUNNING, PAUSED or STOPPED");
  }
  return word == "PAUSED" ? Target::kPaused : Target::kStopped;
}

Properties named(Properties config, const std::string& name) {
  if (const auto own = config.try_emplace("name", name).first; own->second != name) {
    throw Refusal(400, "the config's name is {}, and the connector's is {}. Make them the same",
                  own->second, name.empty() ? "missing" : name);
  }
  return config;
}

ConnectorState require_editable(const worker::ClusterState& cluster_state,
                                const std::string& name) {
  ConnectorState connector_state = require_supported(cluster_state, name);
  require_no_file(name, connector_state);
  if (worker::is_pipeline(*connector_state.desired.config)) {
    throw Refusal(400, "{} is a pipeline. Change it with PUT /pipelines/{}", name,
                  percent_encoded(name));
  }
  return connector_state;
}

// `before` is the existing connector, if there is one. `given` has only the request's settings,
// with their masks still in place.
Response store_config(Service& service, const std::string& name, const Properties& given,
                      const Properties& config, const std::optional<ConnectorState>& before,
                      Target first_target) {
  require_valid_config(
      service, config,
      {before ? *before->desired.config : Properties(), config::kept_secrets(given, config)});
  const ConnectorState stored = service.store(name, config, before, first_target);
  Response response = Response::of_json(info_of(name, stored), before ? 200 : 201);
  if (!before) {
    response.headers["Location"] = "/connectors/" + percent_encoded(name);
  }
  return response;
}

Response list_connectors(Service& service, const Request& request) {
  const auto [first, last] = request.query.equal_range("expand");
  Json reply = first == last ? Json::array() : Json::object();
  for (const auto& [name, connector_state] : service.connectors()) {
    if (first == last) {
      reply.push_back(name);
      continue;
    }
    Json& parts = reply[name] = Json::object();
    for (auto each = first; each != last; ++each) {
      if (each->second == "status") {
        parts["status"] = status_of(service, name, connector_state);
      } else if (each->second == "info") {
        parts["info"] = info_of(name, connector_state);
      }
    }
  }
  return Response::of_json(reply);
}

Response create_connector(Service& service, const Request& request) {
  const JsonBody body(request, {"name", "config", "initial_state"});
  const std::string name(trim(body.text("name").value_or("")));
  const Properties config = named(config::unmasked(properties_in(body.member("config")), {}), name);
  const Target target = target_named(body.text("initial_state").value_or("RUNNING"));
  if (service.current_cluster_state().connector_state(name)) {
    throw Refusal(409, "Connector {} already exists", name);
  }
  return store_config(service, name, config, config, std::nullopt, target);
}

Response put_config(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const Properties given = named(properties_in(request.json_object()), name);
  const worker::ClusterState& cluster_state = service.current_cluster_state();
  const auto before = cluster_state.connector_state(name)
                          ? std::optional(require_editable(cluster_state, name))
                          : std::nullopt;
  return store_config(service, name, given,
                      config::unmasked(given, before ? *before->desired.config : Properties()),
                      before, Target::kStarted);
}

Response patch_config(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const Json patch = request.json_object();
  const ConnectorState before = require_editable(service.current_cluster_state(), name);
  const Properties& stored = *before.desired.config;
  Properties config = stored;
  Properties given;
  for (const auto& [key, value] : patch.items()) {
    config.erase(config::unmasked_key(key, stored));
    if (!value.is_null()) {
      given.merge(properties_in(Json::object({{key, value}})));
    }
  }
  config.merge(config::unmasked(given, stored));
  return store_config(service, name, given, named(config, name), before, Target::kStarted);
}

Response delete_connector(Service& service, const Request& request) {
  service.remove(request.names.at("name"));
  return {204};
}

Response get_connector(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  return Response::of_json(info_of(name, service.connector(name)));
}

Response get_config(Service& service, const Request& request) {
  return Response::of_json(
      worker::shown_config(*service.connector(request.names.at("name")).desired.config));
}

Response get_tasks(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const ConnectorState connector_state = service.connector(name);
  Json tasks = Json::array();
  if (has_task(connector_state)) {
    tasks.push_back(
        {{"id", {{"connector", name}, {"task", 0}}},
         {"config", worker::shown_config(worker::task_config(*connector_state.desired.config))}});
  }
  return Response::of_json(tasks);
}

Response get_topics(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  if (!service.config().shows_topics) {
    throw Refusal(403, "the worker has topic.tracking.enable=false");
  }
  return Response::of_json(
      Json::object({{name, {{"topics", service.current_cluster_state().topics(name)}}}}));
}

Response reset_topics(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  if (!service.config().shows_topics || !service.config().allows_topic_reset) {
    throw Refusal(403,
                  "the worker has topic.tracking.enable or topic.tracking.allow.reset at false");
  }
  const worker::ClusterState& cluster_state = service.current_cluster_state();
  if (cluster_state.connector_state(name)) {
    require_supported(cluster_state, name);
  }
  for (const std::string& topic : cluster_state.topics(name)) {
    const worker::Record record = worker::topic_record(name, topic, false);
    service.worker().coordinator().post_status(record);
    // Apply it locally too, so that the next request does not see the topic.
    service.worker().cluster_state().apply(record.key, record.value, 0);
  }
  return {202};
}

}  // namespace

void add_connector_routes(const Routes& routes) {
  routes.add("GET", "/connectors", list_connectors);
  routes.add("POST", "/connectors", create_connector);
  routes.add("GET", "/connectors/{name}", get_connector);
  routes.add("DELETE", "/connectors/{name}", delete_connector);
  routes.add("GET", "/connectors/{name}/config", get_config);
  routes.add("PUT", "/connectors/{name}/config", put_config);
  routes.add("PATCH", "/connectors/{name}/config", patch_config);
  routes.add("GET", "/connectors/{name}/tasks", get_tasks);
  routes.add("GET", "/connectors/{name}/topics", get_topics);
  routes.add("PUT", "/connectors/{name}/topics/reset", reset_topics);
}

}  // namespace binwake::api
