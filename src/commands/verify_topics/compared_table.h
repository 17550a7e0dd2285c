#pragma once

#include "commands/verify_topics/row_matcher.h"
#include "destination/reconcile/table_route.h"

namespace binwake::verify {

// A captured table, and how far its comparison has come.
struct ComparedTable {
  reconcile::TableRoute route;
  RowMatcher rows;
  // Null until it has been read.
  TablePtr definition;
  // Its records have no key, and any that has one is from before an ALTER.
  bool is_keyless = false;
  // Retention has removed records from one of its topics.
  bool is_trimmed = false;
  // Why the topic has not caught up with the last read. Empty if it has.
  std::string lag;
  // Why it cannot be compared.
  std::string failure;

  [[nodiscard]] const TableId& id() const { return route.table; }
};

using ComparedTables = std::vector<ComparedTable*>;

}  // namespace binwake::verify
