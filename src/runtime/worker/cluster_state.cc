#include "runtime/worker/cluster_state.h"

#include "base/ranges.h"

namespace binwake::worker {

void ClusterState::apply(const std::string& key, std::optional<std::string_view> value,
                         int64_t offset) {
  std::optional<ParsedRecord> parsed;
  try {
    parsed = read_record(key, value);
  } catch (const Error& error) {
    log_.warn("the record with the key {} is left aside: {}", key, error.what());
  }
  if (!parsed) {
    return;
  }
  {
    const std::scoped_lock lock(mutex_);
    update(*parsed, offset);
  }
  changed_.notify_all();
  if (!std::holds_alternative<ParsedRecord::Topic>(parsed->what)) {
    on_change_();
  }
}

void ClusterState::update(const ParsedRecord& parsed, int64_t offset) {
  if (const auto* logger = std::get_if<ParsedRecord::Logger>(&parsed.what)) {
    if (is_live_) {
      loggers_[parsed.name] = {logger->level, Clock().epoch_millis()};
    }
    return;
  }
  if (const auto* topic = std::get_if<ParsedRecord::Topic>(&parsed.what)) {
    if (topic->is_used) {
      topics_[parsed.name].insert(topic->name);
    } else if (topics_[parsed.name].erase(topic->name); topics_[parsed.name].empty()) {
      topics_.erase(parsed.name);
    }
    return;
  }
  ConnectorState& connector_state = connector_states_[parsed.name];
  DesiredState& desired = connector_state.desired;
  if (const auto* status = std::get_if<ParsedRecord::Status>(&parsed.what)) {
    (status->is_task ? connector_state.task : connector_state.connector) = status->state;
  } else {
    desired.revision = offset;
  }
  if (const auto* given = std::get_if<ParsedRecord::Config>(&parsed.what)) {
    if (given->config) {
      desired.created_revision =
          desired.config && !desired.file ? desired.created_revision : offset;
      desired.file = nullptr;
      desired.config = std::make_shared<const config::Properties>(*given->config);
    } else {
      desired = {};
    }
  } else if (const auto* target = std::get_if<Target>(&parsed.what)) {
    desired.target = *target;
  } else if (const auto* restart = std::get_if<ParsedRecord::Restart>(&parsed.what)) {
    ++(restart->is_only_if_failed ? desired.restarts_if_failed : desired.restarts);
  }
  settle(parsed.name);
}

// Gives a connector without a config record its file, and drops an entry that says nothing.
void ClusterState::settle(const std::string& name) {
  ConnectorState& connector_state = connector_states_[name];
  DesiredState& desired = connector_state.desired;
  if (!desired.config || desired.file) {
    desired.file = find_or(files_, name);
    desired.config = {desired.file, desired.file ? &desired.file->config : nullptr};
  }
  // Keep an entry that has only a target state: its first record comes before the config.
  if (!desired.config && desired.target == Target::kStarted && !connector_state.connector &&
      !connector_state.task) {
    connector_states_.erase(name);
  }
}

void ClusterState::set_files(PipelineFiles files) {
  {
    const std::scoped_lock lock(mutex_);
    files.swap(files_);
    for (const PipelineFiles* each : {&files, &files_}) {
      for (const auto& [name, file] : *each) {
        settle(name);
      }
    }
  }
  changed_.notify_all();
  on_change_();
}

void ClusterState::finish_replay() {
  const std::scoped_lock lock(mutex_);
  is_live_ = true;
}

std::map<std::string, ConnectorState> ClusterState::connector_states() const {
  const std::scoped_lock lock(mutex_);
  return connector_states_;
}

std::optional<ConnectorState> ClusterState::connector_state(const std::string& name) const {
  return await(name, [](const ConnectorState& /*connector_state*/) { return true; }, Millis(0), {});
}

std::optional<ConnectorState> ClusterState::await(
    const std::string& name, const std::function<bool(const ConnectorState&)>& holds,
    Millis timeout, const std::stop_token& stop) const {
  const auto is_known = [&] {
    return connector_states_.contains(name) && connector_states_.at(name).desired.config;
  };
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, stop, timeout,
                    [&] { return !is_known() || holds(connector_states_.at(name)); });
  return is_known() ? std::optional(connector_states_.at(name)) : std::nullopt;
}

std::set<std::string> ClusterState::topics(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  return find_or(topics_, name);
}

bool ClusterState::has_topic(const std::string& name, const std::string& topic) const {
  const std::scoped_lock lock(mutex_);
  return topics_.contains(name) && topics_.at(name).contains(topic);
}

std::map<std::string, LoggerLevel> ClusterState::loggers() const {
  const std::scoped_lock lock(mutex_);
  return loggers_;
}

std::optional<Log::Level> parse_log_level(const std::string& name) {
  using enum Log::Level;
  static const std::map<std::string, Log::Level> levels = {
      {"ALL", kDebug}, {"TRACE", kDebug}, {"DEBUG", kDebug}, {"INFO", kInfo},
      {"WARN", kWarn}, {"ERROR", kError}, {"FATAL", kError}, {"OFF", kOff}};
  return levels.contains(name) ? std::optional(levels.at(name)) : std::nullopt;
}

Log::Level level_for(const std::map<std::string, LoggerLevel>& loggers,
                     const std::string& connector) {
  std::string chosen = "root";
  for (const std::string& name : {std::string("io.debezium"), "connector." + connector}) {
    chosen = !connector.empty() && loggers.contains(name) ? name : chosen;
  }
  return parse_log_level(loggers.at(chosen).level).value_or(Log::Level::kInfo);
}

}  // namespace binwake::worker
