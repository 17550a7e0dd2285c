#include "runtime/operations/history_listing.h"

#include <set>

#include "base/ranges.h"
#include "model/calendar.h"
#include "source/ddl/passwords.h"
#include "state/stored_history.h"

namespace binwake::operations {
namespace {

std::vector<TableId> tables_of(const HistoryRecord& record) {
  std::vector<TableId> ids;
  for (const TableChange& change : record.table_changes) {
    if (change.previous_id) {
      ids.push_back(*change.previous_id);
    }
    ids.push_back(change.id);
  }
  return ids;
}

// Empty for the records that only prepare others.
std::string_view kind_of(const HistoryRecord& record) {
  if (record.role == HistoryRole::kSkip) {
    return record.skip.state == SkipNote::State::kSkipped ? "skip" : "";
  }
  if (record.role != HistoryRole::kChange) {
    return record.role == HistoryRole::kMove ? "move" : "";
  }
  if (record.from_snapshot) {
    return !record.table_changes.empty() && record.table_changes[0].table ? "snapshot" : "";
  }
  return "ddl";
}

std::string text_of(const HistoryRecord& record) {
  if (record.role == HistoryRole::kSkip) {
    return record.skip.place + ": " + record.skip.cause;
  }
  return record.role == HistoryRole::kMove ? "binwake " + record.move.command
                                           : ddl::without_passwords(record.ddl);
}

}  // namespace

Json HistoryEntry::to_json() const {
  return {
      {"time", iso_time(epoch_micros)},
      {"kind", kind},
      {"file", position.in_log.file},
      {"pos", position.in_log.offset},
      {"gtids", position.gtids ? Json(position.gtids->to_string()) : Json()},
      {"database", database},
      {"tables", map_to_vector(tables, &TableId::to_string)},
      {"ddl", text},
  };
}

void list_history(const rewind::ConnectorStores& state,
                  const std::function<void(const HistoryEntry&)>& visit) {
  std::set<std::pair<FilePosition, size_t>> listed;
  state::read_history(*state.history, state.topic_prefix, [&](const HistoryRecord& record) {
    const int64_t seconds = record.position.epoch_seconds != 0 ? record.position.epoch_seconds
                                                               : record.written_epoch_millis / 1000;
    const HistoryEntry entry{kind_of(record), seconds * kMicrosPerSecond, record.position,
                             record.database, tables_of(record),          text_of(record)};
    // A statement has a record for each of its tables.
    std::string identity = entry.database + '.' + entry.text;
    for (const TableId& id : entry.tables) {
      identity += id.to_string();
    }
    const size_t hash = std::hash<std::string>()(identity);
    if (!entry.kind.empty() &&
        (listed.emplace(entry.position.in_log, hash).second || entry.kind == "move")) {
      visit(entry);
    }
  });
}

}  // namespace binwake::operations
