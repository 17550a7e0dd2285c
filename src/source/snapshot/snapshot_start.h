#pragma once

#include <memory>

#include "source/ddl/catalog.h"
#include "source/snapshot/chunk_queue.h"
#include "source/stream/context.h"

namespace binwake::snapshot {

// FLUSH TABLES WITH READ LOCK, on a connection of its own, for as long as the object lives.
class GlobalLock {
 public:
  explicit GlobalLock(const stream::Context& context);

  // On failure, returns the reason and its fix.
  std::optional<UserMessage> take();
  // Returns whether the lock was held throughout. The server ends a lock that outlasts the timeout.
  bool release();

 private:
  bool await_long_statements(Instant deadline);

  const stream::Context& context_;
  mysql::Connection connection_;
};

// Read views that all show the snapshot's position. With no readers, there are none.
struct ReadViews {
  Readers readers;
  // Under snapshot.locking.mode=extended.
  std::unique_ptr<GlobalLock> lock;
  // The number of the job's tables, up to the last that has rows.
  size_t tables_with_rows = 0;
};

// The start of a full snapshot: its position, the definitions there, and what to read.
struct SnapshotStart {
  Position position;
  std::vector<SchemaChange> schema;
  SnapshotJob job;
  ReadViews views;

  // Sets `catalog` to the definitions at the position.
  static SnapshotStart make(const stream::Context& context, ddl::Catalog& catalog, bool with_rows);
};

// History records that give the current definitions at `offset`. Throws if a captured table has had
// DDL since.
std::vector<SchemaChange> recover_schema(const stream::Context& context, ddl::Catalog& catalog,
                                         const Position& offset);

}  // namespace binwake::snapshot
