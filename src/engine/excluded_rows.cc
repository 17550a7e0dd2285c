#include "engine/excluded_rows.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace binwake::engine {
namespace {

// The table itself comes first.
std::vector<ColumnId> table_origins_of(const Selection& selection, const TableId& id) {
  return selection.lineage->origins_of({id, ""});
}

// Such a helper table had only the rows of the table whose place it has taken.
bool was_cut_over(const Selection& selection, const TableId& helper) {
  return std::ranges::any_of(tables_shadowed_by(helper), [&](const TableId& table) {
    return std::ranges::count(table_origins_of(selection, table), helper, &ColumnId::table) > 0;
  });
}

std::string as_part_of_column(const std::string& name) {
  return name.find_first_of(".=`,") == std::string::npos ? name : quote(name, '`');
}

}  // namespace

void refuse_excluded_rows(const Selection& selection, const TableId& id) {
  const std::string name = id.to_string();
  if (!selection.lineage || selection.tables.exclude.empty() || !selection.has_table(id) ||
      matches_any(selection.uninheriting_columns, name + ".*")) {
    return;
  }
  for (const ColumnId& origin : table_origins_of(selection, id)) {
    if (origin.table != id && matches_any(selection.tables.exclude, origin.table.to_string()) &&
        !was_cut_over(selection, origin.table)) {
      throw Error(
          "table {0} may have rows of {1}, which --exclude-table leaves out. Add --exclude-table "
          "{0} to leave it out too, or --unmask '{2}.{3}.*' to publish it",
          name, origin.table.to_string(), as_part_of_column(id.database),
          as_part_of_column(id.name));
    }
  }
}

}  // namespace binwake::engine
