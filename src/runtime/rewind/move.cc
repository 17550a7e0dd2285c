#include "runtime/rewind/move.h"

#include <algorithm>

#include "base/error.h"
#include "base/ranges.h"
#include "model/setting_ids.h"
#include "source/stream/log_reader.h"

namespace binwake::rewind {
namespace {

// Absent if the statement is not DDL. Account statements do not count, and may hold secrets.
std::optional<bool> is_captured_ddl(const Selection& selection, const ddl::Statement& statement) {
  if (const auto* database = std::get_if<ddl::DatabaseStatement>(&statement.body)) {
    return selection.has_database(database->name);
  }
  const auto* truncate = std::get_if<ddl::TruncateTable>(&statement.body);
  const std::vector<TableId> ids =
      truncate != nullptr ? std::vector{truncate->id} : statement.defined_tables();
  if (ids.empty()) {
    return std::nullopt;
  }
  return std::ranges::any_of(ids, [&](const TableId& id) { return selection.has_table(id); });
}

void write_records(const ConnectorStores& connector, const Move& move,
                   const std::vector<HistoryRecord>& records, const state::HistoryStamp& stamp) {
  const Position at = move.to.position().value_or(move.from.position().value_or(Position()));
  connector.history->append_history(map_to_vector(records, [&](HistoryRecord record) {
    // Without a server id and a time, Debezium orders a record by its log position alone.
    record.position = {at.in_log, at.gtids};
    return state::write_history_record(record, stamp);
  }));
}

HistoryRecord marker_of(const Move& move, HistoryRole role) {
  const std::string_view verb = role == HistoryRole::kMove ? "begins" : "ends";
  return {.ddl = fmt::format("/* binwake {} {} */", move.command, verb),
          .role = role,
          .move = {move.command, move.from.text, move.is_unrelated}};
}

void write_offset(const ConnectorStores& connector, const CurrentOffset& offset) {
  if (offset.text) {
    connector.offsets->store_offset(connector.key(), *offset.text);
  } else {
    connector.offsets->erase_offset(connector.key());
  }
}

// Connect's REST API returns the fields in its own order.
bool is_same(const CurrentOffset& a, const CurrentOffset& b) {
  return a.text == b.text || (a.stored && b.stored && a.stored->offset == b.stored->offset &&
                              a.stored->rows_to_skip == b.stored->rows_to_skip &&
                              a.stored->events_to_skip == b.stored->events_to_skip);
}

}  // namespace

void LogSummary::add(const stream::Context& context, stream::Transaction& transaction) {
  ++transactions;
  stream::visit_statements(
      context, transaction, temporaries,
      [&](const ddl::Statement& statement, const auto& /*session*/) {
        const std::optional<bool> is_captured =
            is_captured_ddl(context.options.selection, statement);
        other_ddl_count += is_captured == false ? 1 : 0;
        if (is_captured == true && ++ddl_count <= kListedDdlMax) {
          ddl.push_back({transaction.start(), transaction.epoch_micros(), statement.text});
        }
      });
}

void execute(const ConnectorStores& connector, const Move& move, const Clock& clock) {
  const state::HistoryStamp stamp{connector.topic_prefix, clock.epoch_millis(),
                                  connector.description};
  write_records(connector, move, {marker_of(move, HistoryRole::kMove)}, stamp);
  try {
    // A catalog at an earlier position would apply at the old offset, and a later catalog would
    // not. With this order, a failure between the two writes leaves no wrong definition in force.
    if (move.is_backward) {
      write_offset(connector, move.to);
    }
    write_records(connector, move, move.catalog, stamp);
    if (!move.is_backward) {
      write_offset(connector, move.to);
    }
    write_records(connector, move, {marker_of(move, HistoryRole::kMoved)}, stamp);
  } catch (const Error& error) {
    throw Error("{}. The move is unfinished: keep the {} stopped, and run the same command again",
                error.message(), setting::kConnector);
  }
  if (const CurrentOffset stored = CurrentOffset::load(connector); !is_same(stored, move.to)) {
    throw Error(
        "the offset in {} reads back as {}, so something else writes it. Stop that, and run the "
        "same command again",
        connector.offsets->place(), stored.text.value_or("missing"));
  }
}

}  // namespace binwake::rewind
