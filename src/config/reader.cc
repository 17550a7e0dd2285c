#include "config/reader.h"

#include <algorithm>

#include "base/error.h"
#include "base/file.h"
#include "base/text.h"
#include "config/config_files.h"

namespace binwake::config {

std::optional<std::string> Reader::raw(const std::string& key) {
  static const Pattern placeholder(R"((?s).*\$\{[^}:]+:[^}]*\}.*)");
  const bool is_first_use = asked_.insert(key).second;
  const auto found = settings_.find(key);
  if (found == settings_.end()) {
    return std::nullopt;
  }
  if (is_first_use && placeholder.matches(found->second.value)) {
    error(key,
          "holds a ${provider:...} placeholder, and config providers are not supported yet. Give "
          "the value in one more config file");
  }
  return found->second.value;
}

std::optional<std::string> Reader::text(const std::string& key) {
  const std::string value(trim(raw(key).value_or("")));
  return value.empty() ? std::nullopt : std::optional(value);
}

std::string Reader::required(const std::string& key, std::string_view meaning) {
  const std::optional<std::string> value = text(key);
  if (!value && !findings_.is_incomplete) {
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

int64_t Reader::number(const std::string& key, int64_t fallback, int64_t least, int64_t most) {
  const std::optional<std::string> value = text(key);
  if (!value) {
    return fallback;
  }
  const std::optional<int64_t> parsed = parse_number<int64_t>(*value);
  if (!parsed || *parsed < least || *parsed > most) {
    error(key,
          fmt::format("is \"{}\": it has to be a whole number from {} to {}", *value, least, most));
    return fallback;
  }
  return *parsed;
}

Millis Reader::millis(const std::string& key, Millis fallback, int64_t least) {
  return Millis(number(key, fallback.count(), least));
}

std::vector<Pattern> Reader::patterns(const std::string& key, bool ignore_case) {
  const std::string list = text(key).value_or("");
  // In a properties file these are part of the value, which would then match nothing.
  if (list.starts_with('"') || list.starts_with('\'') || list.find(" #") != std::string::npos) {
    error(key, "holds quotes or a comment, which become part of the pattern. Remove them");
  }
  try {
    return parse_patterns(list, ignore_case);
  } catch (const UsageError& failure) {
    error(key, fmt::format("cannot be used: {}", failure.what()));
    return {};
  }
}

std::string Reader::pem_file(const std::string& key) {
  std::string path = text(key).value_or("");
  if (path.starts_with("file:")) {
    path.erase(0, std::string_view("file:").size());
  }
  try {
    if (!path.empty() &&
        read_small_file(path, kConfigBytesMax).find("-----BEGIN ") == std::string::npos) {
      error(key, fmt::format("names {}, which is not a PEM file. JKS and PKCS12 stores are not "
                             "supported yet: export it with keytool -rfc or openssl pkcs12",
                             path));
    }
  } catch (const UsageError& failure) {
    error(key, fmt::format("cannot be used: {}", failure.what()));
  }
  return path;
}

size_t Reader::choose(const std::string& key, const std::vector<std::string>& names,
                      std::initializer_list<std::string_view> later) {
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
                         std::ranges::any_of(later, is_it) ? ", which is not supported yet" : "",
                         names.size() > 1 ? "one of " : "", join(names, ", ")));
  return 0;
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
  // One fault of a key follows from another.
  if (faulted_.insert(key).second) {
    findings_.errors.push_back(describe(key, problem));
  }
}

void Reader::warn(const std::string& key, std::string_view problem) {
  std::string warning = describe(key, problem);
  if (std::ranges::count(findings_.warnings, warning) == 0) {
    findings_.warnings.push_back(std::move(warning));
  }
}

std::string Reader::describe(const std::string& key, std::string_view problem) const {
  const auto found = settings_.find(key);
  return fmt::format("{}{} {}", found == settings_.end() ? "" : found->second.place + ": ", key,
                     problem);
}

}  // namespace binwake::config
