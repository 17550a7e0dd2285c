#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "engine/destination.h"
#include "source/ddl/lexer.h"

namespace binwake::replica {

// The target cannot take some row of a table. Rows are buffered, so it may be any since the last
// commit. The open transaction is unusable afterwards.
class RowRejected : public DeliveryError {
 public:
  enum class Cause : uint8_t {
    kValue,
    kConflict,  // the row collides with another row, or is missing
  };

  // `table` has the source's name.
  RowRejected(TableId table, Cause cause, std::string_view message)
      : DeliveryError("{}", message), table_(std::move(table)), cause_(cause) {}

  [[nodiscard]] const TableId& table() const { return table_; }
  [[nodiscard]] Cause cause() const { return cause_; }

 private:
  TableId table_;
  Cause cause_;
};

// What the source knows about a change, which decides how strictly it is applied.
struct WriteMode {
  // The target may hold newer rows than this change. Any row that collides with it is replayed too.
  bool is_replayed = false;
  // A snapshot is still running, so the row may be missing.
  bool may_lack_rows = false;
  bool checks_foreign_keys = true;
  // The change is a delete with only a key of the source's, which may not be the target's.
  bool has_only_key = false;
};

// How the target holds a table of the source.
struct TableTraits {
  // A key identifies its rows, so a change that comes twice does no harm.
  bool has_key = false;
  // The source's columns without which no row can be inserted, as indexes.
  std::vector<size_t> written_columns;
};

// A table's part in the foreign key cascades that the target runs.
struct CascadeRole {
  bool is_parent = false;
  bool is_child = false;
  // Its changes must stay in order with those of all other linked tables.
  bool is_linked = false;
  // The tables that cascade into it, and that it cascades into, at any depth, by the target's
  // names.
  std::set<TableId> ancestors;
  std::set<TableId> descendants;
};

// What a connector's history knows about a statement.
struct RecordedStatement {
  // Stays the same when the history is read again.
  std::string id;
  Position position;
  // The definitions reveal the value of explicit_defaults_for_timestamp. Debezium's do not.
  bool shows_timestamp_mode = false;
};

// One snapshot pass over a keyless table. Its rows cannot be matched with the target's, so each
// pass starts from an empty table.
struct KeylessPass {
  // Set until the last row of the pass arrives.
  std::optional<FilePosition> open_at;

  // Records a snapshot row, and returns whether it starts a pass.
  bool starts_with(SnapshotMark mark, const FilePosition& place, const Table& source,
                   const TableId& target);
};

// A destination that keeps tables, with what a connector's topics need beyond a server's stream:
// several writers, named positions in place of one offset, and changes that come again. A truncate
// inside a transaction is atomic with the next commit. A row with no SnapshotMark starts no pass.
class ReplicaDestination : public engine::Destination {
 public:
  // Another connection to the same replica, for rows, truncates and positions only. Each writer has
  // its own thread and transaction. All have committed before any other call on the first.
  virtual std::unique_ptr<ReplicaDestination> open_writer() = 0;

  [[nodiscard]] virtual std::optional<std::string> load_position(const std::string& name) const = 0;
  // The next `commit` stores it, atomically with this writer's rows.
  virtual void set_position(const std::string& name, const std::string& value) = 0;
  // Where the positions are, for messages.
  [[nodiscard]] virtual std::string state_place() const = 0;

  // Takes the place of `start` for a first apply, and checks the target before any write. `ids` are
  // all chosen tables, `definitions` those whose columns are known, and `gtids` the source's.
  virtual void start_anew(std::span<const TableId> ids, std::span<const TablePtr> definitions,
                          const std::optional<GtidSet>& gtids) = 0;
  // Precedes the first row of each definition, and creates a table that is new to the filters.
  virtual void ensure_tables(std::span<const TablePtr> definitions) = 0;
  // `change_schema` for a statement that is known only from a history. After a crash, the last one
  // may come again.
  virtual void change_recorded_schema(std::span<const SchemaChange> changes,
                                      const RecordedStatement& statement) {
    change_schema(changes, {}, statement.position);
  }

  // Throws DeliveryError if the target's table cannot hold the rows.
  virtual TableTraits traits_of(const TablePtr& table) = 0;
  virtual CascadeRole cascade_role_of(const TableId& /*id*/) { return {}; }
  // Holds from the next `begin_rows` on.
  virtual void set_write_mode(WriteMode mode) = 0;

  // How the destination reads a history's DDL, which decides whether a versioned comment counts.
  [[nodiscard]] virtual ddl::Dialect dialect() const { return {}; }
};

}  // namespace binwake::replica
