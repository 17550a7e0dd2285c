#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace binwake::config {

// Throws UsageError, naming the option.
std::chrono::seconds read_duration(std::string_view option, const std::string& text);

}  // namespace binwake::config
