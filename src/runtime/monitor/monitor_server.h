#pragma once

#include <map>
#include <string>

#include "model/connector_metrics.h"
#include "net/http/router.h"
#include "net/http/server.h"

namespace binwake::monitor {

// By connector.
using MetricsByConnector = std::map<std::string, MetricsSnapshot>;

// The metrics of the worker itself.
struct WorkerMetrics {
  bool is_ready = false;
  // These count the whole cluster.
  size_t workers = 0;
  size_t unassigned_connectors = 0;
  size_t unsupported_connectors = 0;
};

// In Prometheus's text format.
std::string write_metrics(const MetricsByConnector& connectors,
                          const std::optional<WorkerMetrics>& worker);

struct Readiness {
  bool is_ready = false;
  // One word.
  std::string status;
  // Shown only to authenticated clients.
  Json details = Json::object();
};

// /health/live, /health/ready and /metrics.
void add_monitor_routes(http::Router& router, std::function<Readiness()> readiness,
                        std::function<std::string()> metrics);

// The server behind --listen: the metrics and the health of one pipeline.
class MonitorServer {
 public:
  MonitorServer(const http::Options& options, const std::string& name,
                const ConnectorMetrics& metrics, Log& log);

 private:
  http::Router router_;
  http::Server server_;
};

}  // namespace binwake::monitor
