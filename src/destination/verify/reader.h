#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>

#include "base/noncopyable.h"
#include "destination/verify/mysql_reader.h"
#include "model/column_notes.h"

namespace binwake::verify {

// One table cannot be read. The message gives the next step, and `verify` goes on with the others.
class UnreadableTable : public Error {
 public:
  using Error::Error;
};

// Reads how far the target has applied the source's log.
struct ReplicaPosition {
  // For the log line "the target follows the source, by NAME".
  std::string name;
  std::function<bool(const Position&)> has_passed;
};

// Tests both directions, because a MariaDB set holds only the latest GTID of each domain.
inline bool overlap(const GtidSet& a, const GtidSet& b) {
  return a.without(b) != a || b.without(a) != b;
}

// A connection to the target, for `verify`. It writes nothing and takes no locks. A new destination
// needs only the pure virtual methods.
class Reader : public Polymorphic {
 public:
  virtual TableList list_tables() = 0;
  // Absent if there is no such table.
  virtual std::optional<Definition> read_definition(const TableId& id) = 0;
  virtual std::unique_ptr<TableReader> open_table(const Plan& plan) = 0;
  // A reader with the same checksums as `open_table`. The default suits a ValueReader.
  virtual std::unique_ptr<TableReader> open_source_table(MysqlSession& source, const Plan& plan) {
    return std::make_unique<MysqlRowReader>(source.connection, plan, kSource);
  }

  // The checkpoint of the apply with this name. Absent if there is none, or it may not be read.
  virtual std::optional<Offset> read_checkpoint(const std::string& name) = 0;
  // For messages: where the checkpoints are.
  [[nodiscard]] virtual std::string checkpoint_place() const = 0;
  // For a target that follows the source by other means than `apply`.
  virtual std::optional<ReplicaPosition> find_replication(const mysql::Server& /*source*/,
                                                          const Position& /*source_end*/) {
    return std::nullopt;
  }

  // What all applies into this target have recorded. Empty if that may not be read.
  virtual replica::MaskedColumns read_masked_columns() { return {}; }
  // By name, the latest note of each apply from a server that hashes a column of these tables.
  virtual std::map<std::string, CaptureNote> read_hashing_applies(
      const std::set<TableId>& /*tables*/) {
    return {};
  }

  // The name under which `list_tables` shows the table.
  [[nodiscard]] virtual TableId as_stored(TableId id) const { return id; }
  virtual bool is_same_server(MysqlSession& /*source*/) { return false; }
};

// A value for a column of the target.
struct Assignment {
  const ColumnPair* column;
  const Cell* cell;
};

using Assignments = std::vector<Assignment>;

// The target's SQL for --repair-sql. Each text is whole statements, and ends with a newline.
struct RepairDialect {
  // A script that is cut short before `commit` should change nothing.
  std::string begin;
  std::string commit;
  std::function<std::string(const Plan&, const Assignments&)> insert;
  std::function<std::string(const Plan&, const Assignments&, const RowId&)> update;
  // In a table with no key, it deletes `copies` of the rows that have exactly `cells`.
  std::function<std::string(const Plan&, const RowId&, std::span<const Cell> cells,
                            uint64_t copies)>
      remove;
};

}  // namespace binwake::verify
