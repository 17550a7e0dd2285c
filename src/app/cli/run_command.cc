#include "app/cli/syntax.h"
#include "runtime/monitor/backlog_monitor.h"
#include "runtime/monitor/monitor_server.h"
#include "runtime/operations/connector_run.h"
#include "runtime/operations/options.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct RunArguments {
  config::ConfigRequest config;
  bool until_caught_up = false;
  std::string state_folder;
  bool logs_json = false;
};

void run_command(const RunArguments& arguments, Log& log, const std::stop_token& stop) {
  if (arguments.logs_json) {
    log.use_json();
  }
  config::ConnectorConfig config = setup::load_connector_config(arguments.config, log);
  config.pipeline.source.until_caught_up = arguments.until_caught_up;
  config.pipeline.source.spill_folder = operations::spill_folder();
  const operations::RunContext run_context{.state_folder = arguments.state_folder};
  const std::shared_ptr<ConnectorMetrics>& metrics = run_context.observer.metrics;
  std::optional<monitor::MonitorServer> server;
  std::optional<monitor::BacklogMonitor> watch;
  if (arguments.config.listen) {
    server.emplace(config.http, config.pipeline.name, *metrics, log);
    watch.emplace(config.pipeline.source, metrics, nullptr, log);
  }
  Log named(log, config.pipeline.name);
  operations::run_connector(config, run_context, arguments.logs_json ? named : log, stop);
}

}  // namespace

void add_run_command(CLI::App& app, Command& chosen) {
  CLI::App& run =
      *app.add_subcommand("run", "Run a Debezium MySQL connector from its config files");
  auto& arguments = bind_command(run, chosen, run_command, OnStop::kEnd);
  add_config(run, arguments.config, arguments.state_folder)->required();
  run.add_flag("--until-caught-up", arguments.until_caught_up, kCaughtUpHelp);
  run.add_flag("--stdout", arguments.config.to_stdout,
               "Print the records and leave Kafka alone, whatever the config says");
  run.add_flag("--strict", arguments.config.strict, "Treat an unknown key as an error");
  add_optional(run, "--listen", arguments.config.listen, "[HOST:]PORT",
               "Serve /metrics, /health/live and /health/ready there");
  add_log_format(run, arguments.logs_json);
  run.footer(
      "Examples:\n"
      "  binwake run worker.properties connector.json\n"
      "  binwake run connector.json --stdout --set snapshot.mode=no_data");
}

}  // namespace binwake::cli
