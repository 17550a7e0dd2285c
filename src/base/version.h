#pragma once

#include <string_view>

namespace binwake {

std::string_view version();

}  // namespace binwake
