#include "config/file_scope.h"

#include <fmt/core.h>

namespace binwake::config {
namespace {

// A connector that names its own converter class takes none of the worker's settings for it.
void scope_converter(const std::string& converter, const Settings& connector, Settings& worker,
                     Findings& findings) {
  const auto is_its_setting = [&](const auto& entry) {
    return entry.first.starts_with(converter + '.');
  };
  if (connector.contains(converter)) {
    std::erase_if(worker, is_its_setting);
    return;
  }
  for (const auto& entry : connector) {
    if (is_its_setting(entry) && worker.contains(converter)) {
      findings.warnings.push_back(
          fmt::format("{}: {} counts here, but Kafka Connect ignores it unless the connector sets "
                      "{} too. Check which form the consumers expect",
                      entry.second.place, entry.first, converter));
    }
  }
}

}  // namespace

void merge_file(Settings file, Settings& merged, Findings& findings) {
  if (file.contains("connector.class") && !merged.contains("connector.class")) {
    scope_converter("key.converter", file, merged, findings);
    scope_converter("value.converter", file, merged, findings);
  }
  // In a worker's file this is the heartbeat of its group, not of a connector.
  if (file.contains("group.id") && !file.contains("topic.prefix")) {
    file.erase("heartbeat.interval.ms");
  }
  file.merge(merged);
  merged = std::move(file);
}

}  // namespace binwake::config
