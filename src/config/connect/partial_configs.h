#pragma once

#include <map>

#include "config/connect/converter_settings.h"
#include "config/connector_config.h"
#include "model/format_options.h"

namespace binwake::config {

// The settings needed to find a connector's stored state. No other key is read, so this also works
// for a Debezium connector that binwake could not run.
struct StateConfig {
  std::string name;
  std::string topic_prefix;
  DescriptionStyle description;
  SourceOptions source;
  // Absent for a connector that prints its records.
  std::optional<StateTopics> topics;
  kafka::WorkerOptions workers;
};

// The settings that `doctor` checks.
struct DoctorConfig {
  StateConfig stored;
  FormatOptions format;
  // Empty for a connector that prints its records.
  kafka::ClientSettings producer;
  std::shared_ptr<const plan::TransformChain> transform_chain;
  // Why `run` would refuse the config.
  std::vector<std::string> refusals;
};

StateConfig read_state_config(Reader& reader, bool to_stdout);
// Leaves config errors in `reader` for the caller, because they must not prevent the other checks.
DoctorConfig read_doctor_config(Reader& reader, StateConfig stored, bool to_stdout);

// Both throw UsageError.
DoctorConfig load_doctor_config(const ConfigRequest& request, Log& log);
StateConfig load_state_config(const ConfigRequest& request, Log& log);

// For a connector on a Connect cluster. The request's files and overrides are merged over the
// `cluster` settings. `topics` has only the history topic, and only if its settings are usable.
StateConfig load_cluster_config(const ConfigRequest& request, const std::string& name,
                                const std::map<std::string, std::string>& cluster, Log& log);

// Empty if the config has no `name`.
std::string read_connector_name(const ConfigRequest& request, Log& log);

// The settings needed to consume a connector's topics, whether binwake or Debezium writes them.
struct TopicSourceConfig {
  std::string name;
  FormatOptions format;
  Selection selection;
  // Always has an offset topic and a history topic.
  StateTopics state;
  kafka::ClientSettings consumer;
  bool is_exactly_once = false;
  // Null unless the values are Avro.
  std::shared_ptr<avro::Registry> registry;
};

// Throws UsageError.
TopicSourceConfig load_topic_source_config(const ConfigRequest& request, Log& log);

}  // namespace binwake::config
