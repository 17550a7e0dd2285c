#pragma once

#include "model/selection.h"

namespace binwake::engine {

// Throws Error if the captured table `id` may have the rows of a table that --exclude-table leaves
// out, unless --unmask names all of its columns. It does nothing without a lineage.
void refuse_excluded_rows(const Selection& selection, const TableId& id);

}  // namespace binwake::engine
