#pragma once

#include <string>
#include <vector>

#include "base/clock.h"
#include "model/history_record.h"
#include "model/point.h"
#include "runtime/rewind/connector_stores.h"
#include "source/ddl/temporary_tables.h"
#include "source/stream/context.h"
#include "source/stream/transaction.h"

namespace binwake::rewind {

struct LoggedDdl {
  FilePosition place;
  int64_t epoch_micros = 0;
  std::string text;
};

// A summary of the log between two offsets.
struct LogSummary {
  static constexpr size_t kListedDdlMax = 200;

  uint64_t bytes = 0;
  uint64_t transactions = 0;
  // The DDL on captured tables and their databases, up to kListedDdlMax statements.
  std::vector<LoggedDdl> ddl;
  uint64_t ddl_count = 0;
  uint64_t other_ddl_count = 0;
  ddl::TemporaryTables temporaries;

  void add(const stream::Context& context, stream::Transaction& transaction);
};

// A planned change of a connector's offset, not yet written.
struct Move {
  std::string command;
  CurrentOffset from;
  // With no text, the offset is erased.
  CurrentOffset to;
  // The two offsets' locations in the server's log. Absent if the log does not hold that offset.
  std::optional<locate::Located> from_location;
  std::optional<locate::Located> to_location;
  // Present if both locations are.
  std::optional<LogSummary> between;
  bool is_backward = false;
  // See OffsetMove.
  bool is_unrelated = false;
  bool is_for_debezium = false;
  // The records that make the history yield the definitions at the new offset, overriding earlier
  // records.
  std::vector<HistoryRecord> catalog;
  std::vector<std::string> warnings;
};

// Writes the move, and reads the offset back to check it.
void execute(const ConnectorStores& connector, const Move& move, const Clock& clock);

}  // namespace binwake::rewind
