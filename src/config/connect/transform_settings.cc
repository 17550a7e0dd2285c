#include "config/connect/transform_settings.h"

#include <algorithm>

#include "base/text.h"
#include "encode/transforms/catalog.h"

namespace binwake::config {
namespace {

class PrefixedParams : public transforms::Params {
 public:
  PrefixedParams(Reader& reader, std::string prefix)
      : reader_(reader), prefix_(std::move(prefix)) {}

  std::optional<std::string> find(const std::string& name) override {
    known_.insert(name);
    const std::optional<std::string> value = reader_.raw(prefix_ + name);
    return value ? std::optional(std::string(trim(*value))) : std::nullopt;
  }
  void error(const std::string& name, const std::string& problem) override {
    has_class_ = has_class_ && name != "type";
    reader_.error(prefix_ + name, problem);
  }
  void warn(const std::string& name, const std::string& problem) override {
    reader_.warn(prefix_ + name, problem);
  }

  // A misspelt `exclude` would publish what should stay private.
  void check_unread() {
    constexpr size_t kTypoMax = 2;
    for (const std::string& name : reader_.keys_under(prefix_)) {
      if (!has_class_ || known_.contains(name) || name == "plugin.version") {
        continue;
      }
      const auto distance = [&](const std::string& each) {
        return edit_distance(each, to_lower(name.substr(0, 100)));
      };
      const std::string nearest = std::ranges::min(known_, {}, distance);
      const std::string problem = "is no setting of its class. The nearest is " + nearest;
      reader_.raw(prefix_ + name);
      distance(nearest) <= kTypoMax ? error(name, problem) : warn(name, problem);
    }
  }

 private:
  Reader& reader_;
  std::string prefix_;
  std::set<std::string> known_;
  bool has_class_ = true;
};

std::vector<std::string> read_aliases(Reader& reader, const std::string& key) {
  constexpr size_t kAliasesMax = 100;
  std::vector<std::string> aliases = split(reader.text(key).value_or(""), ',');
  if (aliases.size() > kAliasesMax) {
    reader.error(key, fmt::format("has over {} names, which is the limit", kAliasesMax));
    return {};
  }
  if (std::set(aliases.begin(), aliases.end()).size() < aliases.size()) {
    reader.error(key, "has a name twice. Give each its own");
  }
  return aliases;
}

void check_unlisted(Reader& reader, const std::vector<std::string>& aliases) {
  constexpr std::string_view kEnding = ".type";
  for (const std::string& rest : reader.keys_under("transforms.")) {
    const bool is_listed = std::ranges::any_of(
        aliases, [&](const std::string& alias) { return rest.starts_with(alias + '.'); });
    if (is_listed || !rest.ends_with(kEnding)) {
      continue;
    }
    const std::string key = "transforms." + rest;
    const std::string type = reader.text(key).value_or("");
    const bool removes_fields = std::ranges::any_of(
        std::array{"exclude", "include", "blacklist", "whitelist"}, [&](const char* name) {
          return reader.text(key.substr(0, key.rfind('.') + 1) + name).has_value();
        });
    if (type.find("MaskField") != std::string::npos ||
        (type.find("ReplaceField") != std::string::npos && removes_fields)) {
      reader.error(key,
                   "would hide nothing, since transforms does not list its name. List it there, or "
                   "remove its settings");
    } else {
      reader.warn(key, "is not applied, since transforms does not list its name");
    }
  }
}

}  // namespace

std::vector<plan::TransformChain::Step> read_transforms(Reader& reader, Release release,
                                                        NullPolicy default_nulls) {
  std::map<std::string, plan::Predicate> predicates;
  for (const std::string& alias : read_aliases(reader, "predicates")) {
    PrefixedParams params(reader, "predicates." + alias + '.');
    predicates[alias] = transforms::make_predicate(params);
    params.check_unread();
  }
  std::vector<plan::TransformChain::Step> steps;
  const std::vector<std::string> aliases = read_aliases(reader, "transforms");
  check_unlisted(reader, aliases);
  for (const std::string& alias : aliases) {
    PrefixedParams params(reader, "transforms." + alias + '.');
    params.release = release;
    params.default_nulls = default_nulls;
    plan::TransformChain::Step& step =
        steps.emplace_back(alias, transforms::make_transform(params));
    const std::string predicate = params.text("predicate");
    const bool negates = params.flag("negate", false);
    if (predicates.contains(predicate)) {
      step.predicate = predicates[predicate];
      step.negates = negates;
    } else if (!predicate.empty()) {
      params.error("predicate", fmt::format("is {}, which predicates does not list", predicate));
    } else if (negates) {
      params.error("negate", "needs a predicate to negate");
    }
    params.check_unread();
  }
  return steps;
}

}  // namespace binwake::config
