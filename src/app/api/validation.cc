#include "app/api/validation.h"

#include <algorithm>

#include "base/binary_text.h"
#include "base/clock.h"
#include "base/ranges.h"
#include "base/text.h"
#include "source/stream/context.h"

namespace binwake::api {
namespace {

std::string check_name(const std::string& name) {
  // The name becomes part of file names.
  constexpr size_t kEncodedBytesMax = 200;
  if (printable(name) != name || trim(name) != name) {
    return "name has a control character, or spaces around it. Remove them";
  }
  if (percent_encoded(name).size() > kEncodedBytesMax) {
    return fmt::format("name is over {} bytes, as a URL spells it. Shorten it", kEncodedBytesMax);
  }
  return name == "." || name == ".." ? "name cannot stand in a URL. Choose another" : "";
}

std::string check_login(SourceOptions source, FrontEnd front_end, Log& log,
                        const std::stop_token& stop) {
  constexpr Millis kLoginTimeMax{10'000};
  source.endpoint.connect_timeout = std::min(source.endpoint.connect_timeout, kLoginTimeMax);
  // A trial login must not run the connector's statements.
  source.endpoint.initial_statements.clear();
  try {
    const stream::StandaloneContext trial(std::move(source), log, stop);
    return "";
  } catch (const Error& error) {
    return error.message().in(front_end).text();
  }
}

bool have_same(const config::Properties& a, const config::Properties& b, const std::string& key,
               const std::string& fallback = "") {
  const auto value = [&](const config::Properties& config) {
    const std::string text = setting_of(config, key);
    return text.empty() ? fallback : text;
  };
  return !value(a).empty() && value(a) == value(b);
}

}  // namespace

std::map<std::string, std::string> validate_config(const Service& service,
                                                   const config::Properties& config,
                                                   const setup::ConfigOrigin& origin) {
  const Deadline deadline(service.stop(), Millis(60'000));
  config::Diagnostics diagnostics;
  const config::ConnectorConfig read =
      setup::ServedConfig(service.config(), config, {deadline.token()})
          .validate(origin, diagnostics);
  std::map<std::string, std::string> errors = std::move(diagnostics.errors_by_key);
  if (const std::string problem = check_name(find_or(config, "name")); !problem.empty()) {
    errors["name"] = problem;
  }
  std::string problem = errors.empty() ? check_login(read.pipeline.source, FrontEnd::kConnect,
                                                     service.log(), deadline.token())
                                       : "";
  for (const std::string& value :
       std::set(diagnostics.provided.begin(), diagnostics.provided.end())) {
    problem = config::without_provider_value(std::move(problem), value);
  }
  if (!problem.empty()) {
    errors["database.hostname"] = problem;
  }
  return errors;
}

void require_valid_config(const Service& service, const config::Properties& config,
                          const setup::ConfigOrigin& origin) {
  const std::string kind = setting_of(config, "connector.class");
  if (config::plugin_of(config) == nullptr) {
    throw Refusal(
        400, "connector.class is {}. binwake runs {} and {}. For a pipeline, use POST /pipelines",
        kind.empty() ? "missing" : kind, config::plugins()[1].name, config::plugins()[0].name);
  }
  std::string lines;
  const std::map<std::string, std::string> errors = validate_config(service, config, origin);
  for (const auto& [key, problem] : errors) {
    lines += problem + '\n';
  }
  if (!errors.empty()) {
    throw Refusal(400,
                  "Connector configuration is invalid and contains the following {} error(s):\n{}"
                  "PUT /connector-plugins/{}/config/validate lists them by key",
                  errors.size(), lines, kind);
  }
}

void require_usable_pipeline(const Service& service, const config::Properties& config,
                             const config::native::Pipeline& pipeline) {
  if (const std::string problem = check_name(config.at("name")); !problem.empty()) {
    throw Refusal(400, "{}", problem);
  }
  const Deadline deadline(service.stop(), Millis(60'000));
  const std::string problem =
      check_login(pipeline.source_options(), worker::front_end_of(config, FrontEnd::kApi),
                  service.log(), deadline.token());
  if (!problem.empty()) {
    throw Refusal(400, "{}: source cannot be used: {}", pipeline.values.at("source").at(0).location,
                  problem);
  }
}

void require_no_conflict(const worker::ClusterState& cluster_state, const std::string& name,
                         const config::Properties& config) {
  for (const auto& [other, connector_state] : cluster_state.connector_states()) {
    if (other == name || !connector_state.desired.config ||
        connector_state.desired.target != worker::Target::kStarted) {
      continue;
    }
    const config::Properties& other_config = *connector_state.desired.config;
    if (have_same(config, other_config, "database.hostname") &&
        have_same(config, other_config, "database.port", "3306") &&
        have_same(config, other_config, "database.server.id")) {
      throw Refusal(
          400,
          "connector {} reads that server with the same database.server.id, and each would "
          "cut the other off. Choose another id, or stop that connector",
          other);
    }
    if (have_same(config, other_config, "topic.prefix") &&
        have_same(config, other_config, "schema.history.internal.kafka.topic")) {
      throw Refusal(
          400,
          "connector {} has the same topic.prefix and history topic, and each would spoil "
          "the other's history. Choose another topic, or stop that connector",
          other);
    }
  }
}

}  // namespace binwake::api
