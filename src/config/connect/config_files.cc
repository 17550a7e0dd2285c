#include "config/connect/config_files.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "config/connect/key_table.h"
#include "config/redaction.h"

namespace binwake::config {
namespace {

constexpr std::string_view kVariablePrefix = "CONNECT_";

// Debezium's image takes these with no prefix.
constexpr auto kBareNames = std::to_array<std::string_view>({
    "BOOTSTRAP_SERVERS",
    "GROUP_ID",
    "CONFIG_STORAGE_TOPIC",
    "OFFSET_STORAGE_TOPIC",
    "STATUS_STORAGE_TOPIC",
    "KEY_CONVERTER",
    "VALUE_CONVERTER",
    "OFFSET_FLUSH_INTERVAL_MS",
});

// One underscore stands for a dot, two for an underscore, and three for a dash.
std::string key_of(std::string_view name) {
  std::string key;
  while (!name.empty()) {
    const size_t run = std::min({name.find_first_not_of('_'), name.size(), size_t{3}});
    key += run == 0 ? name[0] : std::string_view("._-")[run - 1];
    name.remove_prefix(std::max<size_t>(run, 1));
  }
  return to_lower(key);
}

std::string without_quotes(std::string_view text) {
  const std::string_view inside = trim(text);
  const bool is_quoted =
      inside.size() > 1 && (inside[0] == '"' || inside[0] == '\'') && inside.ends_with(inside[0]);
  return std::string(is_quoted ? inside.substr(1, inside.size() - 2) : text);
}

std::string current_name(const std::string& name) {
  for (const LegacyKey& each : legacy_keys()) {
    if (name == each.old) {
      return std::string(each.current);
    }
    const std::string_view start = each.old.substr(0, each.old.size() - 1);
    if (each.old.ends_with('*') && name.starts_with(start)) {
      return std::string(each.current.substr(0, each.current.size() - 1)) +
             name.substr(start.size());
    }
  }
  return name;
}

void report_conflict(const std::string& old, const Setting& setting, const std::string& current,
                     Diagnostics& diagnostics) {
  const std::string subject = setting.location.empty() ? old : setting.location + ": " + old;
  // Ignoring one of two filters could publish data that it excludes.
  if (current.ends_with("clude.list")) {
    diagnostics.errors_by_key[old] = diagnostics.errors.emplace_back(fmt::format(
        "{} differs from {}, its new name. Put both lists in {}", subject, current, current));
  } else {
    diagnostics.warnings.push_back(
        fmt::format("{} is left aside, since {} is set too", subject, current));
  }
}

constexpr auto kConverters =
    std::to_array<const char*>({"key.converter", "value.converter", "header.converter"});

bool is_connector_file(const Settings& file) {
  return file.contains("connector.class") || file.contains("topic.prefix");
}

// A file with none of these keys only amends the files before it.
bool is_worker_file(const Settings& file) {
  constexpr auto kWorkerKeys =
      std::to_array<const char*>({"bootstrap.servers", "group.id", "offset.storage.topic",
                                  "offset.storage.file.filename", "plugin.path"});
  return !is_connector_file(file) &&
         std::ranges::any_of(kWorkerKeys, [&](const char* key) { return file.contains(key); });
}

Settings take_converter_settings(Settings& file) {
  Settings taken;
  for (const char* converter : kConverters) {
    for (auto each = file.lower_bound(converter);
         each != file.end() && each->first.starts_with(converter);) {
      taken.insert(file.extract(each++));
    }
  }
  return taken;
}

// A connector that names its own converter class inherits none of that converter's settings.
void scope_converter(const std::string& converter, const Settings& connector, Settings& worker,
                     Diagnostics& diagnostics) {
  const auto is_its_setting = [&](const auto& entry) {
    return entry.first.starts_with(converter + '.');
  };
  if (connector.contains(converter)) {
    std::erase_if(worker, is_its_setting);
    return;
  }
  for (const auto& entry : connector) {
    if (is_its_setting(entry) && worker.contains(converter)) {
      diagnostics.warnings.push_back(
          fmt::format("{}: {} counts here, but Kafka Connect ignores it unless the connector sets "
                      "{} too. Check which form the consumers expect",
                      entry.second.location, entry.first, converter));
    }
  }
}

// A connector's converter settings override its worker's, whichever file is named first. So this
// moves the converter settings of later worker files in front of the connector's file. Everything
// else keeps its order.
std::vector<Settings> in_merge_order(std::vector<Settings> files) {
  const auto connector = std::ranges::find_if(files, is_connector_file);
  std::vector<Settings> moved;
  for (auto file = connector; file != files.end(); ++file) {
    if (is_worker_file(*file)) {
      moved.push_back(take_converter_settings(*file));
    }
  }
  files.insert(connector, moved.begin(), moved.end());
  return files;
}

// Translates an env file that was parsed as properties. Any other file is returned unchanged.
Settings from_variables_file(Settings file) {
  Settings variables = file;
  for (auto& [name, variable] : variables) {
    variable.value = without_quotes(variable.value);
  }
  Settings settings = settings_of_variables(variables);
  // The file may also have ordinary keys, which stay.
  if (!settings.empty()) {
    std::erase_if(file, [](const auto& each) { return to_upper(each.first) == each.first; });
  }
  file.merge(settings);
  return file;
}

bool is_kubernetes_manifest(std::string_view text) {
  return text.starts_with("apiVersion:") || text.find("\napiVersion:") != std::string_view::npos ||
         text.find(R"("apiVersion")") != std::string_view::npos;
}

// Returns one Settings for each worker or connector in the file.
std::vector<Settings> load_file(const std::string& path, const std::string& name,
                                Diagnostics& diagnostics) {
  refuse_secret_as_file(path, "config files");
  const std::string text = read_text_file(path);
  const std::string lower = to_lower(path);
  if (lower.ends_with(".yaml") || lower.ends_with(".yml") || is_kubernetes_manifest(text)) {
    return read_strimzi(text, path, name, diagnostics);
  }
  Settings file;
  if (trim(text).starts_with('{') || lower.ends_with(".json")) {
    read_connector_json(text, path, file, diagnostics);
  } else {
    read_properties(text, path, file, diagnostics);
  }
  return {from_variables_file(std::move(file))};
}

Settings worker_of_environment() {
  Settings variables;
  for (const auto& [name, value] : environment_variables()) {
    variables[name] = {value, "the environment"};
  }
  return settings_of_variables(variables);
}

}  // namespace

Settings settings_of_variables(const Settings& variables) {
  // Variables that configure the image itself, or that Kubernetes sets for a service "connect".
  static const Pattern is_no_setting(
      "CONNECT_(LOG4J.*|PORT(_.*)?|(.*_)?(SERVICE_(HOST|PORT).*|PORT_[0-9]+_.*)|.*_OPTS|CUB_.*)",
      false);
  // Other programs have a BOOTSTRAP_SERVERS too.
  const bool is_debeziums = variables.contains("OFFSET_STORAGE_TOPIC");
  Settings settings;
  for (const auto& [name, variable] : variables) {
    const Setting setting{variable.value, variable.location, name};
    if (name.starts_with(kVariablePrefix) && !is_no_setting.matches(name)) {
      settings[key_of(name.substr(kVariablePrefix.size()))] = setting;
    } else if (is_debeziums && std::ranges::count(kBareNames, name) > 0) {
      settings.try_emplace(key_of(name), setting);
    }
  }
  if (is_debeziums) {
    settings.try_emplace("group.id", Setting{"1", "the image's default"});
  }
  return settings.contains("bootstrap.servers") ? settings : Settings();
}

Settings rename_legacy_keys(const Settings& settings, Diagnostics& diagnostics) {
  Settings renamed;
  for (const auto& [name, setting] : settings) {
    const std::string current = current_name(name);
    if (current == name) {
      renamed[name] = setting;
    } else if (!settings.contains(current)) {
      renamed[current] = {setting.value, setting.location, name};
    } else if (settings.at(current).value != setting.value) {
      report_conflict(name, setting, current, diagnostics);
    }
  }
  return renamed;
}

bool has_legacy_keys(const Reader& reader) {
  return reader.written_as("topic.prefix") == "database.server.name";
}

void merge_file(Settings file, Settings& merged, Diagnostics& diagnostics) {
  if (file.contains("connector.class") && !merged.contains("connector.class")) {
    for (const char* converter : kConverters) {
      scope_converter(converter, file, merged, diagnostics);
    }
  }
  // In a worker's file, this key is the group's heartbeat and not the connector's.
  if (file.contains("group.id") && !file.contains("topic.prefix")) {
    file.erase("heartbeat.interval.ms");
  }
  file.merge(merged);
  merged = std::move(file);
}

Settings load_settings(std::span<const std::string> paths, std::span<const std::string> overrides,
                       Diagnostics& diagnostics, Settings settings) {
  // Check --set first: after a typo, its secret value may have been parsed as a file name.
  static const Pattern assignment(R"((?s)\s*[\w.-]+\s*=.*)");
  if (!std::ranges::all_of(overrides,
                           [](const std::string& each) { return assignment.matches(each); })) {
    throw UsageError("--set takes key=value, as in --set snapshot.mode=no_data");
  }
  Settings last;
  for (const std::string& text : overrides) {
    const size_t equals = text.find('=');
    last[std::string(trim(text.substr(0, equals)))] = {text.substr(equals + 1), "--set"};
  }
  const std::string name = last.contains("name") ? last["name"].value : "";
  std::vector<Settings> parts = {std::move(settings)};
  for (const std::string& path : paths) {
    try {
      std::ranges::move(load_file(path, name, diagnostics), std::back_inserter(parts));
    } catch (const UsageError& error) {
      diagnostics.errors.emplace_back(error.what());
      diagnostics.is_incomplete = true;
    }
  }
  const auto names_kafka = [](const Settings& part) { return part.contains("bootstrap.servers"); };
  Settings merged = std::ranges::any_of(parts, names_kafka) || names_kafka(last)
                        ? Settings()
                        : worker_of_environment();
  for (Settings& part : parts) {
    part = rename_legacy_keys(part, diagnostics);
  }
  for (Settings& part : in_merge_order(std::move(parts))) {
    merge_file(std::move(part), merged, diagnostics);
  }
  last = rename_legacy_keys(last, diagnostics);
  last.merge(merged);
  warn_of_masked_values(last, diagnostics);
  return last;
}

}  // namespace binwake::config
