#pragma once

#include <string_view>

#include "base/buffer.h"

namespace binwake::binlog {

// Writes a document in the server's binary form of JSON as SELECT shows it, without the spaces.
void append_binary_json(Buffer& out, std::string_view document, bool as_mysql_5_7 = false);
// Writes the text of the binary JSON `document` after the changes that a partial update logged.
void append_patched_json(Buffer& out, std::string_view document, std::string_view diffs);
// Writes those changes themselves: [{"op":"replace","path":"$.n","value":2}].
void append_json_diffs(Buffer& out, std::string_view diffs);

}  // namespace binwake::binlog
