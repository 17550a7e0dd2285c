#pragma once

#include "config/settings.h"

namespace binwake::config {

// In Connect, a connector that names its own converter class takes none of the worker's settings
// for it. Removes those from `merged`, before the connector's `file` is merged into it.
void scope_converters(const Settings& file, Settings& merged, Findings& findings);

}  // namespace binwake::config
