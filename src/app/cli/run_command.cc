#include "app/cli/target.h"
#include "runtime/monitor/backlog_monitor.h"
#include "runtime/monitor/monitor_server.h"
#include "runtime/operations/connector_run.h"
#include "runtime/operations/options.h"
#include "runtime/operations/pipeline_claim.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct RunArguments {
  config::ConfigRequest config;
  bool until_caught_up = false;
  std::string state_folder;
  bool logs_json = false;
};

// The flags that a Debezium connector has too are also keys of a pipeline file.
RunArguments with_file_options(RunArguments arguments, Log& log, const std::stop_token& stop) {
  config::ConfigRequest& request = arguments.config;
  read_pipeline(request, arguments.state_folder, log, stop);
  if (request.pipeline) {
    arguments.until_caught_up |= request.pipeline->until_caught_up;
    arguments.logs_json |= request.pipeline->logs_json;
    request.listen = request.listen ? request.listen : request.pipeline->listen;
  }
  return arguments;
}

void run_command(const RunArguments& given, Log& log, const std::stop_token& stop) {
  if (given.logs_json) {
    log.use_json();
  }
  const RunArguments arguments = with_file_options(given, log, stop);
  if (arguments.logs_json) {
    log.use_json();
  }
  if (keeps_replica(arguments.config)) {
    keep_replica(arguments.config, arguments.until_caught_up, log, stop);
    return;
  }
  config::ConnectorConfig config = setup::load_connector_config(arguments.config, log);
  config.pipeline.source.until_caught_up = arguments.until_caught_up;
  config.pipeline.source.spill_folder = operations::spill_folder();
  const operations::RunContext run_context{.state_folder = arguments.state_folder};
  const std::shared_ptr<ConnectorMetrics>& metrics = run_context.observer.metrics;
  std::optional<monitor::MonitorServer> server;
  std::optional<monitor::BacklogMonitor> watch;
  if (arguments.config.listen) {
    if (arguments.config.pipeline) {
      config.http =
          setup::read_listen_address(*arguments.config.listen, *arguments.config.pipeline, log);
    }
    server.emplace(config.http, config.pipeline.name, *metrics, log);
    watch.emplace(config.pipeline.source, metrics, nullptr, log);
  }
  if (arguments.config.pipeline) {
    operations::claim_pipeline(config, "", log, stop);
  }
  Log named(log, config.pipeline.name);
  operations::run_connector(config, run_context, arguments.logs_json ? named : log, stop);
}

}  // namespace

void add_run_command(CLI::App& app, Command& chosen) {
  CLI::App& run =
      *app.add_subcommand("run", "Stream a database's changes to Kafka, to a replica or to stdout");
  auto& arguments = bind_command(run, chosen, run_command, OnStop::kEnd);
  add_config(run, arguments.config, arguments.state_folder)
      ->description(
          "mysql://user@host:port/database, or a pipeline file, or a Debezium connector's files")
      ->required();
  run.add_flag("--until-caught-up", arguments.until_caught_up, kCaughtUpHelp);
  run.add_flag("--stdout", arguments.config.to_stdout,
               "Print the records, instead of writing them to the configured destination");
  run.add_flag("--strict", arguments.config.strict,
               "Treat an unknown key in a Debezium connector's files as an error");
  add_optional(run, "--listen", arguments.config.listen, "[HOST:]PORT",
               "Serve /metrics, /health/live and /health/ready at this address");
  add_log_format(run, arguments.logs_json);
  add_pipeline_flags(run, arguments.config, InHelp::kListed);
  run.footer(
      "The first start reads the rows that the tables already have. Run the same command again,\n"
      "and it continues where it stopped. Passwords may come from MYSQL_PWD and KAFKA_PASSWORD.\n\n"
      "Examples:\n"
      "  binwake run mysql://cdc@db1/shop --to kafka://broker:9092 --mask shop.customers.email\n"
      "  binwake run mysql://cdc@db1/shop --to mysql://writer@db2\n"
      "  binwake run shop.yaml\n"
      "  binwake run worker.properties connector.json\n"
      "  binwake run connector.json --stdout");
}

}  // namespace binwake::cli
