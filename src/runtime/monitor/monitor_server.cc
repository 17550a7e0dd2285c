#include "runtime/monitor/monitor_server.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>

#include "base/ranges.h"
#include "base/unicode.h"
#include "base/version.h"

namespace binwake::monitor {
namespace {

using Labels = std::vector<prometheus::ClientMetric::Label>;
using Families = std::map<std::string, prometheus::MetricFamily>;

class Exposition {
 public:
  // A name that ends in _total makes a counter. An unknown value is omitted.
  template <typename Number>
  void add(const std::string& name, const char* help, Labels labels, std::optional<Number> value) {
    if (value) {
      add(name, help, std::move(labels), *value);
    }
  }

  template <typename Number>
  void add(const std::string& name, const char* help, Labels labels, Number value) {
    using prometheus::MetricType;
    prometheus::MetricFamily& family = families_[name];
    family.name = name;
    family.help = help;
    family.type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
    prometheus::ClientMetric& metric = family.metric.emplace_back();
    metric.label = std::move(labels);
    metric.counter.value = metric.gauge.value = static_cast<double>(value);
  }

  [[nodiscard]] std::string text() const {
    return prometheus::TextSerializer().Serialize(
        map_to_vector(families_, &Families::value_type::second));
  }

 private:
  Families families_;
};

void add_snapshot(Exposition& out, const Labels& own,
                  const std::optional<SnapshotMetrics>& snapshot) {
  out.add("binwake_snapshot_running", "1 while a snapshot is read.", own, snapshot.has_value());
  if (!snapshot) {
    return;
  }
  out.add("binwake_snapshot_rows", "Rows that the snapshot has published.", own, snapshot->rows);
  if (snapshot->estimated_rows > 0) {
    out.add("binwake_snapshot_estimated_rows", "The server's estimate of all its rows.", own,
            snapshot->estimated_rows);
  }
  out.add("binwake_snapshot_tables", "Its tables.", own, snapshot->table_count);
  out.add("binwake_snapshot_done_tables", "Its tables that have been read.", own,
          std::max<size_t>(snapshot->table_number, 1) - 1);
  out.add("binwake_snapshot_left_seconds", "An estimate of its time left.", own,
          snapshot->seconds_left);
}

void add_connector(Exposition& out, const std::string& name, const MetricsSnapshot& metrics) {
  const Labels own = {{"connector", valid_utf8(name)}};
  for (const Health health : all_healths()) {
    out.add("binwake_connector_state", "1 for the state that the connector is in.",
            {own[0], {"state", std::string(health_name(health))}}, health == metrics.health);
  }
  out.add("binwake_connector_healthy", "0 while it is starting, reconnecting, stuck or failed.",
          own, is_healthy(metrics.health));
  out.add("binwake_lag_seconds", "The age of the oldest change that is not yet published.", own,
          metrics.lag_seconds);
  out.add("binwake_lag_bytes", "The binlog after the stored offset.", own, metrics.lag_bytes);
  out.add("binwake_binlog_left_seconds", "Until the server may purge the binlog that is needed.",
          own, metrics.binlog_seconds_left);
  out.add("binwake_checkpoint_age_seconds", "Since the offset was last stored.", own,
          metrics.checkpoint_age_seconds);
  out.add("binwake_queue_records", "Records that Kafka has not acknowledged.", own,
          metrics.queue.records);
  out.add("binwake_queue_bytes", "Their bytes.", own, metrics.queue.bytes);
  out.add("binwake_queue_use_ratio", "How full the queue is, from 0 to 1.", own, metrics.queue.use);
  out.add("binwake_reconnects_total", "Times that the link to MySQL or Kafka was lost.", own,
          metrics.reconnects);
  out.add("binwake_skipped_events_total", "Events that a setting or a command has skipped.", own,
          metrics.skips);
  for (const TableMetrics& table : metrics.tables) {
    const Labels labels = {
        own[0], {"database", valid_utf8(table.id.database)}, {"table", valid_utf8(table.id.name)}};
    out.add("binwake_rows_total", "Rows that were handed to the sink.", labels, table.rows);
    out.add("binwake_bytes_total", "The bytes of their records.", labels, table.bytes);
  }
  add_snapshot(out, own, metrics.snapshot);
}

void add_process(Exposition& out) {
  out.add("binwake_build_info", "Its version.", {{"version", std::string(version())}}, 1);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const auto seconds = [](const timeval& time) {
    return static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
  };
  out.add("process_cpu_seconds_total", "User and system CPU time.", {},
          seconds(usage.ru_utime) + seconds(usage.ru_stime));
  int64_t all_pages = 0;
  int64_t resident_pages = 0;
  if (std::ifstream("/proc/self/statm") >> all_pages >> resident_pages) {
    out.add("process_resident_memory_bytes", "Resident memory.", {},
            resident_pages * sysconf(_SC_PAGESIZE));
  }
}

http::Router make_router(const std::string& name, const ConnectorMetrics& metrics) {
  const auto readiness = [&metrics] {
    const auto [health, detail] = metrics.health();
    return Readiness{is_healthy(health), std::string(health_name(health)), {{"detail", detail}}};
  };
  const auto exposition = [name, &metrics] {
    return write_metrics({{name, metrics.read()}}, std::nullopt);
  };
  http::Router router;
  add_monitor_routes(router, readiness, exposition);
  return router;
}

}  // namespace

std::string write_metrics(const MetricsByConnector& connectors,
                          const std::optional<WorkerMetrics>& worker) {
  Exposition out;
  add_process(out);
  for (const auto& [name, metrics] : connectors) {
    add_connector(out, name, metrics);
  }
  if (worker) {
    out.add("binwake_worker_ready", "1 while this worker can run connectors.", {},
            worker->is_ready);
    out.add("binwake_cluster_workers", "Workers that report.", {}, worker->workers);
    out.add("binwake_cluster_unassigned_connectors", "Connectors that no worker reports on.", {},
            worker->unassigned_connectors);
    out.add("binwake_cluster_unsupported_connectors", "Connectors of other classes.", {},
            worker->unsupported_connectors);
  }
  return out.text();
}

void add_monitor_routes(http::Router& router, std::function<Readiness()> readiness,
                        std::function<std::string()> metrics) {
  using enum http::Router::Audience;
  using http::Request;
  using http::Response;
  const auto live = [](const Request& /*request*/) {
    return Response::of_json({{"status", "alive"}});
  };
  const auto ready = [readiness = std::move(readiness)](const Request& request) {
    const Readiness found = readiness();
    Json reply = {{"status", found.status}};
    if (request.is_authenticated) {
      reply.update(found.details);
    }
    return Response::of_json(reply, found.is_ready ? 200 : 503);
  };
  router.add("GET", "/health/live", live, kAnyone);
  router.add("GET", "/health/ready", ready, kAnyone);
  router.add("GET", "/metrics", [metrics = std::move(metrics)](const Request& /*request*/) {
    return Response{200, metrics(), {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}};
  });
}

MonitorServer::MonitorServer(const http::Options& options, const std::string& name,
                             const ConnectorMetrics& metrics, Log& log)
    : router_(make_router(name, metrics)), server_(options, router_, log) {}

}  // namespace binwake::monitor
