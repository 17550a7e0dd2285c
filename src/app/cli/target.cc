#include "app/cli/target.h"

#include "app/cli/terminal.h"
#include "config/native/kafka_url.h"
#include "config/redaction.h"
#include "runtime/monitor/backlog_monitor.h"
#include "runtime/monitor/monitor_server.h"
#include "runtime/operations/pipeline_command.h"
#include "runtime/operations/replica_run.h"
#include "runtime/operations/replica_spec.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

// A stream that URLs name has no file, so the flags of its `run` stand among the replica's.
void share_flags(config::ConfigRequest& stream, config::ConfigRequest& own) {
  using enum config::native::Destination;
  const auto is_foreign_to = [](config::native::Destination destination) {
    return [destination](const auto& flag) {
      return !config::native::find_option(setup::pipeline_options(), flag.first)
                  ->applies_to(destination);
    };
  };
  stream.flags = own.flags;
  stream.flags.erase("to");
  std::erase_if(stream.flags, is_foreign_to(kKafka));
  std::erase_if(own.flags, is_foreign_to(kReplica));
}

}  // namespace

std::unique_ptr<replica::Target> open_target(const config::native::Pipeline& pipeline,
                                             const std::stop_token& stop) {
  std::unique_ptr<replica::Target> target = operations::parse_target(pipeline);
  target->log_in(ask_for_password, stop);
  return target;
}

void keep_replica(const config::ConfigRequest& request, bool until_caught_up, Log& log,
                  const std::stop_token& stop) {
  const config::native::Pipeline& pipeline = *request.pipeline;
  SourceOptions source = pipeline.source_options();
  source.until_caught_up |= until_caught_up;
  const std::unique_ptr<replica::Target> target = open_target(pipeline, stop);
  std::optional<monitor::MonitorServer> server;
  std::optional<monitor::BacklogMonitor> watch;
  if (const auto& listen = request.listen ? request.listen : pipeline.listen) {
    server.emplace(setup::read_listen_address(*listen, pipeline, log), target->spec().name,
                   *source.metrics, log);
    watch.emplace(source, source.metrics, nullptr, log);
  }
  Log named(log, target->spec().name);
  operations::run_replica(pipeline, source, *target, log.is_json() ? named : log, stop);
}

bool TopicReplica::is_named_by(const config::ConfigRequest& request) {
  const auto to = request.flags.find("to");
  return to != request.flags.end() && !config::native::is_kafka_url(to->second.at(0)) &&
         (!setup::names_pipeline(request) || setup::names_kafka_pipeline(request));
}

TopicReplica TopicReplica::read(const config::ConfigRequest& request, Log& log) {
  config::ConfigRequest stream = request;
  stream.flags.clear();
  config::ConfigRequest own = request;
  std::string database;
  if (setup::names_pipeline(stream)) {
    log.set_front_end(FrontEnd::kPipeline);
    if (config::is_url(stream.paths[0])) {
      share_flags(stream, own);
    }
    stream.pipeline = std::make_shared<config::native::Pipeline>(setup::load_pipeline(stream, log));
    database = stream.pipeline->source.database;
  }
  TopicReplica result{stream, setup::load_replica_flags(own, database, log)};
  result.spec = operations::read_replica_spec(result.options);
  std::vector<std::string> words = request.paths;
  std::ranges::move(operations::flags_naming(result.options), std::back_inserter(words));
  if (result.options.name.empty()) {
    result.spec.name = setup::load_connector_name(stream, log);
    words.insert(words.end(), {"--name", result.spec.name});
  }
  result.spec.skip_command = operations::shell_command("binwake offsets skip", words);
  return result;
}

std::unique_ptr<replica::Target> TopicReplica::open_target(const std::stop_token& stop) const {
  std::unique_ptr<replica::Target> target =
      replica::parse_target(replica::registry(), operations::target_request_of(options, spec));
  target->log_in(ask_for_password, stop);
  return target;
}

operations::StoredConnector open_state(const operations::StateArguments& arguments, Log& log,
                                       const std::stop_token& stop) {
  if (!keeps_replica(arguments.config)) {
    return {arguments, log, stop};
  }
  const config::native::Pipeline& pipeline = *arguments.config.pipeline;
  operations::StoredConnector stored =
      operations::open_replica_state(pipeline, *open_target(pipeline, stop), log, stop);
  if (!stored.state().offsets->load_offset("")) {
    throw Error(
        "{} is not there. Give the same source, --to, --name and --state-database as to apply",
        stored.state().offsets->place());
  }
  return stored;
}

operations::StateArguments without_unused_option_file(operations::StateArguments arguments) {
  if (!setup::names_pipeline(arguments.config)) {
    arguments.config.flags.erase("defaults-file");
  }
  return arguments;
}

}  // namespace binwake::cli
