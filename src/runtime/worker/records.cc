#include "runtime/worker/records.h"

#include <array>

#include "base/json_tree.h"
#include "base/pattern.h"
#include "base/version.h"
#include "config/connect/worker_config.h"
#include "runtime/worker/pipeline_config.h"

namespace binwake::worker {
namespace {

// In the order of Target.
constexpr std::array<std::string_view, 3> kTargets = {"STARTED", "PAUSED", "STOPPED"};

Record state_record(std::string key, const std::optional<State>& state) {
  if (!state) {
    return {std::move(key)};
  }
  return {std::move(key), to_text({
                              {"state", state->word},
                              {"trace", state->trace.empty() ? Json() : Json(state->trace)},
                              {"worker_id", state->worker},
                              {"generation", 0},
                              {"version", version()},
                              {"binwake_revision", state->revision},
                          })};
}

std::optional<State> state_in(const Json& value) {
  if (value.is_null()) {
    return std::nullopt;
  }
  return State{value.at("state"), member<std::string>(value, "trace").value_or(""),
               value.at("worker_id"), value.value("binwake_revision", int64_t{-1})};
}

std::optional<config::Properties> config_in(const Json& value) {
  if (value.is_null()) {
    return std::nullopt;
  }
  config::Properties config;
  for (const auto& [key, text] : value.at("properties").items()) {
    config[key] = text.is_null() ? "" : text.get<std::string>();
  }
  return config;
}

Target target_in(const Json& value) {
  if (value.is_null()) {
    return Target::kStarted;
  }
  const auto word = member<std::string>(value, "state.v2").value_or(value.at("state"));
  const auto* found = std::ranges::find(kTargets, word);
  if (found == kTargets.end()) {
    throw Error("it has an unknown state");
  }
  return static_cast<Target>(found - kTargets.begin());
}

std::optional<ParsedRecord> interpret(const std::string& key, const Json& value) {
  static const Pattern layout(
      "(?s)(connector|target-state|restart-connector|logger-cluster|status-connector)-(.*)", false);
  static const Pattern of_task("(?s)status-task-(.*)-0", false);
  static const Pattern of_topic("(?s)status-topic-([^:]*):connector-(.*)", false);
  if (const auto parts = of_task.groups(key)) {
    return ParsedRecord{parts->at(0), ParsedRecord::Status{true, state_in(value)}};
  }
  if (const auto parts = of_topic.groups(key)) {
    return ParsedRecord{parts->at(1), ParsedRecord::Topic{parts->at(0), !value.is_null()}};
  }
  const auto parts = layout.groups(key);
  if (!parts) {
    return std::nullopt;
  }
  const std::string& kind = parts->at(0);
  const std::string& name = parts->at(1);
  if (kind == "connector") {
    return ParsedRecord{name, ParsedRecord::Config{config_in(value)}};
  }
  if (kind == "target-state") {
    return ParsedRecord{name, target_in(value)};
  }
  if (kind == "status-connector") {
    return ParsedRecord{name, ParsedRecord::Status{false, state_in(value)}};
  }
  if (value.is_null()) {
    return std::nullopt;
  }
  return kind == "logger-cluster"
             ? ParsedRecord{name, ParsedRecord::Logger{value.at("level")}}
             : ParsedRecord{name, ParsedRecord::Restart{value.value("only-failed", false)}};
}

}  // namespace

Record config_record(const std::string& connector, const config::Properties& config) {
  return {"connector-" + connector, to_text({{"properties", config}})};
}

Record target_record(const std::string& connector, Target target) {
  // Kafka before 3.5 reads only "state", and has no STOPPED.
  return {"target-state-" + connector,
          to_text({{"state", target == Target::kStarted ? "STARTED" : "PAUSED"},
                   {"state.v2", kTargets.at(static_cast<size_t>(target))}})};
}

config::Properties task_config(config::Properties config) {
  if (const config::Plugin* plugin = config::plugin_of(config)) {
    config["task.class"] = plugin->task;
  }
  return config;
}

std::vector<Record> task_records(const std::string& connector, const config::Properties& config,
                                 Target target) {
  if (is_pipeline(config)) {
    return {};
  }
  if (target == Target::kStopped) {
    return {{"commit-" + connector, R"({"tasks":0})"}};
  }
  return {{"task-" + connector + "-0", to_text({{"properties", task_config(config)}})},
          {"commit-" + connector, R"({"tasks":1})"}};
}

std::vector<Record> deletion_records(const std::string& connector) {
  return {{"connector-" + connector}, {"target-state-" + connector}};
}

Record restart_record(const std::string& connector, bool includes_tasks, bool is_only_if_failed) {
  return {"restart-connector-" + connector,
          to_text({{"include-tasks", includes_tasks}, {"only-failed", is_only_if_failed}})};
}

Record logger_record(const std::string& logger, const std::string& level) {
  return {"logger-cluster-" + logger, to_text({{"level", level}})};
}

Record connector_state_record(const std::string& connector, const std::optional<State>& state) {
  return state_record("status-connector-" + connector, state);
}

Record task_state_record(const std::string& connector, const std::optional<State>& state) {
  return state_record("status-task-" + connector + "-0", state);
}

Record topic_record(const std::string& connector, const std::string& topic, bool is_used) {
  const Json value = {{"name", topic},
                      {"connector", connector},
                      {"task", 0},
                      {"discoverTimestamp", Clock().epoch_millis()}};
  return {fmt::format("status-topic-{}:connector-{}", topic, connector),
          is_used ? std::optional(to_text({{"topic", value}})) : std::nullopt};
}

std::optional<ParsedRecord> read_record(const std::string& key,
                                        std::optional<std::string_view> value) {
  try {
    return interpret(key, value ? parse_object(*value) : Json());
  } catch (const Json::exception&) {
    // The JSON library's message may quote a secret.
    throw Error("its value lacks Kafka Connect's form");
  }
}

}  // namespace binwake::worker
