#pragma once

#include <memory>
#include <optional>

#include "source/cascade/foreign_key_graph.h"
#include "source/snapshot/cascades.h"
#include "source/snapshot/chunk_key.h"
#include "source/stream/context.h"

namespace binwake::snapshot {

// The SQL by which one job reads one version of a table.
struct TableQuery {
  TablePtr table;
  // Absent for a table that is read in one pass.
  std::optional<ChunkKey> key;
  // A column of `key` is masked or excluded, so no offset or notification may show a bound.
  bool has_hidden_key = false;
  // At most one of these: what follows WHERE, or the user's own SELECT.
  std::string filter;
  std::string statement;
  // The result's columns, and the columns that identify a row, if any do.
  std::vector<size_t> columns;
  std::vector<size_t> identity;
  // Empty unless the table is read beside the stream.
  Cascades cascades;
  // Where the columns of a cascade's child are, and its signature. Empty unless they fit.
  std::vector<size_t> child_columns;
  std::string child_signature;

  static std::shared_ptr<const TableQuery> prepare(const stream::Context& context,
                                                   mysql::Connection& connection,
                                                   const SnapshotJob& job, TablePtr table,
                                                   bool is_beside_stream,
                                                   const cascade::Child* child);

  [[nodiscard]] bool has_users_sql() const { return !filter.empty() || !statement.empty(); }
  [[nodiscard]] std::string rows_sql(const KeyBound& lower, const KeyBound& upper) const;
  [[nodiscard]] std::string count_sql(const KeyBound& lower, const KeyBound& upper) const;
  // The key that ends a chunk of `rows` rows, and a second row if any follows.
  [[nodiscard]] std::string bound_sql(const KeyBound& lower, uint64_t rows) const;
  [[nodiscard]] std::string last_key_sql() const;
};

// The WHERE or the SELECT that restricts a table's rows in a job. Empty for none.
std::string restriction_of(const stream::Context& context, const SnapshotJob& job,
                           const TableId& id);

// Whether the job would read any row. A failure counts as yes, and is left for the read itself.
bool has_rows(const stream::Context& context, mysql::Connection& connection, const SnapshotJob& job,
              const TableId& id);

// Matches a signal's table name: a pattern, or one name with its parts in quotes.
bool matches_table(const std::string& pattern, const TableId& id);

}  // namespace binwake::snapshot
