#pragma once

#include <set>

#include "model/snapshot_job.h"
#include "source/ddl/statement.h"
#include "source/stream/context.h"
#include "source/stream/transaction.h"

namespace binwake::snapshot {

// The foreign keys that cascade into one table, through any number of levels. The server logs no
// rows for a cascade, so only a change to an ancestor shows that the table's rows may have changed.
class Cascades {
 public:
  static Cascades read(const stream::Context& context, mysql::Connection& connection,
                       const TableId& id);

  [[nodiscard]] const std::set<TableId>& ancestors() const { return ancestors_; }
  // Whether a cascade may change one of these columns of the table, other than to NULL.
  [[nodiscard]] bool updates_any(const Table& table, const std::vector<size_t>& columns) const;

  [[nodiscard]] bool may_follow(const stream::Transaction& transaction) const;
  // Also true for DDL that may change the foreign keys.
  [[nodiscard]] bool may_follow(const ddl::Statement& statement) const;

 private:
  std::set<TableId> ancestors_;
  // The hashes of the ancestors whose deletes cascade, and whose updates do.
  std::set<size_t> on_delete_;
  std::set<size_t> on_update_;
  std::vector<std::string> updated_columns_;
  // The user may not read an ancestor's definition, so any table may be that ancestor's parent.
  bool is_incomplete_ = false;
};

// Whether the job copies tables to a replica for the first time, as no requested snapshot does.
bool fills_replica(const stream::Context& context, const SnapshotJob& job);

// A replica needs a table's rows to pass a cascade on to that table's children.
void sort_parents_first(const stream::Context& context, std::vector<TableId>& ids);

}  // namespace binwake::snapshot
