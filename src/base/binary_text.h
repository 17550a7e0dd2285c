#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/buffer.h"

namespace binwake {

void append_base64(Buffer& out, std::string_view bytes);
void append_base64_url(Buffer& out, std::string_view bytes);
void append_hex(Buffer& out, std::string_view bytes);

// The bytes that an even number of hexadecimal digits spell.
std::optional<std::string> parse_hex(std::string_view digits);

}  // namespace binwake
