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

std::string Environment::place_for(const std::string& name) const {
  return lends_logins ? "the variable " + name : "the URL, after the user and a colon";
}

}  // namespace binwake::config::native
