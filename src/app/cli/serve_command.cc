#include <sys/resource.h>

#include "app/api/service.h"
#include "app/cli/syntax.h"
#include "net/http/server.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct ServeArguments {
  config::ConfigRequest config;
  std::string state_folder;
  bool logs_json = false;
};

// A connector uses about thirty descriptors, and the usual soft limit is 1,024.
void allow_all_descriptors() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

void serve_command(const ServeArguments& arguments, Log& log, const std::stop_token& stop) {
  if (arguments.logs_json) {
    log.use_json();
  }
  const config::WorkerConfig config = setup::load_worker_config(arguments.config, log);
  allow_all_descriptors();
  worker::Worker worker(config, arguments.state_folder, log);
  api::Service service(worker, log, stop);
  const http::Router router = api::make_router(service);
  const http::Server server(config.http, router, log);
  log.info("the console is at {}/ui/", config.http.listeners.at(0).url());
  worker.run(stop);
}

}  // namespace

void add_serve_command(CLI::App& app, Command& chosen) {
  CLI::App& serve = *app.add_subcommand(
      "serve", "Run many connectors, with Kafka Connect's REST API, metrics and a console");
  auto& arguments = bind_command(serve, chosen, serve_command, OnStop::kEnd);
  add_config(serve, arguments.config, arguments.state_folder)
      ->description("A Kafka Connect worker's file");
  serve.add_flag("--strict", arguments.config.strict, "Treat the worker's unknown keys as errors");
  add_log_format(serve, arguments.logs_json);
  serve.footer(
      "With bootstrap.servers and group.id, it is one worker of a cluster. With no file, it\n"
      "listens at 127.0.0.1:8083, keeps its state in SQLite, and prints the records.\n\n"
      "Examples:\n"
      "  binwake serve worker.properties\n"
      "  binwake serve worker.properties --set listeners=http://127.0.0.1:8084 --log-format json");
}

}  // namespace binwake::cli
