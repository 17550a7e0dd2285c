#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "base/noncopyable.h"
#include "model/bad_event.h"
#include "model/position.h"
#include "model/table.h"
#include "model/value.h"

namespace binwake {

// The letters are Debezium's.
enum class Operation : char {
  kRead = 'r',
  kCreate = 'c',
  kUpdate = 'u',
  kDelete = 'd',
  kTruncate = 't',
};

enum class SnapshotMark : uint8_t {
  kNone,
  kMiddle,
  kFirst,
  kFirstInTable,
  kLastInTable,
  kLast,
  kIncremental,
};

// The session settings that decide how a logged statement parses, and how it fills existing rows.
struct StatementSession {
  std::string_view database;
  int64_t start_epoch_micros = 0;
  uint64_t sql_mode = 0;
  // Empty if the statement did not use it.
  std::string_view time_zone;
  bool explicit_timestamp_defaults = true;
  // For a new AUTO_INCREMENT column.
  uint16_t auto_increment_step = 1;
  uint16_t auto_increment_offset = 1;
};

// Where and when changes happened. The views are valid only during the call that receives it.
struct Origin {
  int64_t epoch_micros = 0;
  uint32_t server_id = 0;
  std::string_view gtid;
  std::string_view file;
  uint64_t offset = 0;
  std::optional<uint32_t> thread;
  std::optional<std::string_view> query;
  // If false, no foreign key has cascaded from these rows.
  bool checks_foreign_keys = true;
  // The log does not hold these rows: a foreign key has cascaded into them. A delete has only the
  // key and the indexed foreign keys, and its other values are absent.
  bool is_derived = false;
  // The rows are of the large transaction that the offsets name in Offset::partly.
  bool is_counted = false;
  // When the rows were read, if they are encoded later. It keeps their records' times in order.
  int64_t read_epoch_nanos = 0;
  const StatementSession* session = nullptr;
};

struct EncodedRows;

struct RowChange {
  Operation operation = Operation::kRead;
  Row before;
  Row after;
  // The row's index in its binlog event.
  uint32_t number = 0;
  SnapshotMark mark = SnapshotMark::kNone;
  // An earlier run has published the row, which now only counts towards transaction metadata.
  bool is_repeat = false;
};

struct TableChange {
  enum class Kind : uint8_t { kCreate, kAlter, kDrop };

  Kind kind = Kind::kCreate;
  TableId id;
  std::optional<TableId> previous_id;
  // The new definition. Null for a drop.
  TablePtr table;
};

// Suffix of a DROP that only removes a definition from the history. The table still exists.
constexpr std::string_view kDefinitionOnly = " /* only its definition */";

// A statement, or the part of one that concerns a single table.
struct SchemaChange {
  std::string database;
  std::string ddl;
  std::optional<TableChange> table_change;
  // Every table of this database that the whole statement changes. Absent for a statement about
  // the database itself.
  std::optional<std::vector<std::string>> statement_tables;
  // The history needs the change to rebuild the catalog, but Debezium publishes no event for it.
  bool history_only = false;
  SnapshotMark mark = SnapshotMark::kNone;
};

// DDL, other than TRUNCATE, that changes which rows a table has. The log holds none of them.
struct UnloggedChange {
  enum class Kind : uint8_t {
    kRecreate,           // an empty table takes the name that another has had
    kArrive,             // a table with rows takes a new name, or a table gains a partition's rows
    kSwap,               // other rows replace some or all: a rename, an exchange or an import
    kDropPartition,      // some rows go
    kTruncatePartition,  // some rows go
  };

  Kind kind = Kind::kSwap;
  // As of after the statement. It has only an id if the definition is not known.
  TablePtr table;
  // The table is a working copy of gh-ost or pt-online-schema-change.
  bool is_working_copy = false;
};

// Listener for a source's changes. It receives only committed changes, in commit order.
class ChangeListener : public Polymorphic {
 public:
  virtual void begin_transaction(const Origin& origin) = 0;
  virtual void end_transaction(const Origin& origin) = 0;
  // The rows that follow are this table's, from this origin.
  virtual void begin_rows(const TablePtr& table, const Origin& origin) = 0;
  virtual void row(const RowChange& change) = 0;
  // In place of those two, for rows that the listener decodes, perhaps later and on a worker. Their
  // error may then come from any later call.
  virtual void rows(const EncodedRows& rows, const Origin& origin) = 0;
  // Returns once such rows are written. Call it before changing what decides their form.
  virtual void drain() = 0;
  virtual void truncate(const TablePtr& table, const Origin& origin) = 0;
  // Called before the statement's `change_schema`.
  virtual void change_rows(const UnloggedChange& change, const Origin& origin) = 0;
  // The changes are in force from `position` on.
  virtual void change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                             const Position& position) = 0;
  // Returns if the operator allows the event to be skipped, and otherwise throws Blocked.
  virtual void skip_or_stop(const BadEvent& bad_event) = 0;

  // Every change before `offset` has been delivered.
  virtual void advance_offset(const Offset& offset) = 0;
  // The source has nothing more for now. Called before it waits, and repeatedly while it waits.
  virtual void idle() = 0;
  // How long the source may wait before it calls `idle` again. 0 while the listener has work.
  [[nodiscard]] virtual Millis idle_time_max() const { return Millis(0); }
};

}  // namespace binwake
