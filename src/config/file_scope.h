#pragma once

#include "config/settings.h"

namespace binwake::config {

// Merges a file into the settings before it, keeping apart what Connect keeps apart between a
// worker and a connector.
void merge_file(Settings file, Settings& merged, Findings& findings);

}  // namespace binwake::config
