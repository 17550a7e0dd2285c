#include "cli/run_command.h"

#include <unistd.h>

#include "base/text.h"
#include "cli/environment.h"
#include "kafka/kafka_sink.h"
#include "kafka/stores.h"
#include "pipeline/connector.h"
#include "sink/line_sink.h"
#include "sink/sqlite_store.h"

namespace binwake::cli {
namespace {

// What went to stdout has not reached Kafka, so each destination has a state of its own.
std::string state_file_name(const config::ConnectorConfig& config) {
  std::string name;
  for (const char c : config.pipeline.name) {
    const bool is_safe = is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.';
    name += is_safe ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return name + (config.kafka ? ".kafka.sqlite" : ".stdout.sqlite");
}

pipeline::Destination open_destination(const config::ConnectorConfig& config,
                                       const std::string& state_folder, Log& log,
                                       const std::stop_token& stop) {
  pipeline::Destination destination;
  if (!config.kafka) {
    destination.sink =
        std::make_unique<sink::LineSink>(STDOUT_FILENO, sink::LineSink::Shape::kRecord);
  } else {
    destination.sink = std::make_unique<kafka::KafkaSink>(config.kafka->sink, log, stop);
    if (const auto& topic = config.kafka->offsets) {
      destination.offsets = std::make_shared<kafka::OffsetTopic>(*topic, log, stop);
    }
    if (const auto& topic = config.kafka->history) {
      destination.history = std::make_shared<kafka::HistoryTopic>(*topic, log, stop);
    }
  }
  if (!destination.offsets || !destination.history) {
    const std::filesystem::path folder =
        state_folder.empty() ? default_state_folder() : std::filesystem::path(state_folder);
    const auto local = std::make_shared<sink::SqliteStore>(folder / state_file_name(config));
    destination.offsets = destination.offsets ? destination.offsets : local;
    destination.history = destination.history ? destination.history : local;
  }
  return destination;
}

}  // namespace

void run_command(const RunArguments& arguments, Log& log, const std::stop_token& stop) {
  config::ConnectorConfig config = config::load_connector_config(arguments.config, log);
  config.pipeline.source.until_caught_up = arguments.until_caught_up;
  config.pipeline.source.spill_folder = spill_folder();
  Clock clock;
  pipeline::run_connector(
      config.pipeline, [&] { return open_destination(config, arguments.state_folder, log, stop); },
      clock, log, stop);
}

}  // namespace binwake::cli
