#pragma once

#include <filesystem>
#include <string>

namespace binwake::operations {

// Returns `given`, or the default folder if `given` is empty.
std::filesystem::path state_folder(const std::string& given);
// Prefers /var/tmp, because /tmp is often in memory and a spill is meant to save memory.
std::string spill_folder();

}  // namespace binwake::operations
