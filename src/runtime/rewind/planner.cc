#include "runtime/rewind/planner.h"

#include <algorithm>

#include "base/ranges.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "runtime/rewind/definitions.h"
#include "runtime/rewind/safety_checks.h"
#include "source/stream/continuity.h"
#include "source/stream/log_reader.h"

namespace binwake::rewind {
namespace {

std::string names_of(const std::set<TableId>& ids) {
  return printable(join(map_to_vector(ids, &TableId::to_string), ", "));
}

Table with_defaults_of(const Table& model, Table table) {
  for (size_t i = 0; i < table.columns.size(); ++i) {
    table.columns[i].has_default = model.columns.at(i).has_default;
    table.columns[i].default_text = model.columns[i].default_text;
  }
  return table;
}

bool is_of_another_log(const locate::ServerLog& server, const Offset& offset) {
  mysql::Connection connection = server.context().connect();
  return stream::find_log_mismatch(server.context(), connection, offset).has_value();
}

// For a position that the log does not hold: whether it was purged, as opposed to never there.
bool is_purged(locate::ServerLog& server, const Position& position) {
  const Position end = *server.archive.end();
  if (position.gtids && end.gtids) {
    return end.gtids->contains(*position.gtids);
  }
  return position.in_log < FilePosition{server.archive.files().at(0).name};
}

void require_offset(const ConnectorStores& connector, const CurrentOffset& current,
                    std::string_view advice) {
  if (!current.text) {
    throw Error("{} {} has no offset in {}, under the key {}. Check {}, and {}{}",
                setting::kConnector, connector.name, connector.offsets->place(), connector.key(),
                setting::kOffsetKey,
                UserMessage("that the worker's file is given")
                    .for_pipeline("that the URLs are those of binwake run"),
                advice);
  }
}

}  // namespace

Planner::Planner(const ConnectorStores& connector, locate::ServerLog& server,
                 std::optional<bool> is_for_debezium)
    : connector_(connector),
      server_(server),
      move_{.from = CurrentOffset::load(connector)},
      history_index_(HistoryIndex::read(connector, move_.from)) {
  move_.is_for_debezium =
      is_for_debezium.value_or(!move_.from.stored || !move_.from.stored->is_binwakes);
}

Move Planner::rewind(const locate::Point& point) {
  move_.command = "rewind";
  require_offset(connector_, move_.from,
                 ". To make the first start at a point, use binwake offsets set");
  move_.from.require_valid(connector_);
  if (move_.from.stored->offset.snapshot_unfinished) {
    throw Error(
        "{} {} has not finished its snapshot, so some rows would never be published. Let it finish "
        "first",
        setting::kConnector, connector_.name);
  }
  set_target(point);
  plan_history();
  return move_;
}

Move Planner::set(const std::variant<locate::Point, std::string>& target, bool is_new_server) {
  move_.command = "offsets set";
  std::visit([this](const auto& each) { set_target(each); }, target);
  if (!move_.from.text && !move_.to.stored->offset.snapshot_unfinished) {
    move_.warnings.emplace_back(
        "there is no offset yet, so the first run will start there with no snapshot");
  } else if (move_.from.stored && move_.from.stored->offset.snapshot_unfinished) {
    move_.warnings.emplace_back(
        "the snapshot is unfinished, and the rows that it has not read will never be published");
  }
  if (is_new_server) {
    adopt_new_server();
  } else {
    plan_history();
  }
  return move_;
}

Move Planner::undo() {
  move_.command = kUndoCommand;
  if (history_index_.moves().empty()) {
    throw Error("there is nothing to undo: {} records no move of this offset",
                connector_.history->place());
  }
  const auto& [undone, segment] = history_index_.moves().back();
  move_.to = CurrentOffset::of(undone.previous_offset);
  move_.is_unrelated = undone.is_unrelated || !move_.to.stored;
  const std::optional<Position> target = move_.to.position();
  if (!target) {
    return move_;
  }
  if (segment) {
    move_.catalog = catalog_records(
        server_.context(), replay_segment(connector_, server_.context(), *segment, *target),
        history_index_.tables());
  }
  move_.to_location = server_.locator.find_stored(*target);
  if (!move_.to_location) {
    move_.warnings.emplace_back(
        "this server's log does not hold that offset, so nothing can resume from it here");
  }
  if (!undone.is_unrelated) {
    locate_current_offset();
    scan_range(nullptr, false);
  }
  move_.is_backward = move_.from.stored && move_.from.position()->has_reached(*target);
  return move_;
}

void Planner::set_target(const locate::Point& point) {
  move_.to_location = server_.locator.locate(point);
  const Position& position = move_.to_location->position;
  move_.to = CurrentOffset::of(move_.is_for_debezium ? state::write_debezium_offset(position)
                                                     : state::write_offset({position}));
}

void Planner::set_target(const std::string& offset) {
  move_.to = CurrentOffset::of(offset);
  const state::StoredOffset& stored = *move_.to.stored;
  move_.to_location = server_.locator.locate_stored(stored.offset.resume);
  if (const FilePosition& place = move_.to_location->position.in_log;
      stored.offset.resume.gtids && !stored.offset.resume.in_log.file.empty() &&
      place != stored.offset.resume.in_log) {
    move_.warnings.push_back(fmt::format(
        "the offset's gtids override its file and pos, and on this server they lead to {}",
        place.to_string()));
  }
  if (stored.skips()) {
    move_.warnings.push_back(
        fmt::format("the offset has \"row\":{} and \"event\":{}. At a transaction's start they "
                    "make Debezium drop its first rows without a word. Leave both out, unless the "
                    "connector wrote them itself",
                    stored.rows_to_skip, stored.events_to_skip));
  }
  if (stored.offset.snapshot_unfinished) {
    move_.warnings.emplace_back(
        "the offset has \"snapshot\", so the next run will take a new snapshot");
  }
  // Store it in binwake's format, or the next move would assume that Debezium runs the connector.
  if (!move_.is_for_debezium && !stored.is_binwakes && !stored.skips()) {
    move_.to = CurrentOffset::of(state::write_offset(stored.offset));
  }
}

void Planner::locate_current_offset() {
  if (const std::optional<Position> current = move_.from.position()) {
    move_.from_location = is_of_another_log(server_, move_.from.stored->offset)
                              ? std::nullopt
                              : server_.locator.find_stored(*current);
    move_.is_backward =
        move_.from_location && move_.to_location
            ? move_.from_location->position.in_log >= move_.to_location->position.in_log
            : current->has_reached(*move_.to.position());
  }
}

void Planner::plan_history() {
  const Position& at = move_.to_location->position;
  if (move_.is_for_debezium) {
    require_safe_for_debezium(server_, *move_.to_location, *move_.to.position());
  }
  require_no_ddl_ahead();
  locate_current_offset();
  if (move_.from.stored && !move_.from_location) {
    check_foreign_log();
    move_.warnings.emplace_back(
        "the server's log does not hold the current offset. Changes between it and the new one are "
        "never published");
  }
  if (move_.from.stored && move_.from.stored->has_incremental_snapshot) {
    move_.warnings.emplace_back(
        "an incremental snapshot is under way, and is cancelled. Ask for it again afterwards");
  }
  if (move_.from.stored && !move_.from.stored->offset.snapshot_unfinished &&
      !move_.from.stored->offset.snapshots.empty()) {
    move_.warnings.emplace_back(
        "a snapshot is under way beside the stream, and starts again from its first row");
  }
  if (!connector_.has_history || (move_.is_for_debezium && connector_.is_history_local)) {
    plan_without_history();
    return;
  }
  Definitions definitions = move_.is_unrelated
                                ? Definitions{derive_definitions(server_.context(), at)}
                                : find_definitions(connector_, server_, history_index_, at);
  const bool is_whole =
      definitions.is_recorded &&
      std::ranges::none_of(definitions.catalog.unknown_tables(), [&](const TableId& id) {
        return server_.context().options.selection.has_table(id);
      });
  DryRun dry_run(server_.context(), definitions.catalog);
  scan_range(&dry_run, !is_whole);
  if (!is_whole) {
    dry_run.find_undefined_tables();
  }
  require_readable(dry_run);
  move_.catalog = catalog_records(server_.context(), definitions.catalog, history_index_.tables());
}

// If the offset is from another log, the history's positions do not apply here, even if they seem
// to fit.
void Planner::check_foreign_log() {
  move_.is_unrelated = is_of_another_log(server_, move_.from.stored->offset) ||
                       !is_purged(server_, *move_.from.position());
  if (move_.is_unrelated && move_.command == "rewind") {
    throw Error(
        "the current offset was never in this server's log, so this is another server, or its log "
        "was reset. To continue on this server, use binwake offsets set --new-server --to POINT");
  }
}

// Connect only: a pipeline's history is always in reach.
void Planner::plan_without_history() {
  scan_range(nullptr, false);
  if (!move_.between || move_.between->ddl_count > 0) {
    throw Error(
        "{}, so the connector's schema history has to be written too, and it is out of reach. Say "
        "where it is with --set schema.history.internal.kafka.bootstrap.servers=HOST:PORT. "
        "Debezium's file history cannot be written; --for binwake moves a connector that binwake "
        "runs",
        move_.between ? "there is DDL between the two offsets"
                      : "the log does not show what lies between the two offsets");
  }
  move_.warnings.emplace_back(
      "the schema history is out of reach, so it is not checked that it begins before the new "
      "offset");
}

void Planner::adopt_new_server() {
  require_offset(connector_, move_.from, "");
  if (!move_.from.stored || history_index_.segments().empty() ||
      (move_.is_for_debezium && connector_.is_history_local)) {
    throw Error(
        "the tables cannot be checked without a stored offset and history. Leave --new-server out "
        "to take the server's definitions as they are");
  }
  const stream::Context& context = server_.context();
  const HistorySegment& latest = history_index_.segments().back();
  const ddl::Catalog ours = replay_segment(connector_, context, latest, *move_.from.position());
  ddl::Catalog theirs = derive_definitions(context, move_.to_location->position);
  const std::vector<std::string> differences =
      compare_tables(ours, theirs, context.options.selection);
  if (!differences.empty()) {
    throw Error(
        "the tables at {} differ from the stored definitions. Make them alike, or take a new "
        "snapshot with binwake offsets reset:\n"
        "{}",
        context.options.endpoint.address(), join(differences, "\n"));
  }
  if (move_.is_for_debezium) {
    require_safe_for_debezium(server_, *move_.to_location, *move_.to.position());
  }
  // Keep the history's types: the server spells BOOLEAN as TINYINT, which would change the events.
  for (const auto& [id, table] : ours.tables()) {
    if (context.options.selection.has_table(id)) {
      theirs.adopt(with_defaults_of(*theirs.find(id), *table));
    }
  }
  move_.is_unrelated = true;
  move_.catalog = catalog_records(context, theirs, history_index_.tables());
  move_.warnings.emplace_back(
      "the tables are alike, but nothing can prove that this position holds the same rows as the "
      "old one. Check that the old server was read to its end");
}

// One pass over the log serves both the summary and the dry run.
void Planner::scan_range(DryRun* dry_run, bool dry_runs_to_end) {
  if (!move_.to_location) {
    return;
  }
  const stream::Context& context = server_.context();
  const FilePosition& target = move_.to_location->position.in_log;
  const FilePosition& current = move_.from_location ? move_.from_location->position.in_log : target;
  const auto [first, last] = std::minmax(target, current);
  const FilePosition end = dry_runs_to_end ? server_.archive.end()->in_log : last;
  LogSummary between{.bytes = server_.archive.bytes_between(first, last)};
  const stream::EventFilter table_maps{
      .table = [&](const TableId& id) { return context.options.selection.has_table(id); },
      .rows = false};
  std::string file;
  stream::scan_log(
      context, {first}, {end}, table_maps,
      [&, &last = last](stream::Transaction& each, const Position& after) {
        if (context.log.has_status_line() && file != each.file) {
          context.log.status(fmt::format("reading {}, up to {}", file = each.file, end.file));
        }
        if (after.in_log <= last) {
          between.add(context, each);
        }
        if (dry_run != nullptr && after.in_log > target) {
          dry_run->replay_transaction(each);
        }
      });
  context.log.clear_status();
  if (move_.from_location) {
    move_.between = std::move(between);
  }
}

// Refuses a GTID set that holds DDL from after its log position: the catalog would lack that DDL,
// and the connector would skip it.
void Planner::require_no_ddl_ahead() {
  const GtidSet& ahead = move_.to_location->gtids_ahead;
  if (ahead.empty()) {
    return;
  }
  const stream::Context& context = server_.context();
  stream::scan_log(context, {move_.to_location->position.in_log}, {server_.archive.end()->in_log},
                   {}, [&](stream::Transaction& each, const Position& /*after*/) {
                     LogSummary one;
                     one.add(context, each);
                     if (each.gtid && ahead.contains(*each.gtid) && !one.ddl.empty()) {
                       throw Error(
                           "the GTID set is no place in this server's log: it holds the DDL {}, "
                           "and lacks earlier transactions. Give a time, or a file and a position",
                           each.gtid->to_string());
                     }
                   });
  move_.warnings.push_back(
      fmt::format("the transactions {} come later in the log, and are skipped", ahead.to_string()));
}

void Planner::require_readable(const DryRun& dry_run) const {
  if (!dry_run.unreadable().empty()) {
    throw Error(
        "the rows of {} could not be decoded from there: neither the history nor the log shows "
        "the columns that they had. Choose a point after their DDL, or leave them out of the "
        "capture; binlog_row_metadata=FULL prevents this",
        names_of(dry_run.unreadable()));
  }
  if (move_.is_for_debezium && !dry_run.defined_late().empty()) {
    throw Error(
        "Debezium could not decode the rows of {} from there: their definitions at that point are "
        "not known, and DDL follows. Choose a point after that DDL, or replay with binwake, which "
        "can (--for binwake)",
        names_of(dry_run.defined_late()));
  }
}

Move plan_reset(const ConnectorStores& connector) {
  Move move{
      .command = "offsets reset", .from = CurrentOffset::load(connector), .is_unrelated = true};
  require_offset(connector, move.from, "");
  move.warnings.emplace_back(
      "the next run will start with a new snapshot. Rows that were deleted since the current "
      "offset get no delete event, unless binwake runs it into Kafka and may read the topics");
  return move;
}

}  // namespace binwake::rewind
