#include "runtime/worker/hosted_config.h"

#include "runtime/operations/options.h"
#include "runtime/setup/load_config.h"
#include "runtime/worker/served_pipeline.h"

namespace binwake::worker {
namespace {

config::native::Pipeline read_desired_pipeline(const config::WorkerConfig& worker,
                                               const DesiredState& desired) {
  // The warnings were logged when the pipeline arrived.
  Log quiet;
  quiet.set_level(Log::Level::kOff);
  if (!desired.file) {
    return read_served_pipeline(stored_values(*desired.config), PipelineOrigin::kApi, worker,
                                quiet);
  }
  if (desired.file->values.empty()) {
    throw UsageError("{}", desired.file->problem);
  }
  config::native::Pipeline pipeline =
      read_served_pipeline(desired.file->values, PipelineOrigin::kFile, worker, quiet);
  pipeline.file = desired.file->path;
  return pipeline;
}

void fit_to_worker(config::ConnectorConfig& config, const config::WorkerConfig& worker,
                   const kafka::WorkerHooks& hooks) {
  PipelineSpec& spec = config.pipeline;
  spec.idle_time_max = spec.source.server_heartbeat = setup::ServedConfig::kIdleTime;
  if (!config.kafka) {
    return;
  }
  config::KafkaSettings& settings = *config.kafka;
  for (kafka::ClientSettings* client :
       {&settings.sink.client, &settings.reader, &settings.workers.link, &config.consumer,
        &settings.state.offsets->writer, &settings.state.offsets->reader,
        &settings.state.history->writer, &settings.state.history->reader}) {
    client->worker_hooks = hooks;
  }
  if (const auto& cluster = worker.cluster) {
    spec.encoding.reserved_topics.insert({cluster->configs.name, cluster->statuses.name,
                                          cluster->offsets.name, cluster->slots.name});
  }
}

}  // namespace

HostedConfig::HostedConfig(const config::WorkerConfig& worker, const DesiredState& desired,
                           std::string state_folder, const kafka::WorkerHooks& hooks)
    : is_from_file_(desired.file != nullptr), state_folder_(std::move(state_folder)) {
  if (!is_pipeline(*desired.config)) {
    connector_.emplace(worker, *desired.config, hooks);
    return;
  }
  config::native::Pipeline pipeline = read_desired_pipeline(worker, desired);
  if (pipeline.stream) {
    fit_to_worker(*pipeline.stream, worker, hooks);
  }
  if (!pipeline.state_folder.empty()) {
    state_folder_ = pipeline.state_folder;
  }
  pipeline.state_folder = state_folder_;
  pipeline_ = std::make_shared<const config::native::Pipeline>(std::move(pipeline));
}

SourceOptions HostedConfig::source() const {
  SourceOptions source;
  if (connector_) {
    source = connector_->read_for_state().source;
  } else {
    source =
        is_replica() ? pipeline_->source_options() : pipeline_->stream_config().pipeline.source;
  }
  source.spill_folder = operations::spill_folder();
  return source;
}

operations::StoredConnector HostedConfig::open_state(Log& log, const std::stop_token& stop) const {
  if (is_replica()) {
    return operations::open_replica_state(*pipeline_, *open_target(stop), log, stop);
  }
  return {connector_ ? connector_->read_for_state()
                     : setup::load_state_config({.pipeline = pipeline_}, log),
          state_folder_, log, stop};
}

config::ConnectorConfig HostedConfig::read(Log& log) const {
  return connector_ ? connector_->read(log) : pipeline_->stream_config();
}

config::DoctorConfig HostedConfig::read_for_doctor(Log& log) const {
  return connector_ ? connector_->read_for_doctor()
                    : setup::load_doctor_config({.pipeline = pipeline_}, log);
}

std::unique_ptr<replica::Target> HostedConfig::open_target(const std::stop_token& stop) const {
  std::unique_ptr<replica::Target> target = operations::parse_target(*pipeline_, is_from_file_);
  target->log_in([](const std::string& /*account*/) { return std::optional<std::string>(); }, stop);
  return target;
}

}  // namespace binwake::worker
