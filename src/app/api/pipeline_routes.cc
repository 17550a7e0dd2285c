#include "app/api/validation.h"
#include "app/api/views.h"
#include "base/binary_text.h"
#include "base/text.h"
#include "runtime/worker/pipeline_secrets.h"
#include "runtime/worker/served_pipeline.h"

namespace binwake::api {
namespace {

namespace native = config::native;

// A page of another site can send neither type without the browser asking this worker first.
native::Values pipeline_in(const Request& request) {
  static const Pattern yaml_type(R"(\s*(application|text)/(x-)?yaml\s*(;.*)?)");
  static const Pattern json_type(R"(\s*application/json\s*(;.*)?)");
  const std::string type = request.header("content-type");
  if (!yaml_type.matches(type) && !json_type.matches(type)) {
    throw Refusal(415,
                  "send a pipeline file with the header Content-Type: application/yaml, as in curl "
                  "-H 'Content-Type: application/yaml' --data-binary @shop.yaml");
  }
  std::string text = config::decode_text(request.body, "body");
  // YAML reads all JSON but a character that is escaped as two surrogates.
  if (json_type.matches(type) && to_lower(text).find("\\ud") != std::string::npos) {
    text = request.json_object().dump();
  }
  try {
    return worker::parse_served_pipeline(text, "body");
  } catch (const UsageError& error) {
    if (!yaml_type.matches(type) || text.find('\n') != std::string::npos) {
      throw;
    }
    throw UsageError("{}. The body is one line: with curl, use --data-binary in place of -d",
                     error.message());
  }
}

worker::ConnectorState require_pipeline(const Service& service, const std::string& name) {
  std::optional<worker::ConnectorState> found =
      service.current_cluster_state().connector_state(name);
  if (!found) {
    throw Refusal(404, "there is no pipeline {}. GET /pipelines lists them", name);
  }
  if (!worker::is_pipeline(*found->desired.config)) {
    throw Refusal(404, "{} is a connector, and not a pipeline. It is at /connectors/{}", name,
                  percent_encoded(name));
  }
  return std::move(*found);
}

native::Pipeline read_request_pipeline(const Service& service, native::Values& values,
                                       const native::Values& stored) {
  config::Diagnostics diagnostics;
  worker::restore_masked_secrets(values, stored, diagnostics);
  setup::throw_if_invalid(diagnostics);
  return worker::read_served_pipeline(values, worker::PipelineOrigin::kApi, service.config(),
                                      service.log());
}

Response store_pipeline(Service& service, const std::string& name, const native::Values& values,
                        const native::Pipeline& pipeline,
                        const std::optional<worker::ConnectorState>& before) {
  const config::Properties config = worker::pipeline_config(name, values, pipeline);
  require_usable_pipeline(service, config, pipeline);
  service.store(name, config, before, worker::Target::kStarted);
  Response response = Response::of_json(worker::masked_pipeline(config), before ? 200 : 201);
  if (!before) {
    response.headers["Location"] = "/pipelines/" + percent_encoded(name);
  }
  return response;
}

Response create_pipeline(Service& service, const Request& request) {
  native::Values values = pipeline_in(request);
  const native::Pipeline pipeline = read_request_pipeline(service, values, {});
  const std::string& database = pipeline.source.database;
  const std::string of_replica = database.empty() ? "replica" : database + "-replica";
  const std::string name = pipeline.name.empty() ? of_replica : pipeline.name;
  if (const auto existing = service.current_cluster_state().connector_state(name)) {
    require_no_file(name, *existing);
    throw Refusal(409,
                  "the name {} is taken. Give the pipeline another name, or change a pipeline with "
                  "PUT /pipelines/{}",
                  name, percent_encoded(name));
  }
  return store_pipeline(service, name, values, pipeline, std::nullopt);
}

Response put_pipeline(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const auto before = service.current_cluster_state().connector_state(name);
  native::Values stored;
  if (before) {
    require_no_file(name, *before);
    if (!worker::is_pipeline(*before->desired.config)) {
      throw Refusal(409, "a connector has the name {}. Give the pipeline another name", name);
    }
    stored = worker::stored_values(*before->desired.config);
  }
  native::Values values = pipeline_in(request);
  const native::Pipeline pipeline = read_request_pipeline(service, values, stored);
  // The path does not rename it, since the same file has to find its state under `run` too.
  if (!pipeline.name.empty() && pipeline.name != name) {
    throw Refusal(400,
                  "this pipeline is named {0}. Send it to /pipelines/{1}, or write name: {2} in it",
                  pipeline.name, percent_encoded(pipeline.name), name);
  }
  return store_pipeline(service, name, values, pipeline, before);
}

Response list_pipelines(Service& service, const Request& /*request*/) {
  Json pipelines = Json::object();
  for (const auto& [name, connector_state] : service.connectors()) {
    const worker::DesiredState& desired = connector_state.desired;
    if (worker::is_pipeline(*desired.config)) {
      Json& entry = pipelines[name] = origin_of(desired);
      entry["pipeline"] = worker::masked_pipeline(*desired.config);
    }
  }
  return Response::of_json(pipelines);
}

Response get_pipeline(Service& service, const Request& request) {
  const worker::DesiredState desired = require_pipeline(service, request.names.at("name")).desired;
  if (desired.file && desired.file->values.empty()) {
    throw Refusal(409, "{}", desired.file->problem);
  }
  return Response::of_json(worker::masked_pipeline(*desired.config));
}

Response delete_pipeline(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  require_pipeline(service, name);
  service.remove(name);
  return {204};
}

}  // namespace

void add_pipeline_routes(const Routes& routes) {
  routes.add("GET", "/pipelines", list_pipelines);
  routes.add("POST", "/pipelines", create_pipeline);
  routes.add("GET", "/pipelines/{name}", get_pipeline);
  routes.add("PUT", "/pipelines/{name}", put_pipeline);
  routes.add("DELETE", "/pipelines/{name}", delete_pipeline);
  routes.router.explain_missing("/pipelines/",
                                "there is no such route. A pipeline's status, stop, rewind and the "
                                "rest are under /connectors/NAME, as in /connectors/NAME/status");
}

}  // namespace binwake::api
