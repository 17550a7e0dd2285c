#include "app/api/request_context.h"
#include "app/api/views.h"
#include "base/text.h"
#include "base/version.h"
#include "runtime/monitor/monitor_server.h"
#include "runtime/worker/cluster_state.h"

namespace binwake {
// Returns an embedded file of console/, or docs/openapi.yaml, by its base name.
std::string_view api_files(std::string_view name);
}  // namespace binwake

namespace binwake::api {
namespace {

Response get_root(Service& service, const Request& /*request*/) {
  return Response::of_json(
      {{"version", version()},
       {"commit", source_commit()},
       {"kafka_cluster_id", or_null(service.worker().coordinator().kafka_cluster_id())}});
}

Response get_health(Service& service, const Request& request) {
  const std::string trouble = service.worker().trouble();
  if (trouble.empty()) {
    return Response::of_json({{"status", "healthy"}, {"message", "The worker is ready."}});
  }
  const std::string reason = request.is_authenticated ? ": " + trouble : "";
  return Response::of_json({{"status", service.worker().has_started() ? "unhealthy" : "starting"},
                            {"message", fmt::format("The worker is not ready{}.", reason)}},
                           503);
}

// An unhealthy connector leaves the worker ready, because the API is needed to fix it.
monitor::Readiness read_readiness(const Service& service) {
  Json unhealthy = Json::object();
  for (const auto& [name, reading] : service.worker().metrics_snapshots()) {
    if (!is_healthy(reading.health)) {
      unhealthy[name] = {{"status", health_name(reading.health)}, {"detail", reading.detail}};
    }
  }
  const std::string trouble = service.worker().trouble();
  const char* status = unhealthy.empty() ? "ready" : "degraded";
  return {trouble.empty(),
          trouble.empty() ? status : "unready",
          {{"detail", trouble}, {"connectors", unhealthy}}};
}

std::string read_metrics(const Service& service) {
  worker::Worker& worker = service.worker();
  monitor::WorkerMetrics figures{worker.trouble().empty(), worker.report_store().workers().size()};
  for (const auto& [name, connector_state] : worker.cluster_state().connector_states()) {
    if (connector_state.desired.config && !is_supported(connector_state)) {
      ++figures.unsupported_connectors;
    } else if (connector_state.desired.config && worker.report_store().is_unassigned(name)) {
      ++figures.unassigned_connectors;
    }
  }
  return monitor::write_metrics(worker.metrics_snapshots(), figures);
}

Json describe_level(const worker::LoggerLevel& logger) {
  return {{"level", logger.level}, {"last_modified", or_null(logger.epoch_millis)}};
}

Response list_loggers(Service& service, const Request& /*request*/) {
  Json loggers = Json::object();
  for (const auto& [name, logger] : service.current_cluster_state().loggers()) {
    loggers[name] = describe_level(logger);
  }
  return Response::of_json(loggers);
}

Response get_logger(Service& service, const Request& request) {
  const std::string& name = request.names.at("logger");
  const auto loggers = service.current_cluster_state().loggers();
  if (!loggers.contains(name)) {
    throw Refusal(404, "Logger {} not found.", name);
  }
  return Response::of_json(describe_level(loggers.at(name)));
}

Response set_logger(Service& service, const Request& request) {
  const std::string& given = request.names.at("logger");
  const std::string name = equal_ignoring_case(given, "root") ? "root" : given;
  const std::optional<std::string> level = JsonBody(request, {"level"}).text("level");
  if (!level || !worker::parse_log_level(to_upper(*level))) {
    throw Refusal(level ? 404 : 400, "level has to be DEBUG, INFO, WARN, ERROR or OFF");
  }
  const worker::Record record = worker::logger_record(name, to_upper(*level));
  if (to_lower(request.parameter("scope").value_or("")) == "cluster") {
    service.change([&] { return std::vector{record}; });
    return {204};
  }
  service.current_cluster_state().apply(record.key, record.value, 0);
  return Response::of_json(Json::array({name}));
}

Response serve_file(const std::string& name) {
  static const std::map<std::string, std::string> types = {{"css", "text/css"},
                                                           {"html", "text/html"},
                                                           {"js", "text/javascript"},
                                                           {"svg", "image/svg+xml"},
                                                           {"yaml", "application/yaml"}};
  const std::string_view bytes = api_files(name);
  if (bytes.empty()) {
    throw Refusal(404, "HTTP 404 Not Found");
  }
  return {200,
          std::string(bytes),
          {{"Content-Type", types.at(name.substr(name.rfind('.') + 1)) + "; charset=utf-8"}}};
}

Response get_console(Service& /*service*/, const Request& request) {
  // The console uses relative URLs, to work behind a proxy, so it needs the trailing slash.
  if (!request.path.ends_with('/')) {
    return {302, "", {{"Location", "ui/"}}};
  }
  return serve_file("index.html");
}

Response get_console_file(Service& /*service*/, const Request& request) {
  return serve_file(request.names.at("file"));
}

Response get_openapi(Service& /*service*/, const Request& /*request*/) {
  return serve_file("openapi.yaml");
}

}  // namespace

void add_worker_routes(const Routes& routes) {
  using enum http::Router::Audience;
  routes.add("GET", "/", get_root);
  routes.add("GET", "/health", get_health, kAnyone);
  routes.add("GET", "/admin/loggers", list_loggers, kAdmins);
  routes.add("GET", "/admin/loggers/{logger}", get_logger, kAdmins);
  routes.add("PUT", "/admin/loggers/{logger}", set_logger, kAdmins);
  // These files hold no user data, so they need no login.
  routes.add("GET", "/ui", get_console, kAnyone);
  routes.add("GET", "/ui/{file}", get_console_file, kAnyone);
  routes.add("GET", "/openapi.yaml", get_openapi, kAnyone);
  monitor::add_monitor_routes(routes.router,
                              std::bind_front(read_readiness, std::cref(routes.service)),
                              std::bind_front(read_metrics, std::cref(routes.service)));
}

}  // namespace binwake::api
