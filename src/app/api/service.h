#pragma once

#include "net/http/router.h"
#include "runtime/worker/worker.h"

namespace binwake::api {

using http::Refusal;
using http::Request;
using http::Response;

// The state that all request handlers share, across the HTTP server's threads.
class Service {
 public:
  // Per-connector lock, so that two requests to this worker do not change a connector or its offset
  // at once. The constructor throws Refusal if it times out.
  class ConnectorLock {
   public:
    ConnectorLock(Service& service, std::string name);
    ConnectorLock(const ConnectorLock&) = delete;
    ConnectorLock& operator=(const ConnectorLock&) = delete;
    ~ConnectorLock();

   private:
    Service& service_;
    std::string name_;
  };

  Service(worker::Worker& worker, Log& log, std::stop_token stop)
      : worker_(worker), log_(log), stop_(std::move(stop)) {}

  [[nodiscard]] worker::Worker& worker() const { return worker_; }
  [[nodiscard]] const config::WorkerConfig& config() const { return worker_.config(); }
  [[nodiscard]] Log& log() const { return log_; }
  [[nodiscard]] const std::stop_token& stop() const { return stop_; }

  // Includes every change that any worker made before the call.
  [[nodiscard]] worker::ClusterState& current_cluster_state() const;
  [[nodiscard]] std::map<std::string, worker::ConnectorState> connectors() const;
  // Throws Refusal if it does not exist.
  [[nodiscard]] worker::ConnectorState connector(const std::string& name) const;
  void change(const worker::Coordinator::Decision& decide) const;
  // Creates or changes a connector or a pipeline, whose config has been checked. `before` is what
  // the request found under the name. Throws Refusal if that has changed.
  worker::ConnectorState store(const std::string& name, const config::Properties& config,
                               const std::optional<worker::ConnectorState>& before,
                               worker::Target first_target);
  void remove(const std::string& name);
  // Does not wait for the connector to follow. The caller holds a ConnectorLock.
  void set_target(const std::string& name, worker::Target target,
                  bool only_if_stopped = false) const;

 private:
  worker::Worker& worker_;
  Log& log_;
  std::stop_token stop_;
  std::mutex mutex_;
  std::condition_variable_any released_;
  std::set<std::string> locked_;  // guarded by mutex_
};

// Both throw Refusal if the connector does not exist. The second also throws if binwake cannot run
// the connector.
worker::ConnectorState require_connector(const worker::ClusterState& cluster_state,
                                         const std::string& name);
worker::ConnectorState require_supported(const worker::ClusterState& cluster_state,
                                         const std::string& name);

// Throws Refusal for a pipeline that only its file can change.
void require_no_file(const std::string& name, const worker::ConnectorState& connector_state);

[[nodiscard]] bool is_supported(const worker::ConnectorState& connector_state);
// Trimmed. Empty if the key is not set.
std::string setting_of(const config::Properties& config, const std::string& key);

// Returns every route of docs/openapi.yaml. The service has to outlive the router.
http::Router make_router(Service& service);

// Registers handlers, and binds the service as their first argument.
struct Routes {
  using Handler = Response (*)(Service&, const Request&);

  void add(const char* method, std::string_view pattern, Handler handler,
           http::Router::Audience audience = http::Router::Audience::kUsers) const;

  http::Router& router;
  Service& service;
};

void add_connector_routes(const Routes& routes);
void add_pipeline_routes(const Routes& routes);
void add_lifecycle_routes(const Routes& routes);
void add_offset_routes(const Routes& routes);
void add_plugin_routes(const Routes& routes);
void add_worker_routes(const Routes& routes);
void add_diagnostic_routes(const Routes& routes);
void add_snapshot_routes(const Routes& routes);

}  // namespace binwake::api
