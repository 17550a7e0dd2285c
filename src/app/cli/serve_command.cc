#include <sys/resource.h>

#include "app/api/service.h"
#include "app/cli/syntax.h"
#include "config/native/pipeline_file.h"
#include "net/http/server.h"
#include "runtime/setup/load_config.h"

namespace binwake::cli {
namespace {

struct ServeArguments {
  config::ConfigRequest config;
  std::vector<std::string> pipelines;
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

// Moves the folders and pipeline files from the operands to `pipelines`.
ServeArguments with_sorted_operands(ServeArguments arguments) {
  std::error_code error;
  for (const std::string& path : std::exchange(arguments.config.paths, {})) {
    const bool has_pipelines = config::is_url(path) || std::filesystem::is_directory(path, error) ||
                               config::native::is_pipeline_file(path);
    (has_pipelines ? arguments.pipelines : arguments.config.paths).push_back(path);
  }
  for (const std::string& path : arguments.pipelines) {
    if (config::is_url(path)) {
      throw UsageError(
          "serve takes pipeline files, not a URL. Write it after source: in a file, or use binwake "
          "run");
    }
    if (!std::filesystem::is_directory(path, error) &&
        !std::filesystem::is_regular_file(path, error)) {
      throw UsageError("there is no folder or pipeline file {}. Check its name",
                       config::without_secrets(path));
    }
  }
  return arguments;
}

void serve_command(const ServeArguments& given, Log& log, const std::stop_token& stop) {
  const ServeArguments arguments = with_sorted_operands(given);
  if (arguments.logs_json) {
    log.use_json();
  }
  const config::WorkerConfig config = setup::load_worker_config(arguments.config, log);
  allow_all_descriptors();
  worker::Worker worker(config, arguments.state_folder, arguments.pipelines, log);
  api::Service service(worker, log, stop);
  const http::Router router = api::make_router(service);
  const http::Server server(config.http, router, log);
  log.info("the console is at {}/ui/", config.http.listeners.at(0).url());
  worker.run(stop);
}

}  // namespace

void add_serve_command(CLI::App& app, Command& chosen) {
  CLI::App& serve = *app.add_subcommand(
      "serve", "Run many pipelines and connectors, with a REST API, metrics and a console");
  auto& arguments = bind_command(serve, chosen, serve_command, OnStop::kEnd);
  add_config(serve, arguments.config, arguments.state_folder)
      ->description("A Kafka Connect worker's file, pipeline files, or folders of those");
  add_list(serve, "--pipelines", arguments.pipelines, "DIR",
           "Run each *.yaml in this folder, and follow its changes");
  serve.add_flag("--strict", arguments.config.strict, "Treat the worker's unknown keys as errors");
  add_log_format(serve, arguments.logs_json);
  serve.footer(
      "It listens at 127.0.0.1:8083. A worker's file with bootstrap.servers and group.id makes it\n"
      "one worker of a cluster. Without a worker's file, it keeps its state in SQLite, and\n"
      "prints the records of Debezium connectors.\n\n"
      "Examples:\n"
      "  binwake serve --pipelines /etc/binwake/pipelines\n"
      "  binwake serve worker.properties\n"
      "  binwake serve worker.properties --set listeners=http://127.0.0.1:8084 --log-format json");
}

}  // namespace binwake::cli
