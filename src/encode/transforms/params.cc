#include "encode/transforms/params.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace binwake::transforms {

Params::Params(std::string_view kind, const PluginSpec& plugin, Findings& findings)
    : prefix_(fmt::format("{}.{}.", kind, plugin.alias)), plugin_(plugin), findings_(findings) {}

std::optional<std::string> Params::find(const std::string& name) {
  known_.insert(name);
  findings_.known_settings.insert(prefix_ + name);
  const auto found = plugin_.settings.find(name);
  return found == plugin_.settings.end() ? std::nullopt : std::optional(found->second);
}

void Params::error(const std::string& name, const std::string& problem) {
  has_class_ = has_class_ && name != "type";
  findings_.errors.emplace_back(prefix_ + name, problem);
}

void Params::warn(const std::string& name, const std::string& problem) {
  findings_.warnings.emplace_back(prefix_ + name, problem);
}

// A misspelt `exclude` would publish what should stay private.
void Params::check_unread() {
  constexpr size_t kTypoMax = 2;
  for (const auto& [name, value] : plugin_.settings) {
    if (!has_class_ || known_.contains(name)) {
      continue;
    }
    const auto distance = [typed = to_lower(name.substr(0, 100))](const std::string& each) {
      return edit_distance(each, typed);
    };
    const std::string nearest = std::ranges::min(known_, {}, distance);
    const std::string problem = "is no setting of its class. The nearest is " + nearest;
    distance(nearest) <= kTypoMax ? error(name, problem) : warn(name, problem);
  }
}

std::string Params::text(const std::string& name, const std::string& fallback) {
  const std::string value = find(name).value_or("");
  return value.empty() ? fallback : value;
}

std::string Params::required(const std::string& name) {
  std::string value = text(name);
  if (value.empty()) {
    error(name, "is missing, and its class needs it");
  }
  return value;
}

std::vector<std::string> Params::list(const std::string& name) {
  return split(text(name), ',');
}

std::vector<std::string> Params::required_list(const std::string& name) {
  return split(required(name), ',');
}

bool Params::flag(const std::string& name, bool fallback) {
  return (fallback ? choice(name, {"true", "false"}) : choice(name, {"false", "true"})) == "true";
}

std::string Params::choice(const std::string& name,
                           std::initializer_list<std::string_view> choices) {
  const std::vector<std::string> names(choices.begin(), choices.end());
  const std::string value = text(name, names[0]);
  for (const std::string& each : names) {
    if (equal_ignoring_case(each, value)) {
      return each;
    }
  }
  error(name, fmt::format("is \"{}\": it has to be one of {}", value, join(names, ", ")));
  return names[0];
}

NullPolicy Params::null_policy() {
  const std::string name = "replace.null.with.default";
  if (text(name).empty()) {
    return default_nulls;
  }
  return flag(name, true) ? NullPolicy::kDefault : NullPolicy::kKeep;
}

NameMode Params::name_mode(const std::string& name) {
  using enum NameMode;
  const std::string mode = choice(name, {"none", "avro", "avro_unicode"});
  return mode == "none" ? kNone : (mode == "avro" ? kAvro : kAvroUnicode);
}

std::optional<Substitution> Params::substitution(const std::string& regex,
                                                 const std::string& replacement,
                                                 const std::string& default_regex,
                                                 const std::string& default_replacement) {
  const std::string expression =
      default_regex.empty() ? required(regex) : text(regex, default_regex);
  const std::string with =
      default_replacement.empty() ? required(replacement) : text(replacement, default_replacement);
  try {
    return expression.empty() ? std::nullopt : std::optional(Substitution(expression, with));
  } catch (const UsageError& failure) {
    error(regex, fmt::format("cannot be used: {}", failure.what()));
    return std::nullopt;
  }
}

std::function<void(RecordTemplate&)> Params::unless_null(
    std::function<void(RecordTemplate&, Part&)> edit) const {
  return [which = part, edit = std::move(edit)](RecordTemplate& record) {
    if (!record.is_null(record.*which)) {
      edit(record, record.*which);
    }
  };
}

}  // namespace binwake::transforms
