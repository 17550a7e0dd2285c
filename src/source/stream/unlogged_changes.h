#pragma once

#include <vector>

#include "source/ddl/catalog.h"

namespace binwake::stream {

// Whether gh-ost or pt-online-schema-change names one of its tables so.
bool is_working_copy(const TableId& id);
// Whether the rename puts such a tool's finished copy in place, which has the same rows.
bool is_cut_over(const TableId& from, const TableId& to);

// The tables whose rows the statement changes, other than by TRUNCATE. Call it before the catalog
// has the statement. Each table has only its id.
std::vector<UnloggedChange> find_unlogged_changes(const ddl::Statement& statement,
                                                  const ddl::StatementContext& session,
                                                  const ddl::Catalog& catalog);

}  // namespace binwake::stream
