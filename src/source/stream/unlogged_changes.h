#pragma once

#include <vector>

#include "source/ddl/catalog.h"
#include "source/stream/context.h"

namespace binwake::stream {

// Whether gh-ost or pt-online-schema-change names one of its tables so.
bool is_working_copy(const TableId& id);
// Whether the rename puts such a tool's finished copy in place, which has the same rows.
bool is_cut_over(const TableId& from, const TableId& to);

// The table's own SELECT for a full snapshot. Empty if it has none.
std::string override_of(const SnapshotOptions& options, const TableId& id);

// Warns if an ALTER gives the table's records other keys. Either definition may be null.
void warn_of_new_keys(const Context& context, const TablePtr& before, const TablePtr& after);

// The tables whose rows the statement changes, other than by TRUNCATE. Call it before the catalog
// has the statement. Each table has only its id.
std::vector<UnloggedChange> find_unlogged_changes(const Context& context,
                                                  const ddl::Statement& statement,
                                                  const ddl::StatementContext& session,
                                                  const ddl::Catalog& catalog);

}  // namespace binwake::stream
