#include "config/converter_scope.h"

#include <fmt/core.h>

namespace binwake::config {

void scope_converters(const Settings& file, Settings& merged, Findings& findings) {
  if (!file.contains("connector.class") || merged.contains("connector.class")) {
    return;
  }
  for (const std::string converter : {"key.converter", "value.converter"}) {
    const auto is_its_setting = [&](const auto& entry) {
      return entry.first.starts_with(converter + '.');
    };
    if (file.contains(converter)) {
      std::erase_if(merged, is_its_setting);
      continue;
    }
    for (const auto& entry : file) {
      if (is_its_setting(entry) && merged.contains(converter)) {
        findings.warnings.push_back(fmt::format(
            "{}: {} counts here, but Kafka Connect ignores it unless the connector sets "
            "{} too. Check which form the consumers expect",
            entry.second.place, entry.first, converter));
      }
    }
  }
}

}  // namespace binwake::config
