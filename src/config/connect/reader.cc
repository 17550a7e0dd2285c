#include "config/connect/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "base/url.h"
#include "config/connect/providers.h"
#include "config/connect/secret_policy.h"
#include "config/redaction.h"

namespace binwake::config {

bool is_within(const std::filesystem::path& path, const std::vector<std::string>& folders) {
  return std::ranges::any_of(folders, [&](const std::filesystem::path& folder) {
    const auto inside = path.lexically_normal().lexically_relative(folder.lexically_normal());
    return !inside.empty() && *inside.begin() != "..";
  });
}

bool is_plain_path(const std::filesystem::path& path) {
  return std::count(path.begin(), path.end(), "..") == 0 &&
         path.native().find('\0') == std::string::npos;
}

std::string path_of_location(std::string_view location) {
  for (const std::string_view scheme : {"file://", "file:"}) {
    if (location.starts_with(scheme)) {
      return std::string(location.substr(scheme.size()));
    }
  }
  return std::string(location);
}

std::string server_of_url(const std::string& url) {
  const auto parts = HttpUrl::parse(url);
  if (!parts) {
    return "a malformed URL";
  }
  const std::string target = parts->path + parts->query;
  return fmt::format("{}:{}{}", parts->host, parts->port, target == "/" ? "" : target);
}

SslMode tls_of_url(const std::string& url) {
  const auto parts = HttpUrl::parse(url);
  return parts && parts->is_tls ? SslMode::kVerifyIdentity : SslMode::kDisabled;
}

std::optional<std::string> Reader::raw(const std::string& key) {
  // Matches a shell variable that is the whole value, or a whole option of a JAAS entry.
  static const Pattern shell_variable(
      R"((?s)\s*\$\{[A-Z_][A-Z0-9_]*\}\s*|.*(?i:password|secret)\s*=\s*["']\$\{\w+\}["'].*)",
      false);
  static const Pattern any_variable(R"(\s*\$\{\w+\}\s*)");
  read_keys_.insert(key);
  const auto found = settings_.find(key);
  if (found == settings_.end()) {
    return std::nullopt;
  }
  const std::string& value = found->second.value;
  if (shell_variable.matches(value) || (key.ends_with("password") && any_variable.matches(value))) {
    error(key,
          "has a shell's variable that nothing has filled in. Write ${env:NAME}, with "
          "config.providers=env and config.providers.env.class=EnvVarConfigProvider");
    return std::nullopt;
  }
  if (!has_placeholder(value)) {
    return value;
  }
  if (is_sandboxed(key) && !may_hold_placeholders(key, value, sandbox_->public_providers)) {
    error(key,
          "has a config provider's placeholder, whose value may be a secret and could show here. "
          "One may stand only for a whole credential, store or address. Write the value itself, or "
          "list its provider in the worker's rest.public.providers");
    return std::nullopt;
  }
  try {
    ++provided_values_;
    std::vector<std::string> parts;
    std::string resolved = resolve_placeholders(value, settings_, is_sandboxed(key), parts);
    diagnostics_.provided.insert(diagnostics_.provided.end(), parts.begin(), parts.end());
    provided_[key] = std::move(parts);
    return resolved;
  } catch (const UsageError& failure) {
    error(key, fmt::format("has a placeholder that does not resolve: {}", failure.what()));
    return std::nullopt;
  }
}

std::string Reader::unresolved(const std::string& key) const {
  const auto found = settings_.find(key);
  return found == settings_.end() ? "" : found->second.value;
}

void Reader::add_credential(Connection& connection, const std::string& key) const {
  if (const std::string value = unresolved(key); !value.empty()) {
    connection.credentials[key] = value;
  }
}

void Reader::add_local_credential(Connection& connection, const std::string& key) const {
  add_credential(connection, key);
  connection.local_credentials.insert(key);
}

bool Reader::may_open(const std::string& key, const std::string& path) {
  if (!is_sandboxed(key) || (is_plain_path(path) && is_within(path, sandbox_->folders))) {
    return true;
  }
  error(key, "names a file outside the worker's rest.allowed.paths. Add its folder there");
  return false;
}

std::optional<std::string> Reader::text(const std::string& key) {
  const std::string value(trim(raw(key).value_or("")));
  return value.empty() ? std::nullopt : std::optional(value);
}

std::string Reader::text(const std::string& key, std::string_view fallback) {
  return text(key).value_or(std::string(fallback));
}

std::vector<std::string> Reader::list(const std::string& key) {
  return split(text(key, ""), ',');
}

std::string Reader::required(const std::string& key, std::string_view meaning) {
  const std::optional<std::string> value = text(key);
  if (!value && !diagnostics_.is_incomplete) {
    error(key, fmt::format("is missing: set it to {}", meaning));
  }
  return value.value_or("");
}

bool Reader::flag(const std::string& key, bool fallback) {
  if (fallback) {
    return choice<bool>(key, {{"true", true}, {"false", false}});
  }
  return choice<bool>(key, {{"false", false}, {"true", true}});
}

int64_t Reader::number(const std::string& key, int64_t fallback, int64_t min, int64_t max) {
  const std::optional<std::string> value = text(key);
  if (!value) {
    return fallback;
  }
  const std::optional<int64_t> parsed = parse_number<int64_t>(*value);
  if (!parsed || *parsed < min || *parsed > max) {
    error(key,
          fmt::format("is \"{}\": it has to be a whole number from {} to {}", *value, min, max));
    return fallback;
  }
  return *parsed;
}

Millis Reader::millis(const std::string& key, Millis fallback, int64_t min) {
  return Millis(number(key, fallback.count(), min));
}

std::vector<Pattern> Reader::patterns(const std::string& key, bool ignore_case) {
  const std::string items = text(key).value_or("");
  // In a properties file, quotes and comments are part of the value, which then matches nothing.
  if (items.starts_with('"') || items.starts_with('\'') || items.find(" #") != std::string::npos) {
    error(key, "holds quotes or a comment, which become part of the pattern. Remove them");
  }
  try {
    return parse_patterns(items, ignore_case);
  } catch (const UsageError& failure) {
    error(key, fmt::format("cannot be used: {}", failure.what()));
    return {};
  }
}

std::string Reader::open_store(const std::string& key, const StorePasswords& passwords,
                               OpenFiles& files) {
  const std::string path = path_of_location(text(key, ""));
  try {
    return path.empty() || !may_open(key, path) ? "" : open_key_store(path, passwords, files);
  } catch (const UsageError& failure) {
    error(key, failure.what());
    return "";
  }
}

std::string Reader::trust_store(const std::string& key, const std::string& password_key,
                                OpenFiles& files) {
  return open_store(key, {text(password_key)}, files);
}

std::string Reader::identity_store(const std::string& key, const std::string& password_key,
                                   const std::string& key_password_key, OpenFiles& files) {
  const std::optional<std::string> password = text(password_key);
  return open_store(key, {password, text(key_password_key, password.value_or(""))}, files);
}

Reader::Rereader Reader::rereader() const {
  return [settings = std::make_shared<const Settings>(settings_),
          sandbox = sandbox_](const auto& read) {
    Diagnostics diagnostics;
    Reader reader(*settings, diagnostics);
    reader.sandbox_ = sandbox;
    read(reader);
    if (!diagnostics.errors.empty()) {
      throw TransientError("{}", diagnostics.errors[0]);
    }
  };
}

std::string Reader::written_as(const std::string& key) const {
  const auto found = settings_.find(key);
  return without_salt(found == settings_.end() || found->second.written_as.empty()
                          ? key
                          : found->second.written_as);
}

size_t Reader::choose(const std::string& key, const std::vector<std::string>& names,
                      std::initializer_list<std::string_view> java_only) {
  const std::optional<std::string> value = text(key);
  if (!value) {
    return 0;
  }
  const auto is_it = [&](std::string_view name) { return equal_ignoring_case(name, *value); };
  const auto found = std::ranges::find_if(names, is_it);
  if (found != names.end()) {
    return static_cast<size_t>(found - names.begin());
  }
  error(key, fmt::format("is \"{}\"{}: it has to be {}{}", *value,
                         std::ranges::any_of(java_only, is_it) ? ", which needs a Java class" : "",
                         names.size() > 1 ? "one of " : "", join(names, ", ")));
  return 0;
}

std::string Reader::effective_key(const Prefixes& prefixes, const std::string& name) {
  std::string winner = prefixes.back() + name;
  for (const std::string& prefix : prefixes) {
    if (raw(prefix + name)) {
      winner = prefix + name;
    }
  }
  return winner;
}

std::vector<std::string> Reader::keys_under(const std::string& prefix) const {
  std::vector<std::string> keys;
  for (auto each = settings_.lower_bound(prefix);
       each != settings_.end() && each->first.starts_with(prefix); ++each) {
    keys.push_back(each->first.substr(prefix.size()));
  }
  return keys;
}

void Reader::error(const std::string& key, std::string_view problem) {
  // Report only a key's first error, because later ones follow from it.
  if (failed_keys_.insert(key).second) {
    diagnostics_.errors.push_back(describe(key, problem));
    diagnostics_.errors_by_key[written_as(key)] = diagnostics_.errors.back();
  }
}

void Reader::warn(const std::string& key, std::string_view problem) {
  std::string warning = describe(key, problem);
  if (std::ranges::count(diagnostics_.warnings, warning) == 0) {
    diagnostics_.warnings.push_back(std::move(warning));
  }
}

std::string Reader::describe(const std::string& key, std::string_view problem) const {
  std::string text(problem);
  if (const auto parts = provided_.find(key); parts != provided_.end()) {
    for (const std::string& part : parts->second) {
      text = without_provider_value(std::move(text), part);
    }
  }
  // The message may quote a URL that was given to the wrong key.
  text = without_secrets_of(std::move(text), trim(unresolved(key)));
  const auto found = settings_.find(key);
  const std::string location = found == settings_.end() ? "" : found->second.location;
  return fmt::format("{}{} {}", location.empty() ? "" : location + ": ", written_as(key), text);
}

}  // namespace binwake::config
