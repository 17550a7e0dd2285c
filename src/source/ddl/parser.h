#pragma once

#include <string_view>

#include "source/ddl/lexer.h"
#include "source/ddl/statement.h"

namespace binwake::ddl {

// Parses one statement that the server accepted. Unsupported syntax gives an UnparsedStatement, not
// an exception. A statement that cannot change a table is recognized by its first words alone.
Statement parse_statement(std::string_view sql, const StatementContext& context);

}  // namespace binwake::ddl
