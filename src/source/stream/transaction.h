#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/calendar.h"
#include "model/gtid_set.h"
#include "model/position.h"
#include "model/table.h"
#include "source/stream/spool.h"

namespace binwake::stream {

// Identifies a table without regard to case. Two tables may have the same hash.
inline size_t hash_of(const TableId& id) {
  return std::hash<std::string>()(fold_name(id.to_sql()));
}

// One complete event group: all that one GTID covers.
struct Transaction {
  enum class Kind : uint8_t {
    kStatement,  // DDL, or an incident
    kCommitted,
    kRolledBack,
    kXaPrepared,
    kXaCommit,
    kXaRollback,
  };

  explicit Transaction(std::string spill_folder) : events(std::move(spill_folder)) {}

  // As `source.ts_us` gives it: to the microsecond only with a GTID, from MySQL 8.0 on.
  [[nodiscard]] int64_t epoch_micros() const {
    return has_exact_time() ? commit_epoch_micros : int64_t{end_epoch_seconds} * kMicrosPerSecond;
  }
  [[nodiscard]] bool has_exact_time() const { return gtid && commit_epoch_micros != 0; }
  // The position before the transaction.
  [[nodiscard]] FilePosition start() const { return {file, first_offset}; }

  Kind kind = Kind::kStatement;
  std::optional<Gtid> gtid;
  // 0 where the log does not tell.
  int64_t commit_epoch_micros = 0;
  std::string xid;

  // The offset of the first event, which is the GTID event if there is one.
  uint64_t first_offset = 0;
  // The position of the BEGIN, or of the only statement.
  std::string file;
  uint64_t offset = 0;
  std::optional<uint32_t> thread;
  uint32_t server_id = 0;
  uint32_t begin_epoch_seconds = 0;
  uint32_t end_epoch_seconds = 0;

  // The statements, and the table maps and rows of the wanted tables.
  Spool events;
  // Marks a statement in `events` that was rolled back. A rollback does not undo changes to
  // temporary or non-transactional tables. No server sets this flag.
  static constexpr uint16_t kUndoneFlag = 0x4000;
  static bool is_undone(const binlog::Event& event) { return (event.flags & kUndoneFlag) != 0; }

  // The hashes of the tables with deleted rows and with updated rows, wanted or not.
  std::vector<size_t> deleted_from;
  std::vector<size_t> updated;

  // These two fields accumulate across transactions, until the consumer resets them.
  bool follows_server_start = false;
  // The latest table map of each wanted table that is new to the reader or has a new number, as it
  // has after any DDL. Keyed by the raw database and table name.
  std::map<std::string, std::string> new_table_maps;
};

}  // namespace binwake::stream
