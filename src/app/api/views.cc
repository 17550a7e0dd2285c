#include "app/api/views.h"

#include "base/version.h"

namespace binwake::api {
namespace {

constexpr const char* kUnsupported =
    "unsupported: binwake runs only MySQL and MariaDB sources, and leaves this connector as it is";

const char* type_of(const worker::ConnectorState& connector_state) {
  if (is_supported(connector_state)) {
    return "source";
  }
  const config::Properties& config = *connector_state.desired.config;
  return config.contains("topics") || config.contains("topics.regex") ? "sink" : "source";
}

Json state_of(const worker::State& state, Json tree) {
  tree["state"] = state.word;
  tree["worker_id"] = state.worker;
  if (!state.trace.empty()) {
    tree["trace"] = state.trace;
  }
  tree["version"] = version();
  return tree;
}

// A status that Kafka Connect wrote is stale, so it reads as UNASSIGNED.
worker::State own_state(const std::optional<worker::State>& state) {
  return state && state->revision >= 0 ? *state : worker::State{"UNASSIGNED"};
}

std::string first_setting(const config::Properties& config, const std::string& key,
                          const std::string& old_key) {
  return setting_of(config, config.contains(key) ? key : old_key);
}

}  // namespace

bool has_task(const worker::ConnectorState& connector_state) {
  return is_supported(connector_state) &&
         connector_state.desired.target != worker::Target::kStopped;
}

Json info_of(const std::string& name, const worker::ConnectorState& connector_state) {
  Json tasks = Json::array();
  if (has_task(connector_state)) {
    tasks.push_back({{"connector", name}, {"task", 0}});
  }
  return {{"name", name},
          {"config", worker::shown_config(*connector_state.desired.config)},
          {"tasks", tasks},
          {"type", type_of(connector_state)}};
}

Json status_of(const Service& service, const std::string& name,
               const worker::ConnectorState& connector_state) {
  const bool runs = is_supported(connector_state);
  // A worker that is killed or cut off leaves its last status behind.
  const bool is_unassigned = service.worker().report_store().is_unassigned(name);
  const auto present = [&](const std::optional<worker::State>& stored) {
    const worker::State state = own_state(stored);
    return is_unassigned && state.word == "RUNNING" ? worker::State{"UNASSIGNED", "", state.worker}
                                                    : state;
  };
  Json tasks = Json::array();
  if (runs && connector_state.task) {
    tasks.push_back(state_of(present(connector_state.task), {{"id", 0}}));
  }
  return {{"name", name},
          {"connector", state_of(runs ? present(connector_state.connector)
                                      : worker::State{"UNASSIGNED", kUnsupported},
                                 Json::object())},
          {"tasks", tasks},
          {"type", type_of(connector_state)}};
}

Json origin_of(const worker::DesiredState& desired) {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? Json() : Json(text);
  };
  return {{"destination", unless_empty(worker::destination_of(*desired.config))},
          {"file", unless_empty(desired.file ? desired.file->path : "")},
          {"file_problem", unless_empty(desired.file ? desired.file->problem : "")}};
}

Json summary_of(const Service& service, const std::string& name,
                const worker::ConnectorState& connector_state, size_t points) {
  const worker::ReportStore& report_store = service.worker().report_store();
  const config::Properties& config = *connector_state.desired.config;
  const Json metrics = is_supported(connector_state) ? report_store.latest(name) : Json();
  Json series = Json::array();
  for (const worker::ReportStore::Point& point : report_store.points(name, points)) {
    series.push_back({{"time_ms", point.epoch_millis},
                      {"lag_seconds", or_null(point.lag_seconds)},
                      {"rows_per_second", point.rates.rows_per_second},
                      {"bytes_per_second", point.rates.bytes_per_second}});
  }
  Json summary = {
      {"name", name},
      {"health", is_supported(connector_state) ? "unassigned" : "unsupported"},
      {"is_well", !is_supported(connector_state)},
      {"detail", is_supported(connector_state) ? "no worker reports on it" : kUnsupported},
      {"worker_id", metrics.is_null() ? Json() : Json(own_state(connector_state.connector).worker)},
      {"class", setting_of(config, "connector.class")},
      {"hostname", setting_of(config, "database.hostname")},
      {"port", setting_of(config, "database.port")},
      {"topic_prefix", first_setting(config, "topic.prefix", "database.server.name")},
      {"vitals", metrics},
      {"series", std::move(series)},
  };
  summary.update(origin_of(connector_state.desired));
  for (const char* member : {"health", "is_well", "detail"}) {
    if (metrics.contains(member)) {
      summary[member] = metrics.at(member);
      summary["vitals"].erase(member);
    }
  }
  return summary;
}

}  // namespace binwake::api
