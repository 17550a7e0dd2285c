#pragma once

#include <optional>
#include <string>

#include "binlog/table_map.h"
#include "model/table.h"

namespace binwake::binlog {

// All that a TABLE_MAP says of its table. Without FULL metadata, columns are named @1, @2...
Table logged_table(const TableMap& map);

// The first thing in which `table` contradicts the TABLE_MAP, in words.
std::optional<std::string> find_mismatch(const TableMap& map, const Table& table);

// The TABLE_MAP's table, with each column of `known` that agrees with it kept whole, since the
// log holds no defaults or spellings. Needs FULL metadata.
Table reconcile(const TableMap& map, const Table* known);

}  // namespace binwake::binlog
