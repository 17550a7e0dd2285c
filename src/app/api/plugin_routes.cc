#include <algorithm>

#include "app/api/request_context.h"
#include "app/api/service.h"
#include "app/api/validation.h"
#include "base/text.h"
#include "base/version.h"
#include "config/connect/key_table.h"
#include "config/connect/sections.h"
#include "encode/transforms/catalog.h"

namespace binwake::api {
namespace {

// Each plugin class, with Connect's name for its type.
std::vector<std::pair<std::string, const char*>> all_plugins() {
  std::vector<std::pair<std::string, const char*>> all;
  for (const config::Plugin& plugin : config::plugins()) {
    all.emplace_back(plugin.name, "source");
  }
  for (const std::string& name : config::converter_classes()) {
    all.emplace_back(name, "converter");
  }
  for (const std::string& name : transforms::transform_classes()) {
    all.emplace_back(name, "transformation");
  }
  for (const std::string name : {"HasHeaderKey", "RecordIsTombstone", "TopicNameMatches"}) {
    all.emplace_back("org.apache.kafka.connect.transforms.predicates." + name, "predicate");
  }
  return all;
}

Json definition_of(const std::string& name, std::string_view group, std::string_view text,
                   size_t order) {
  static const std::set<std::string> required = {"name",          "connector.class",
                                                 "topic.prefix",  "database.hostname",
                                                 "database.user", "database.server.id"};
  return {
      {"name", name},
      {"type", config::is_secret_key(name) ? "PASSWORD" : "STRING"},
      {"required", required.contains(name)},
      {"default_value", nullptr},
      {"importance", required.contains(name) ? "HIGH" : "MEDIUM"},
      {"documentation", text},
      {"group", group},
      {"order_in_group", order},
      {"width", "MEDIUM"},
      {"display_name", name},
      {"dependents", Json::array()},
  };
}

// Connect's definitions of the supported connector keys, except wildcards and prefixed keys.
Json definitions() {
  Json all = Json::array();
  for (const config::KeyGroup& group : config::key_groups()) {
    size_t order = 0;
    for (const config::Key& key :
         group.prefixes.empty() ? group.keys : std::span<const config::Key>()) {
      for (const std::string& name : split(key.names, ' ')) {
        if (key.kind == config::Key::Class::kWorks && name.find('*') == std::string::npos &&
            !config::is_worker_only_key(name)) {
          all.push_back(definition_of(name, group.title, key.text, ++order));
        }
      }
    }
  }
  const std::string servers = "schema.history.internal.kafka.bootstrap.servers";
  all.push_back(definition_of(servers, "Topics and state", "By default the worker's", all.size()));
  return all;
}

Response list_plugins(Service& /*service*/, const Request& request) {
  const bool are_all_wanted =
      request.parameter("connectorsOnly") && !request.flag("connectorsOnly");
  Json plugins = Json::array();
  for (const auto& [name, type] : all_plugins()) {
    if (are_all_wanted || config::find_plugin(name) != nullptr) {
      plugins.push_back({{"class", name}, {"type", type}, {"version", version()}});
    }
  }
  return Response::of_json(plugins);
}

Response get_definitions(Service& /*service*/, const Request& request) {
  const std::string& wanted = request.names.at("plugin");
  if (config::find_plugin(wanted) != nullptr) {
    return Response::of_json(definitions());
  }
  if (std::ranges::none_of(all_plugins(), [&](const auto& each) {
        return each.first == wanted || each.first.ends_with('.' + wanted);
      })) {
    throw Refusal(404, "Unknown plugin {}.", wanted);
  }
  return Response::of_json(Json::array());
}

Response validate(Service& service, const Request& request) {
  const config::Properties given = properties_in(request.json_object());
  const config::Plugin* plugin = config::find_plugin(request.names.at("plugin"));
  if (plugin == nullptr || config::plugin_of(given) != plugin) {
    throw Refusal(400, "the URL and connector.class have to name the same one of {} and {}",
                  config::plugins()[1].name, config::plugins()[0].name);
  }
  // An editing tool sends back the config that it has read, including the masks.
  const auto connector_state =
      service.current_cluster_state().connector_state(setting_of(given, "name"));
  const config::Properties stored =
      connector_state && config::plugin_of(*connector_state->desired.config) != nullptr
          ? *connector_state->desired.config
          : config::Properties();
  const config::Properties config = config::unmasked(given, stored);
  std::map<std::string, std::string> errors =
      validate_config(service, config, {stored, config::kept_secrets(given, config)});
  const size_t error_count = errors.size();
  const config::Properties shown = config::masked(config);
  Json groups = Json::array();
  Json entries = Json::array();
  const auto add = [&](const Json& definition) {
    const std::string name = definition.at("name");
    const auto problem = errors.extract(name);
    entries.push_back({{"definition", definition},
                       {"value",
                        {{"name", name},
                         {"value", shown.contains(name) ? Json(shown.at(name)) : Json()},
                         {"recommended_values", Json::array()},
                         {"errors", problem ? Json::array({problem.mapped()}) : Json::array()},
                         {"visible", true}}}});
    if (std::count(groups.begin(), groups.end(), definition.at("group")) == 0) {
      groups.push_back(definition.at("group"));
    }
  };
  for (const Json& definition : definitions()) {
    add(definition);
  }
  while (!errors.empty()) {
    add(definition_of(errors.begin()->first, "Others", "", errors.size()));
  }
  return Response::of_json({{"name", plugin->name},
                            {"error_count", error_count},
                            {"groups", groups},
                            {"configs", entries}});
}

}  // namespace

void add_plugin_routes(const Routes& routes) {
  routes.add("GET", "/connector-plugins", list_plugins);
  routes.add("GET", "/connector-plugins/{plugin}/config", get_definitions);
  routes.add("PUT", "/connector-plugins/{plugin}/config/validate", validate);
}

}  // namespace binwake::api
