#include "config/connect/providers.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/pattern.h"
#include "base/process.h"
#include "base/text.h"
#include "config/connect/config_files.h"
#include "config/connect/reader.h"

namespace binwake::config {
namespace {

namespace fs = std::filesystem;

struct Placeholder {
  size_t begin = 0;
  size_t end = 0;
  std::string alias;
  std::string path;
  std::string key;
};

std::optional<Placeholder> find_placeholder(std::string_view text, size_t from) {
  for (size_t begin = text.find("${", from); begin != std::string_view::npos;) {
    const size_t end = text.find('}', begin);
    if (end == std::string_view::npos) {
      break;
    }
    std::string_view inside = text.substr(begin + 2, end - begin - 2);
    if (const size_t first = inside.find(':'); first != std::string_view::npos) {
      Placeholder found{begin, end + 1, std::string(inside.substr(0, first))};
      inside.remove_prefix(first + 1);
      const size_t second = inside.find(':');
      found.path = second == std::string_view::npos ? "" : inside.substr(0, second);
      found.key = inside.substr(second + 1);
      return found;
    }
    begin = text.find("${", end);
  }
  return std::nullopt;
}

std::string read_entry(const std::string& path, const std::string& key) {
  const std::string text = read_text_file(path);
  Settings entries;
  Diagnostics ignored;
  (trim(text).starts_with('{') ? read_connector_json : read_properties)(text, path, entries,
                                                                        ignored);
  if (!entries.contains(key)) {
    throw UsageError("{} has no key {}. Add it there", path, key);
  }
  return entries[key].value;
}

// `name` may be a glob, as for Strimzi's certificates.
std::string read_files(const fs::path& folder, const std::string& name) {
  std::set<fs::path> paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    if (fnmatch(name.c_str(), entry.path().filename().c_str(), FNM_PERIOD) == 0) {
      paths.insert(entry.path());
    }
  }
  std::vector<std::string> texts;
  for (const fs::path& path : paths.empty() ? std::set{folder / name} : paths) {
    texts.push_back(read_text_file(path));
  }
  return join(texts, "\n");
}

// Emulation of Kafka's config providers, which resolves one placeholder.
class Provider {
 public:
  Provider(const Settings& settings, const Placeholder& wanted, bool is_sandboxed)
      : settings_(settings),
        wanted_(wanted),
        is_sandboxed_(is_sandboxed),
        prefix_("config.providers." + wanted.alias) {}

  [[nodiscard]] std::string read() const {
    if (std::ranges::count(split(setting("config.providers"), ','), wanted_.alias) == 0) {
      // Do not quote the text: it may be a password that only looks like a placeholder.
      throw UsageError(
          "config.providers does not list its provider. Pass the worker's file too, or set "
          "config.providers=ALIAS and config.providers.ALIAS.class");
    }
    if (is_sandboxed_ && (!is_plain_path(wanted_.path) || !is_plain_path(wanted_.key))) {
      throw UsageError("its path leads out of a folder. Write it without ..");
    }
    const std::string name = setting(prefix_ + ".class");
    const std::string kind = simple_class_name(name);
    if (kind == "FileConfigProvider") {
      return read_entry(allowed(wanted_.path), wanted_.key);
    }
    if (kind == "DirectoryConfigProvider") {
      return read_text_file(allowed(fs::path(wanted_.path) / wanted_.key));
    }
    if (kind == "EnvVarConfigProvider") {
      return read_variable();
    }
    if (kind == "KubernetesSecretConfigProvider" || kind == "KubernetesConfigMapConfigProvider") {
      return read_kubernetes_mount();
    }
    if (kind == "SecretsManagerConfigProvider" || kind == "SsmParamStoreConfigProvider") {
      return read_aws_mount();
    }
    throw UsageError(
        "{}.class is {}. Put the secret in a file or a variable, and use Kafka's "
        "FileConfigProvider, DirectoryConfigProvider or EnvVarConfigProvider",
        prefix_, name.empty() ? "missing" : name + ", a Java class that binwake cannot load");
  }

 private:
  [[nodiscard]] std::string setting(const std::string& key) const {
    const auto found = settings_.find(key);
    return found == settings_.end() ? "" : std::string(trim(found->second.value));
  }

  void require_allowlist(const std::string& key) const {
    if (is_sandboxed_ && setting(key).empty()) {
      throw UsageError("the worker does not say what its provider may read. Set {} there", key);
    }
  }

  [[nodiscard]] std::string allowed(const fs::path& path) const {
    const std::string key = prefix_ + ".param.allowed.paths";
    const std::vector<std::string> folders = split(setting(key), ',');
    require_allowlist(key);
    if (!folders.empty() && !is_within(path, folders)) {
      throw UsageError("{} is outside {}. Add its folder there", path.string(), key);
    }
    return path;
  }

  [[nodiscard]] std::string read_variable() const {
    const std::string key = prefix_ + ".param.allowlist.pattern";
    require_allowlist(key);
    if (!setting(key).empty() && !Pattern(setting(key), false).matches(wanted_.key)) {
      throw UsageError("the variable {} does not match {}. Widen that", wanted_.key, key);
    }
    const auto variables = environment_variables();
    if (!variables.contains(wanted_.key)) {
      throw UsageError("the variable {} is not set. Set it", wanted_.key);
    }
    return variables.at(wanted_.key);
  }

  [[nodiscard]] fs::path mount(std::string_view layout) const {
    if (setting("secrets.directory").empty()) {
      throw UsageError(
          "binwake calls no secret service. Mount the secret as DIR/{}, and set "
          "secrets.directory=DIR",
          layout);
    }
    return setting("secrets.directory");
  }

  // The path is `name` or `namespace/name`.
  [[nodiscard]] std::string read_kubernetes_mount() const {
    if (is_sandboxed_ && fs::path(wanted_.key).is_absolute()) {
      throw UsageError("its key is a path. Name a key of the secret");
    }
    const fs::path name = fs::path(wanted_.path).filename();
    const fs::path folder = mount((name / wanted_.key).string());
    const fs::path in_namespace = folder / fs::path(wanted_.path).relative_path();
    std::error_code error;
    return read_files(fs::exists(in_namespace, error) ? in_namespace : folder / name, wanted_.key);
  }

  // As the Secrets Store CSI driver writes it: a file for each secret, with `_` for each `/`.
  [[nodiscard]] std::string read_aws_mount() const {
    const std::string key = wanted_.key.substr(0, wanted_.key.find('?'));
    std::string name = setting(prefix_ + ".param.secret.prefix");
    name += name.empty() || name.ends_with('/') ? "" : "/";
    name += wanted_.path.empty() ? key : wanted_.path;
    std::ranges::replace(name, '/', '_');
    const fs::path path = mount(name) / name;
    return wanted_.path.empty() ? read_text_file(path) : read_entry(path, key);
  }

  const Settings& settings_;
  const Placeholder& wanted_;
  bool is_sandboxed_;
  std::string prefix_;
};

std::string fill_in(const std::string& value,
                    const std::function<std::string(const Placeholder&)>& text_for) {
  std::string filled;
  size_t done = 0;
  while (const std::optional<Placeholder> found = find_placeholder(value, done)) {
    filled += value.substr(done, found->begin - done) + text_for(*found);
    done = found->end;
  }
  return filled + value.substr(done);
}

}  // namespace

bool has_placeholder(std::string_view value) {
  return find_placeholder(value, 0).has_value();
}

std::string replace_placeholders(const std::string& value,
                                 const std::function<std::string(const std::string&)>& text_for) {
  return fill_in(value, [&](const Placeholder& found) { return text_for(found.alias); });
}

std::string resolve_placeholders(const std::string& value, const Settings& settings,
                                 bool is_sandboxed, std::vector<std::string>& provided) {
  return fill_in(value, [&](const Placeholder& found) {
    return provided.emplace_back(Provider(settings, found, is_sandboxed).read());
  });
}

}  // namespace binwake::config
