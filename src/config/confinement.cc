#include "config/confinement.h"

#include <algorithm>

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

}  // namespace binwake::config
