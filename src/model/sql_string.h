#pragma once

#include <string>
#include <string_view>

namespace binwake {

// The inside of a string literal for `value`, as SHOW CREATE TABLE writes it.
std::string escape_sql_string(std::string_view value);

// The value of the literal whose inside is `body`, between two of `quote_mark`.
std::string unescape_sql_string(std::string_view body, char quote_mark, bool backslash_escapes);

}  // namespace binwake
