#include "state/connect/cluster_connector.h"

#include <nlohmann/json.hpp>

#include "base/binary_text.h"
#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"

namespace binwake::connect {
namespace {

std::string state_in(const std::optional<std::string>& record) {
  if (!record) {
    return "";
  }
  try {
    const Json state = parse_object(*record).value("state", Json());
    return state.is_string() ? state.get<std::string>() : "UNKNOWN";
  } catch (const Error&) {
    return "UNKNOWN";
  }
}

// The next two functions accept a reply of any shape, and give null or "" for a missing part.
Json part(const Json& tree, const char* name) {
  return tree.is_object() ? tree.value(name, Json()) : Json();
}

std::string text_of(const Json& value) {
  if (value.is_null()) {
    return "";
  }
  return value.is_string() ? value.get<std::string>() : to_text(value);
}

Json partition_in(const std::string& key) {
  return Json::parse(key).at(1);
}

}  // namespace

Status Status::of_records(const std::optional<std::string>& connector,
                          const std::optional<std::string>& task) {
  return {state_in(connector), state_in(task)};
}

bool Status::is_active() const {
  if (task == "RUNNING" || task == "PAUSED" || task == "RESTARTING") {
    return true;
  }
  const bool is_down = connector.empty() || connector == "STOPPED" || connector == "FAILED";
  return !is_down && task != "FAILED";
}

ClusterConnector::ClusterConnector(RestClient client, std::string name, std::stop_token stop)
    : client_(std::move(client)),
      name_(std::move(name)),
      path_("/connectors/" + percent_encoded(name_)),
      stop_(std::move(stop)) {
  std::vector<std::string> names;
  for (const Json& each : get("/connectors")) {
    names.push_back(text_of(each));
  }
  if (std::ranges::count(names, name_) == 0) {
    std::ranges::sort(names);
    throw UsageError("{}. Kafka Connect at {} has {}",
                     name_.empty() ? "name the connector, as in binwake rewind NAME --connect URL"
                                   : "there is no connector " + name_,
                     client_.address(), names.empty() ? "none" : join(names, ", "));
  }
}

Json ClusterConnector::get(const std::string& path) const {
  return client_.request("GET", path, nullptr, stop_);
}

std::map<std::string, std::string> ClusterConnector::read_config() const {
  std::map<std::string, std::string> settings;
  const Json config = get(path_ + "/config");
  for (const auto& [key, value] : config.items()) {
    settings[key] = text_of(value);
  }
  return settings;
}

Status ClusterConnector::read_status() const {
  const Json reply = get(path_ + "/status");
  Status status{text_of(part(part(reply, "connector"), "state"))};
  for (const Json& task : part(reply, "tasks")) {
    status.task = text_of(part(task, "state"));
  }
  return status;
}

void ClusterConnector::stop(const std::stop_token& stop) const {
  constexpr Millis kStopTimeMax{120'000};
  try {
    client_.request("PUT", path_ + "/stop");
  } catch (const DeliveryError& error) {
    throw DeliveryError(
        "{}. Before Kafka 3.6, delete the connector and give the worker's file in place of "
        "--connect",
        error.what());
  }
  Clock clock;
  const Instant deadline = clock.now() + kStopTimeMax;
  for (Status status = read_status(); status.connector != "STOPPED" || !status.task.empty();
       status = read_status()) {
    if (clock.now() >= deadline) {
      throw DeliveryError("connector {} is still {} after {} s. Look at its worker's log", name_,
                          status.word(), kStopTimeMax.count() / 1000);
    }
    clock.sleep(Millis(100), stop);
  }
}

void ClusterConnector::resume() const {
  client_.request("PUT", path_ + "/resume");
}

void ClusterConnector::pause() const {
  client_.request("PUT", path_ + "/pause");
}

std::optional<std::string> ClusterConnector::load_offset(const std::string& key) {
  for (const Json& each : part(get(path_ + "/offsets"), "offsets")) {
    if (part(each, "partition") == partition_in(key) && !part(each, "offset").is_null()) {
      return to_text(each.at("offset"));
    }
  }
  return std::nullopt;
}

void ClusterConnector::store_offset(const std::string& key, const std::string& value) {
  alter_offset(key, parse_object(value));
}

void ClusterConnector::erase_offset(const std::string& key) {
  alter_offset(key, nullptr);
}

void ClusterConnector::alter_offset(const std::string& key, const Json& offset) {
  stop_ = {};
  const Json entry = {{"partition", partition_in(key)}, {"offset", offset}};
  client_.request("PATCH", path_ + "/offsets", {{"offsets", Json::array({entry})}});
}

}  // namespace binwake::connect
