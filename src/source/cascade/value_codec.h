#pragma once

#include <span>
#include <string>

#include "base/cursor.h"
#include "model/table.h"
#include "model/value.h"

namespace binwake::cascade {

// The index's stored forms. None is a prefix of another, and numbers sort by their value.

void append_number(std::string& out, uint64_t number);
uint64_t take_number(Cursor& in);
void append_sized(std::string& out, std::string_view bytes);
std::string_view take_sized(Cursor& in);

// The same for a value from the log as for one from a SELECT. It may not be absent.
void append_cell(std::string& out, const Column& column, const Value& value);
void append_cells(std::string& out, std::span<const Column> columns, Row row);
// The values point into the cursor's bytes.
void take_cells(Cursor& in, std::span<const Column> columns, std::span<Value> row);

// SQL that holds where the column has this value, by its collation.
std::string equality_sql(const Column& column, const Value& value);

}  // namespace binwake::cascade
