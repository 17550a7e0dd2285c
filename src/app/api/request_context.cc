#include "app/api/request_context.h"

#include <algorithm>

#include "base/text.h"

namespace binwake::api {

JsonBody::JsonBody(const Request& request, const std::vector<std::string>& members)
    : tree_(request.json_object()) {
  for (const auto& each : tree_.items()) {
    if (std::ranges::count(members, each.key()) == 0) {
      throw Refusal(400, "the body has the unknown member {}. It takes {}",
                    config::without_salt(each.key()), join(members, ", "));
    }
  }
}

std::optional<std::string> JsonBody::text(const std::string& name) const {
  const Json value = member(name);
  if (!value.is_null() && !value.is_string()) {
    throw Refusal(400, "{} has to be a string", name);
  }
  return value.is_null() ? std::nullopt : std::optional(value.get<std::string>());
}

bool JsonBody::flag(const std::string& name) const {
  const Json value = member(name);
  if (!value.is_null() && !value.is_boolean()) {
    throw Refusal(400, "{} has to be true or false, with no quotes", name);
  }
  return value == true;
}

std::vector<std::string> JsonBody::texts(const std::string& name) const {
  const Json value = member(name);
  if (value.is_null()) {
    return {};
  }
  if (!value.is_array() ||
      !std::all_of(value.begin(), value.end(), std::mem_fn(&Json::is_string))) {
    throw Refusal(400, "{} has to be a list of strings", name);
  }
  return value;
}

config::Properties properties_in(const Json& object) {
  if (!object.is_object()) {
    throw Refusal(400, R"(the body needs a config, as in {{"name": "...", "config": {{...}}}})");
  }
  config::Properties config;
  for (const auto& [key, value] : object.items()) {
    if (key == "config" && value.is_object()) {
      throw Refusal(
          400,
          R"(this route takes only what stands inside "config". POST /connectors takes the whole)");
    }
    if (value.is_structured() || value.is_null()) {
      throw Refusal(400, "{} has to be a string, a number or a boolean", config::without_salt(key));
    }
    config[key] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return config;
}

RequestContext::RequestContext(Service& service, const Request& request, Millis time)
    : service_(service),
      name_(request.names.at("name")),
      connector_state_(require_supported(service.current_cluster_state(), name_)),
      log_(service.log(), name_),
      deadline_(service.stop(), time),
      config_(service.config(), connector_state_.desired, service.worker().state_folder(),
              {deadline_.token()}) {
  log_.set_front_end(worker::front_end_of(*desired().config, FrontEnd::kConnect));
}

void RequestContext::refuse_replica(std::string_view what, std::string_view advice) const {
  if (config_.is_replica()) {
    throw Refusal(400, "pipeline {} keeps a replica, so {}. {}", name_, what, advice);
  }
}

operations::StoredConnector& RequestContext::stored() {
  if (!stored_) {
    stored_.emplace(config_.open_state(log_, stop()));
  }
  return *stored_;
}

const config::ConnectorConfig& RequestContext::connector_config() {
  if (!connector_config_) {
    // The connector logs these warnings when it starts.
    Log quiet(log_, name_);
    quiet.set_level(Log::Level::kOff);
    connector_config_ = config_.read(quiet);
  }
  return *connector_config_;
}

SourceOptions RequestContext::source() const {
  return config_.source();
}

}  // namespace binwake::api
