#include "destination/registry/registry.h"

#include <algorithm>

#include "base/text.h"
#include "destination/mysql/mysql_target.h"

namespace binwake::replica {

Registry registry() {
  static const std::vector<DestinationType> types = {
      mysql_destination_type(),
  };
  return types;
}

std::unique_ptr<Target> parse_target(Registry types, const TargetRequest& request) {
  std::vector<std::string> starts;
  std::vector<std::string> forms;
  for (const DestinationType& type : types) {
    for (const std::string& scheme : type.schemes) {
      if (!to_lower(request.url).starts_with(starts.emplace_back(scheme + "://"))) {
        continue;
      }
      for (const auto& [name, values] : request.options) {
        if (std::ranges::count(type.options, name, &OptionInfo::name) == 0) {
          throw UsageError("{} is not for a {}:// target. Leave it out", name, scheme);
        }
      }
      return type.parse(request);
    }
    forms.push_back(type.url_form);
  }
  throw UsageError("the target's URL has to start with {}. Its form is {}", join(starts, " or "),
                   join(forms, " or "));
}

}  // namespace binwake::replica
