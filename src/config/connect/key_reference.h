#pragma once

#include <string>

namespace binwake::config {

// Renders the key table as Markdown, for docs/keys.md.
std::string write_key_reference();

}  // namespace binwake::config
