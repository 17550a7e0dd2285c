#pragma once

#include <optional>

#include "base/log.h"
#include "config/connect/converter_settings.h"
#include "config/connect/kafka_settings.h"
#include "config/connect/signal_settings.h"
#include "model/http_options.h"
#include "model/pipeline_spec.h"

namespace binwake::config {

struct ConnectorConfig {
  PipelineSpec pipeline;
  // Absent when records go to stdout.
  std::optional<KafkaSettings> kafka;
  SignalSettings signals;
  EncodingSettings encoding;
  // Filled only if the ConfigRequest sets `needs_consumer` or `listen`.
  kafka::ClientSettings consumer;
  http::Options http;
};

// The config files of a command, and the options that affect how they are read.
struct ConfigRequest {
  std::vector<std::string> paths;
  std::vector<std::string> overrides;
  bool strict = false;
  bool to_stdout = false;
  bool needs_consumer = false;
  std::optional<std::string> listen;
};

ConnectorConfig read_connector_config(Reader& reader, bool to_stdout);

// Logs its warnings, and throws one UsageError that lists every error.
ConnectorConfig load_connector_config(const ConfigRequest& request, Log& log);

}  // namespace binwake::config
