#pragma once

#include <functional>

#include "destination/sink.h"
#include "destination/stdout/line_sink.h"
#include "model/pipeline_spec.h"

namespace binwake::operations {

// Callbacks for what a connector sends and stores.
struct Observer {
  std::shared_ptr<ConnectorMetrics> metrics = std::make_shared<ConnectorMetrics>();
  // Optional, and called on the connector's thread: on_topic about once a second for each topic in
  // use, and on_batch before each batch is sent.
  std::function<void(const std::string&)> on_topic;
  std::function<void(const RecordBatch&)> on_batch;

  // Wraps the sink, so that it reports to this observer.
  [[nodiscard]] std::unique_ptr<destination::Sink> watch(
      std::unique_ptr<destination::Sink> sink) const;
};

// What the host command, `run` or `serve`, adds to a connector's config.
struct RunContext {
  // Empty for the default folder.
  std::string state_folder;
  Observer observer;
  std::shared_ptr<destination::LineSink::SharedOutput> output =
      std::make_shared<destination::LineSink::SharedOutput>();
  // Set only on a cluster. Throws unless the connector is assigned to this worker.
  std::function<void(const std::stop_token&)> verify_assignment;
  std::string worker_id;

  [[nodiscard]] bool is_on_cluster() const { return verify_assignment != nullptr; }
};

}  // namespace binwake::operations
