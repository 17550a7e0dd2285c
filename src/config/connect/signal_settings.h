#pragma once

#include "config/connect/reader.h"
#include "model/kafka_options.h"
#include "model/pipeline_spec.h"

namespace binwake::config {

// The signal channels other than the signal table, which the source reads.
struct SignalSettings {
  std::optional<std::string> file;
  std::optional<kafka::SignalTopicOptions> topic;
};

SignalSettings read_signal_settings(Reader& reader, PipelineSpec& options, bool to_stdout);
void read_notification_settings(Reader& reader, PipelineSpec& options);

}  // namespace binwake::config
