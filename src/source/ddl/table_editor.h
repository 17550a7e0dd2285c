#pragma once

#include <string>

#include "source/ddl/statement.h"

namespace binwake::ddl {

// For a table without a primary key: if no unique index backs its key any more, picks the first
// unique index on NOT NULL columns, or leaves the table without a key.
void follow_unique_indexes(Table& table);

// The database and session settings that a table definition depends on.
struct TableDefaults {
  std::string database_charset;
  bool explicit_timestamp_defaults = true;
  bool has_generated_keys = false;
};

Table build_table(const CreateTable& create, const TableDefaults& table_defaults);

// Resolves all clauses together, as the server does. Throws if they do not fit `old`.
Table alter_table(const Table& old, const AlterTable& alter, const TableDefaults& table_defaults);

}  // namespace binwake::ddl
