#pragma once

#include <optional>
#include <string>

#include "source/ddl/lexer.h"
#include "source/ddl/statement.h"

namespace binwake::ddl {

// Parses a type and its attributes. Keys that the column declares go to `elements`.
ColumnDefinition parse_column(TokenStream& in, std::string name, TableElements& elements);

// What follows DEFAULT; see Column::default_text.
std::optional<std::string> parse_default(TokenStream& in);

// Parses what follows REFERENCES, for a foreign key on `columns`.
void parse_reference(TokenStream& in, std::vector<std::string> columns, TableElements& elements);

// `CHARACTER SET [=] name` in any of its spellings, if it comes next.
std::optional<std::string> accept_charset(TokenStream& in);
// The character set of `COLLATE [=] name`, if it comes next.
std::optional<std::string> accept_collation(TokenStream& in);

}  // namespace binwake::ddl
