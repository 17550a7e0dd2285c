#include <algorithm>

#include "app/api/request_context.h"
#include "app/api/views.h"
#include "base/ranges.h"
#include "base/version.h"
#include "commands/doctor/examination.h"
#include "config/time_parser.h"
#include "model/topic_name.h"
#include "runtime/operations/history_listing.h"
#include "runtime/operations/replica_spec.h"

namespace binwake::api {
namespace {

Response get_overview(Service& service, const Request& /*request*/) {
  constexpr size_t kPoints = 40;
  const config::WorkerConfig& config = service.config();
  Json connectors = Json::array();
  if (service.worker().has_started()) {
    for (const auto& [name, connector_state] : service.connectors()) {
      connectors.push_back(summary_of(service, name, connector_state, kPoints));
    }
  }
  const auto workers = map_to_vector(
      service.worker().report_store().workers(),
      [](const auto& each) { return Json{{"id", each.id}, {"connectors", each.connectors}}; });
  const std::string trouble = service.worker().trouble();
  return Response::of_json({
      {"version", version()},
      {"now_ms", Clock().epoch_millis()},
      {"worker_id", config.id},
      {"trouble", trouble.empty() ? Json() : Json(trouble)},
      {"group", config.cluster ? Json(config.cluster->workers.group) : Json()},
      {"allows_sample", config.allows_sample},
      {"workers", workers},
      {"connectors", connectors},
  });
}

Response get_connector_metrics(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  return Response::of_json(
      summary_of(service, name, service.connector(name), worker::ReportStore::kPointsMax));
}

Response get_connector_health(Service& service, const Request& request) {
  const std::string& name = request.names.at("name");
  const Json summary =
      summary_of(service, name, require_supported(service.current_cluster_state(), name), 0);
  return Response::of_json({{"status", summary.at("health")}, {"detail", summary.at("detail")}},
                           summary.at("is_well") == true ? 200 : 503);
}

doctor::Checks run_doctor(RequestContext& context, std::chrono::seconds outage) {
  const worker::HostedConfig& hosted = context.config();
  if (hosted.is_replica()) {
    const std::unique_ptr<replica::Target> target = hosted.open_target(context.stop());
    const FormatOptions rules = operations::column_rules_of(*hosted.pipeline(), target->spec());
    return doctor::examine(
        {.endpoint = hosted.source().endpoint, .selection = target->spec().selection}, target.get(),
        outage, context.log(), context.stop(), &rules);
  }
  return doctor::examine(hosted.read_for_doctor(context.log()), hosted.state_folder(), outage,
                         context.log(), context.stop());
}

Response get_checks(Service& service, const Request& request) {
  RequestContext context(service, request);
  const auto outage =
      config::parse_duration("longest_outage", request.parameter("longest_outage").value_or("3d"));
  const doctor::Checks found = run_doctor(context, outage);
  return Response::of_json({{"checks", map_to_vector(found.all(), doctor::to_json)}});
}

Response get_history(Service& service, const Request& request) {
  constexpr size_t kEntriesMax = 500;
  RequestContext context(service, request);
  const std::optional<std::string> wanted = request.parameter("table");
  const operations::StoredConnector& connector = context.stored();
  std::set<std::string> tables;
  std::deque<operations::HistoryEntry> entries;
  size_t count = 0;
  operations::list_history(connector.state(), [&](const operations::HistoryEntry& entry) {
    bool is_wanted = !wanted && entry.tables.empty();
    for (const TableId& id : entry.tables) {
      const bool is_captured = connector.source().selection.has_table(id);
      is_wanted = is_wanted || (wanted ? id.to_string() == wanted : is_captured);
      if (is_captured) {
        tables.insert(id.to_string());
      }
    }
    if (is_wanted && (entries.empty() || !entries.front().is_same_statement(entry))) {
      entries.push_front(entry);
      entries.resize(std::min(++count, kEntriesMax));
    }
  });
  const auto records = map_to_vector(entries, &operations::HistoryEntry::to_json);
  return Response::of_json({{"tables", tables}, {"count", count}, {"records", records}});
}

std::vector<worker::Sample> take_samples(RequestContext& context,
                                         const std::set<std::string>& known,
                                         const std::optional<std::string>& wanted) {
  constexpr size_t kTopicsMax = 50;
  const config::ConnectorConfig& config = context.connector_config();
  const auto is_wanted = [&](const std::string& topic) {
    return wanted ? topic == wanted
                  : topic != legal_topic_name(config.pipeline.format.heartbeat_topic);
  };
  if (!config.kafka) {
    std::vector<worker::Sample> samples = context.service().worker().samples(context.name());
    std::erase_if(samples, [&](const worker::Sample& each) { return !is_wanted(each.topic); });
    return samples;
  }
  // Sample only the connector's own topics, whatever the request names.
  std::set<std::string> topics;
  for (const std::string& topic : known) {
    if (is_wanted(topic) && !context.service().config().has_topic(topic) &&
        topics.size() < kTopicsMax) {
      topics.insert(topic);
    }
  }
  return worker::read_samples(config, topics, context.log(), context.stop());
}

Response get_sample(Service& service, const Request& request) {
  RequestContext context(service, request);
  context.refuse_replica("it has no records to sample", "Query the replica's tables");
  if (!service.config().allows_sample) {
    throw Refusal(403,
                  "a sample shows data, so it needs rest.sample.enable=true in the worker's file");
  }
  const std::set<std::string> topics = service.worker().cluster_state().topics(context.name());
  Json records = Json::array();
  for (const worker::Sample& each : take_samples(context, topics, request.parameter("topic"))) {
    records.push_back({{"topic", each.topic},
                       {"time", iso_time(each.epoch_millis * 1000)},
                       {"key", or_null(each.key)},
                       {"value", or_null(each.value)},
                       {"is_cut", each.is_cut}});
  }
  return Response::of_json({{"topics", topics}, {"records", records}});
}

}  // namespace

void add_diagnostic_routes(const Routes& routes) {
  routes.add("GET", "/overview", get_overview);
  routes.add("GET", "/connectors/{name}/vitals", get_connector_metrics);
  routes.add("GET", "/connectors/{name}/health", get_connector_health);
  routes.add("GET", "/connectors/{name}/doctor", get_checks);
  routes.add("GET", "/connectors/{name}/history", get_history);
  routes.add("GET", "/connectors/{name}/sample", get_sample);
}

}  // namespace binwake::api
