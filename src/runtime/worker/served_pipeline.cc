#include "runtime/worker/served_pipeline.h"

#include "config/native/kafka_url.h"
#include "config/native/pipeline_file.h"
#include "runtime/operations/replica_run.h"
#include "runtime/setup/load_pipeline.h"
#include "runtime/setup/served_config.h"
#include "runtime/worker/pipeline_secrets.h"

namespace binwake::worker {
namespace {

namespace native = config::native;

// The same file may also be given to `run`, so these are no error there. A file keeps its
// state-dir, since its state may be in that folder.
void drop_process_options(native::Values& values, PipelineOrigin origin,
                          config::Diagnostics& diagnostics) {
  for (const std::string name : {"listen", "log-format", "until-caught-up", "state-dir"}) {
    if (!values.contains(name) || (origin == PipelineOrigin::kFile && name == "state-dir")) {
      continue;
    }
    const std::string problem =
        fmt::format("{}: {} is for binwake run", values.at(name).at(0).location, name);
    if (origin == PipelineOrigin::kApi) {
      diagnostics.errors.push_back(problem + ", and has no meaning on a worker. Remove it");
    } else {
      diagnostics.warnings.push_back(problem + ", so the worker ignores it");
    }
    values.erase(name);
  }
}

// A pipeline moves between workers, so its state cannot be local, and a worker has to be fenced.
void fit_to_cluster(native::Values& values, config::Diagnostics& diagnostics) {
  if (!values.contains("to")) {
    diagnostics.errors.push_back(fmt::format(
        "{}: a pipeline on a cluster cannot print its records. Add to: kafka://HOST:PORT",
        values.at("source").at(0).location));
  } else if (const native::Value& to = values.at("to").at(0); native::is_kafka_url(to.text)) {
    values["exactly-once"] = {{"true", to.location}};
  }
}

void check_target(const native::Pipeline& pipeline, bool lends_logins,
                  config::Diagnostics& diagnostics) {
  try {
    operations::parse_target(pipeline, lends_logins);
  } catch (const UsageError& error) {
    const std::string text = error.message().in(FrontEnd::kApply).text();
    const std::string& location = pipeline.values.at("to").at(0).location;
    const bool has_location =
        text.find(location.substr(0, location.rfind(':')) + ':') != std::string::npos;
    if (has_location) {
      throw;
    }
    diagnostics.errors.push_back(fmt::format("{}: to cannot be used: {}", location, text));
  }
}

}  // namespace

native::Values parse_served_pipeline(const std::string& text, const std::string& path) {
  config::Diagnostics diagnostics;
  native::Values values =
      native::parse_pipeline_file(text, path, setup::pipeline_options(), diagnostics);
  setup::throw_if_invalid(diagnostics);
  if (!values.contains("source")) {
    throw UsageError("{} has no source. Add source: mysql://user@host:port/database", path);
  }
  return values;
}

native::Pipeline read_served_pipeline(native::Values values, PipelineOrigin origin,
                                      const config::WorkerConfig& worker, Log& log) {
  const bool is_trusted = origin == PipelineOrigin::kFile;
  const native::Environment environment =
      is_trusted ? native::Environment::unrestricted() : restricted_environment(worker);
  config::Diagnostics diagnostics;
  drop_process_options(values, origin, diagnostics);
  if (!is_trusted) {
    check_reference_places(values, diagnostics);
  }
  setup::throw_if_invalid(diagnostics);
  native::resolve_references(values, environment, diagnostics);
  if (worker.cluster) {
    fit_to_cluster(values, diagnostics);
  }
  setup::throw_if_invalid(diagnostics);
  native::Pipeline pipeline =
      setup::read_checked_pipeline(std::move(values), environment, diagnostics);
  setup::throw_if_invalid(diagnostics);
  if (!pipeline.stream) {
    check_target(pipeline, is_trusted, diagnostics);
  }
  if (!is_trusted && diagnostics.errors.empty()) {
    check_secret_servers(pipeline, worker, diagnostics);
  }
  // A broken file is read every second, and must not repeat its warnings.
  setup::throw_if_invalid(diagnostics);
  diagnostics.report(log);
  return pipeline;
}

}  // namespace binwake::worker
