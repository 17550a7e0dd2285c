#pragma once

#include <string_view>

namespace binwake::sink {

// Of the SQLite that is loaded.
std::string_view library_version();

}  // namespace binwake::sink
