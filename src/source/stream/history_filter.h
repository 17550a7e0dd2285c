#pragma once

#include <set>
#include <vector>

#include "model/change.h"
#include "model/source_options.h"
#include "source/ddl/catalog.h"

namespace binwake::stream {

// History-only changes that recreate `catalog`, as if a snapshot had found it.
std::vector<SchemaChange> changes_to_recreate(const ddl::Catalog& catalog);

// Filters schema changes for the history, under the store.only.captured.* settings.
class HistoryFilter {
 public:
  explicit HistoryFilter(const SourceOptions& options) : options_(options) {}

  [[nodiscard]] bool records_all() const;
  // Call for each change that the history already holds.
  void track(const TableChange& change);
  // If a filtered change outdates a recorded definition, the result drops that definition.
  // Otherwise a later run would trust it.
  std::vector<SchemaChange> filter(std::vector<SchemaChange> changes);

 private:
  [[nodiscard]] bool records(const SchemaChange& change) const;
  [[nodiscard]] std::vector<TableId> outdated_by(const SchemaChange& change) const;

  const SourceOptions& options_;
  std::set<TableId> recorded_;
};

}  // namespace binwake::stream
