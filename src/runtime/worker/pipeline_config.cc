#include "runtime/worker/pipeline_config.h"

#include "base/ranges.h"
#include "config/connect/worker_config.h"
#include "runtime/setup/load_pipeline.h"
#include "runtime/worker/pipeline_secrets.h"

namespace binwake::worker {
namespace {

namespace native = config::native;

constexpr const char* kPipelineClass = "binwake.Pipeline";
constexpr const char* kFormatKey = "binwake.format";
constexpr const char* kFormat = "1";
constexpr const char* kDestinationKey = "binwake.destination";
constexpr std::string_view kOptionPrefix = "pipeline.";

const native::Option* option_named(const std::string& name) {
  return native::find_option(setup::pipeline_options(), name);
}

// By the options' names.
config::Properties options_in(const config::Properties& config) {
  config::Properties options;
  for (const auto& [key, text] : config) {
    if (key.starts_with(kOptionPrefix)) {
      options[key.substr(kOptionPrefix.size())] = text;
    }
  }
  return options;
}

Json masked_option(const std::string& name, const std::string& text) {
  using enum native::Option::Kind;
  const native::Option* option = option_named(name);
  if (option == nullptr) {
    return config::kSecretMask;  // a later release's, so it may be a secret
  }
  const Json typed = Json::parse(text, nullptr, false);
  const bool is_typed = (option->kind == kList && typed.is_array()) ||
                        (option->kind == kFlag && typed.is_boolean()) ||
                        (option->kind == kNumber && typed.is_number_integer());
  return is_typed ? typed : Json(masked_text(name, text));
}

}  // namespace

bool is_pipeline(const config::Properties& config) {
  return find_or(config, "connector.class") == kPipelineClass;
}

bool is_runnable(const config::Properties& config) {
  return is_pipeline(config) || config::plugin_of(config) != nullptr;
}

std::string destination_of(const config::Properties& config) {
  return is_pipeline(config) ? find_or(config, kDestinationKey) : "";
}

FrontEnd front_end_of(const config::Properties& config, FrontEnd of_connector) {
  if (!is_pipeline(config)) {
    return of_connector;
  }
  return destination_of(config) == "replica" ? FrontEnd::kApply : FrontEnd::kPipeline;
}

config::Properties empty_pipeline_config(const std::string& name) {
  return {{"connector.class", kPipelineClass}, {"name", name}, {kFormatKey, kFormat}};
}

config::Properties pipeline_config(const std::string& name, const native::Values& written,
                                   const native::Pipeline& pipeline) {
  // In the order of Destination.
  constexpr std::array kDestinations = {"stdout", "kafka", "replica"};
  config::Properties config = empty_pipeline_config(name);
  // These describe it in lists of connectors.
  config[kDestinationKey] = kDestinations.at(static_cast<size_t>(pipeline.destination));
  config["database.hostname"] = pipeline.source.endpoint.host;
  config["database.port"] = std::to_string(pipeline.source.endpoint.port);
  if (pipeline.stream) {
    config["topic.prefix"] = pipeline.name;
  }
  for (const auto& [key, values] : written) {
    const bool is_list = option_named(key)->kind == native::Option::Kind::kList;
    config[std::string(kOptionPrefix) + key] =
        is_list ? to_text(map_to_vector(values, &native::Value::text)) : values.at(0).text;
  }
  return config;
}

native::Values stored_values(const config::Properties& config) {
  const std::string location = "pipeline " + find_or(config, "name");
  if (find_or(config, kFormatKey) != kFormat) {
    throw UsageError("{} has format version {}, and this binwake reads {}: run a newer one",
                     location, find_or(config, kFormatKey), kFormat);
  }
  native::Values values;
  for (const auto& [name, text] : options_in(config)) {
    const native::Option* option = option_named(name);
    if (option == nullptr) {
      throw UsageError("{} has the key {}, which this binwake lacks: run a newer one", location,
                       name);
    }
    const Json items =
        option->kind == native::Option::Kind::kList ? Json::parse(text) : Json::array({text});
    for (const Json& item : items) {
      values[name].push_back({item.get<std::string>(), location});
    }
  }
  return values;
}

Json masked_pipeline(const config::Properties& config) {
  Json keys = Json::object();
  for (const auto& [name, text] : options_in(config)) {
    keys[name] = masked_option(name, text);
  }
  return keys;
}

config::Properties shown_config(const config::Properties& config) {
  if (!is_pipeline(config)) {
    return config::masked(config);
  }
  config::Properties shown = {{"connector.class", kPipelineClass},
                              {"name", find_or(config, "name")}};
  for (const auto& [name, text] : options_in(config)) {
    const Json value = masked_option(name, text);
    shown[name] = value.is_string() ? value.get<std::string>() : to_text(value);
  }
  return shown;
}

}  // namespace binwake::worker
