#include "config/redaction.h"

#include <filesystem>

#include "base/error.h"
#include "base/pattern.h"
#include "base/text.h"

namespace binwake::config {
namespace {

constexpr std::string_view kStars = "***";

// The `:password@` part of a URL or of `user:password@host`, or an empty view. It ends at the last
// @, since a password may contain that character.
std::string_view delimited_password(std::string_view text) {
  const size_t at = text.rfind('@');
  const size_t scheme = text.find("://");
  const size_t colon = text.find(':', scheme < at ? scheme + 3 : 0);
  return at != std::string_view::npos && colon < at ? text.substr(colon, at - colon + 1)
                                                    : std::string_view();
}

void replace_ignoring_case(std::string& text, std::string_view from, std::string_view to) {
  const std::string wanted = to_lower(from);
  for (size_t at = to_lower(text).find(wanted); at != std::string::npos && !wanted.empty();
       at = to_lower(text).find(wanted, at + to.size())) {
    text.replace(at, wanted.size(), to);
  }
}

// Masks the passwords and secret parameters of every URL in `text`.
std::string without_url_secrets(std::string text) {
  static const Pattern login(
      R"((?s)(.*://[^/:@,\s]*:)(?!\*{8}@|\$\{[^}]*\}@)((?:(?!,\s*\w+://).)+)(@.*))");
  static const Pattern parameter(
      R"((?s)(.*[?&;]\w*(?:password|pwd|secret|token)=)(?!\*{8}|\$\{)([^&;]+)(.*))");
  for (const Pattern* pattern : {&login, &parameter}) {
    for (auto parts = pattern->groups(text); parts; parts = pattern->groups(text)) {
      parts->resize(3);
      text = parts->at(0) + std::string(kSecretMask) + parts->at(2);
    }
  }
  return text;
}

std::string masked_value(const std::string& key, const std::string& value) {
  constexpr size_t kSearchedBytesMax = 4096;
  static const Pattern placeholder(R"(\s*\$\{[\w.-]+:[^}]*\}\s*)");
  if (value.empty() || placeholder.matches(value)) {
    return value;
  }
  const bool has_url = value.find("://") != std::string::npos || value.starts_with("jdbc:");
  if (is_secret_key(key) || (has_url && value.size() > kSearchedBytesMax)) {
    return std::string(kSecretMask);
  }
  return has_url ? without_url_secrets(value) : value;
}

// Maps the displayed name of each key to the real key.
std::map<std::string, std::string> shown_keys(const Properties& config) {
  constexpr std::string_view kSalt = "<salt>";
  std::map<std::string, std::string> keys;
  size_t salts = 0;
  for (const auto& [key, value] : config) {
    std::string shown = without_salt(key);
    if (shown != key) {
      shown =
          fmt::format("{}{}{}", shown.substr(0, shown.size() - kSalt.size()), kSecretMask, ++salts);
    }
    keys[shown] = key;
  }
  return keys;
}

}  // namespace

std::string without_secrets(std::string_view text) {
  static const Pattern secret_setting(
      R"((?s)(.*?(?:(?:password|jaas)[^=]*|passwd|pwd|secret|token|keystore\.key|user\.info)\s*=).*)");
  static const Pattern salted_key(R"((?s)(.*?\.with\.salt\.)[^=]+(.*))");
  std::string safe(text);
  replace_ignoring_case(safe, delimited_password(text), fmt::format(":{}@", kStars));
  if (const auto parts = secret_setting.groups(safe)) {
    safe = parts->at(0) + std::string(kStars);
  }
  if (const auto parts = salted_key.groups(safe)) {
    safe = parts->at(0) + std::string(kStars) + parts->at(1);
  }
  return safe;
}

bool is_url(const std::string& text) {
  std::error_code error;
  return text.find("://") != std::string::npos ||
         (text.find('@') != std::string::npos && !std::filesystem::exists(text, error));
}

bool has_url_password(std::string_view text) {
  return text.find("://") != std::string_view::npos && !delimited_password(text).empty();
}

std::string without_secrets_of(std::string message, std::string_view typed) {
  if (const std::string safe = without_secrets(typed); safe != typed) {
    replace_ignoring_case(message, typed, safe);
    replace_ignoring_case(message, delimited_password(typed), fmt::format(":{}@", kStars));
  }
  return message;
}

void refuse_secret_as_file(const std::string& path, std::string_view wanted) {
  if (path.find("://") != std::string::npos) {
    throw UsageError("this takes {}, not a URL. For a URL, use binwake tail or binwake locate",
                     wanted);
  }
  std::error_code error;
  if (const std::string safe = without_secrets(path);
      safe != path && !std::filesystem::exists(path, error)) {
    throw UsageError("this takes {}, and there is no file {}", wanted, safe);
  }
}

bool is_secret_key(const std::string& key) {
  static const Pattern secret(
      R"((?s)(.*[._-])?(\w*(password|passwd|pwd|passphrase|secret)(\.\w+)?|pass|token|jaas\.config|)"
      R"(credentials?(\.json)?|keyfile|user[._-]info|connection\.string|authorization|)"
      R"((keystore|private|secret|access|api|account|sas|license)[._-]?key))");
  return secret.matches(key);
}

bool holds_secret(const std::string& key, const std::string& value) {
  return masked_value(key, value) != value;
}

Properties masked(const Properties& config) {
  Properties shown;
  for (const auto& [name, key] : shown_keys(config)) {
    shown[name] = masked_value(name, config.at(key));
  }
  return shown;
}

std::string unmasked_key(const std::string& key, const Properties& stored) {
  if (key.find(kSecretMask) == std::string::npos) {
    return key;
  }
  const auto keys = shown_keys(stored);
  if (!keys.contains(key)) {
    throw UsageError("{} has a mask that stands for no stored salt. Give the salt itself",
                     without_salt(key));
  }
  return keys.at(key);
}

Properties unmasked(const Properties& given, const Properties& stored) {
  Properties config;
  for (const auto& [name, value] : given) {
    const std::string key = unmasked_key(name, stored);
    const auto earlier = stored.find(key);
    if (earlier != stored.end() && masked_value(name, earlier->second) == value) {
      config[key] = earlier->second;
    } else if (value.find(kSecretMask) != std::string::npos &&
               (is_secret_key(key) || value.find("://") != std::string::npos)) {
      throw UsageError("{} has a mask that stands for no stored secret. Give the secret itself",
                       without_salt(key));
    } else {
      config[key] = value;
    }
  }
  return config;
}

std::set<std::string> kept_secrets(const Properties& given, const Properties& config) {
  std::set<std::string> keys;
  for (const auto& [key, value] : config) {
    const auto typed = given.find(key);
    if (holds_secret(key, value) && (typed == given.end() || typed->second != value)) {
      keys.insert(key);
    }
  }
  return keys;
}

void warn_of_masked_values(const Settings& settings, Diagnostics& diagnostics) {
  for (const auto& [key, setting] : settings) {
    if (setting.value == kSecretMask && is_secret_key(key)) {
      diagnostics.warnings.push_back(fmt::format("{0}: {1} is the API's mask. Give --set {1}=...",
                                                 setting.location, without_salt(key)));
    }
  }
}

void refuse_masked_salts(const Settings& settings, Diagnostics& diagnostics) {
  static const Pattern masked_salt(R"((?s).*\.salt\.\*{8}\d+)");
  for (const auto& [key, setting] : settings) {
    if (masked_salt.matches(key)) {
      diagnostics.errors.push_back(
          fmt::format("{}: {} has the API's mask for its salt. Put the salt there",
                      setting.location, without_salt(key)));
    }
  }
}

}  // namespace binwake::config
