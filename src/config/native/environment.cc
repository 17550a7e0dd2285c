#include "config/native/environment.h"

#include "base/process.h"

namespace binwake::config::native {

Environment Environment::unrestricted() {
  const auto variable = [](const std::string& name) -> std::optional<std::string> {
    const auto variables = environment_variables();
    const auto found = variables.find(name);
    return found == variables.end() ? std::nullopt : std::optional(found->second);
  };
  return {variable, [](const std::string& /*path*/) {}};
}

std::string Environment::implied_secret(const std::string& name) const {
  return lends_logins ? environment_variable(name) : "";
}

}  // namespace binwake::config::native
