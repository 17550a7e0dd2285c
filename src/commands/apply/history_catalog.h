#pragma once

#include <map>
#include <span>
#include <vector>

#include "destination/replica/schema_step.h"
#include "destination/replica/spec.h"
#include "source/ddl/catalog.h"

namespace binwake::apply {

// The table definitions that a connector's history has given so far. A table keeps its definition
// through a new snapshot, whose records only describe it again, since older rows may still come.
class HistoryCatalog {
 public:
  HistoryCatalog(const replica::Spec& spec, const ddl::Dialect& dialect)
      : spec_(spec), dialect_(dialect) {}

  // Also has the tables that the replica leaves out.
  [[nodiscard]] const std::map<TableId, TablePtr>& tables() const { return catalog_.tables(); }
  // The table's definitions that had other columns, the oldest first.
  [[nodiscard]] std::span<const TablePtr> earlier_definitions(const Table& table) const;

  // The replica's tables whose pending rows must reach the target before the step.
  [[nodiscard]] std::vector<TableId> tables_changed_by(const replica::SchemaStep& step) const;
  // Returns the step as a change, whose definition has stable ids.
  SchemaChange follow(const replica::SchemaStep& step);

 private:
  const replica::Spec& spec_;
  ddl::Dialect dialect_;
  ddl::Catalog catalog_;
  // By the table's stable id.
  std::map<uint64_t, std::vector<TablePtr>> earlier_;
};

}  // namespace binwake::apply
