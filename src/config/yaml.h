#pragma once

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <string>
#include <vector>

namespace binwake::config {

// The documents of `text`. Throws YAML::Exception, whose own message may quote a secret.
std::vector<YAML::Node> parse_yaml(const std::string& text);

inline int line_of(const YAML::Exception& error) {
  return std::max(error.mark.line, 0) + 1;
}

}  // namespace binwake::config
