#include "source/stream/drift_detector.h"

#include <algorithm>

#include "source/binlog/table_map.h"
#include "source/ddl/drift.h"
#include "source/stream/definition_finder.h"
#include "source/stream/definitions.h"
#include "source/stream/log_reader.h"
#include "source/stream/table_decoders.h"

namespace binwake::stream {
namespace {

constexpr size_t kDdlBytesMax = size_t{16} << 20;

// The table after the statement. Null if the table is dropped or replaced, or the statement cannot
// be followed.
TablePtr after_statement(const Table& table, const ddl::Statement& statement,
                         const ddl::StatementContext& session) {
  ddl::Catalog scratch;
  scratch.adopt(table);
  TableId id = table.id;
  for (const SchemaChange& change : scratch.apply(statement, session).changes) {
    const std::optional<TableChange>& table_change = change.table_change;
    if (table_change && table_change->previous_id == id) {
      id = table_change->id;
    } else if (table_change && table_change->id == id &&
               table_change->kind != TableChange::Kind::kAlter) {
      return nullptr;
    }
  }
  return scratch.find(id);
}

// A CREATE TABLE either replaces the table or leaves it alone, so its columns need not be kept.
ddl::Statement without_definition(ddl::Statement statement) {
  if (const auto* create = std::get_if<ddl::CreateTable>(&statement.body)) {
    statement.body = ddl::CreateTable{create->id, create->if_not_exists};
  }
  return statement;
}

// An estimate of the memory that a kept statement takes.
size_t size_of(const ddl::Statement& statement) {
  constexpr size_t kEntryBytes = 2048;
  const auto* alter = std::get_if<ddl::AlterTable>(&statement.body);
  return (2 * statement.text.size()) + (kEntryBytes * statement.defined_tables().size()) +
         (alter != nullptr ? sizeof(ddl::ColumnEdit) * alter->edits.size() : kEntryBytes);
}

}  // namespace

void DriftDetector::collect_new_tables(Transaction& transaction) {
  if (transaction.new_table_maps.empty()) [[likely]] {
    return;
  }
  for (const auto& [names, body] : std::exchange(transaction.new_table_maps, {})) {
    TableId id = mapped_table_id(context_, body);
    drifts_.erase(id);
    try {
      // With the columns' names, the map itself shows every difference.
      if (!binlog::TableMap::parse(body, context_.server.is_mariadb).has_names()) {
        suspects_.insert(std::move(id));
      }
    } catch (const Error&) {
      continue;  // its rows report that, with their place
    }
  }
}

void DriftDetector::check(const FilePosition& start, const FilePosition& end) {
  if (suspects_.empty()) [[likely]] {
    return;
  }
  if (std::exchange(server_uuid_, context_.server.uuid) != context_.server.uuid) {
    lookups_.clear();
    cleared_until_.clear();
    scanned_until_ = {};
  }
  if (start >= scanned_until_) {
    ddl_.clear();
    ddl_bytes_ = 0;
    temporaries_.clear();
    scanned_until_ = start;
    is_scan_current_ = false;
  }
  // Bounds the entries that dropped tables leave behind.
  if (lookups_.size() + cleared_until_.size() > 4 * (catalog_.tables().size() + 1000)) {
    lookups_.clear();
    cleared_until_.clear();
  }
  // A lost connection leaves the rest for the next attempt.
  for (; !suspects_.empty(); suspects_.erase(suspects_.begin())) {
    const TableId& id = *suspects_.begin();
    const auto cleared = cleared_until_.find(id);
    const TablePtr table = catalog_.find(id);
    if (table && (cleared == cleared_until_.end() || end > cleared->second)) {
      if (std::optional<std::string> drift = drift_of(table, start, end)) {
        drifts_[id] = std::move(*drift);
      }
    }
  }
}

const std::string* DriftDetector::find(const TableId& id) const {
  const auto found = drifts_.find(id);
  return found == drifts_.end() ? nullptr : &found->second;
}

std::optional<std::string> DriftDetector::drift_of(TablePtr table, const FilePosition& start,
                                                   const FilePosition& end) {
  const TableId first_id = table->id;
  if (const Lookup& lookup = look_up(table, end); lookup.table && !compare(*table, lookup)) {
    return std::nullopt;
  }
  // Up to this position, `first_id` still names the same table.
  std::optional<FilePosition> named_until;
  FilePosition at = start;
  std::optional<std::string> drift;
  for (bool is_renamed = true; is_renamed;) {
    const TableId id = table->id;
    const Lookup lookup = look_up(table, std::max(at, end));
    scan_to_end();
    is_renamed = false;
    drift = compare(*table, lookup);
    // The lookup may also show DDL that was logged just after its `log_end`.
    visit_ddl(id, at, [&](const LoggedDdl& ddl) {
      if (!drift && ddl.end > lookup.log_end) {
        return false;
      }
      at = ddl.end;
      table = after_statement(*table, ddl.statement, ddl.session);
      if (!table || table->id != id) {
        named_until = named_until.value_or(at);
        is_renamed = table && context_.options.selection.has_table(table->id);
        drift.reset();
        return false;
      }
      drift = compare(*table, lookup);
      return true;
    });
    named_until = named_until.value_or(lookup.log_end);
  }
  if (!drift && named_until) {
    cleared_until_[first_id] = *named_until;
  }
  return drift;
}

const DriftDetector::Lookup& DriftDetector::look_up(const TablePtr& known,
                                                    const FilePosition& at_least) {
  // A flush or an eviction also gives a table a new number, perhaps for every transaction. So after
  // a short burst, lookups are limited to one a second for each table. The stream waits for the
  // next lookup, which covers all rows logged so far.
  constexpr Millis kInterval{1000};
  constexpr int kBurst = 4;
  Lookup& lookup = lookups_[known->id];
  if (lookup.log_end >= at_least) {
    return lookup;
  }
  const Instant now = context_.clock.now();
  if (now < lookup.next_allowed) {
    before_wait_();
    context_.clock.sleep(std::chrono::ceil<Millis>(lookup.next_allowed - now), context_.stop);
    context_.throw_if_stopped();
  }
  lookup.next_allowed = std::max(lookup.next_allowed, now - (kBurst * kInterval)) + kInterval;
  connection_.use([&](mysql::Connection& connection) {
    const FilePosition log_end = mysql::read_end_of_log(connection, context_.server, false).in_log;
    lookup.table = nullptr;
    is_scan_current_ = false;
    try {
      if (const auto statement = read_create_table(context_, connection, known->id)) {
        lookup.table =
            std::make_shared<const Table>(parse_create_table(context_, known->id, *statement));
      }
    } catch (const TransientError&) {
      throw;
    } catch (const Error& error) {
      throw Error(
          "cannot check table {} for DDL that is not logged: {}. With binlog_row_metadata=FULL, "
          "later rows need no such check",
          known->id.to_string(), error.message());
    }
    lookup.log_end = log_end;
  });
  // Share the catalog's equal copy, to save memory.
  if (lookup.table && lookup.table->columns.size() == known->columns.size() &&
      !compare(*known, lookup) && !ddl::find_drift(*lookup.table, *known, false)) {
    lookup.table = known;
  }
  return lookup;
}

// DDL is logged before other sessions can see it, so the scan covers all that a lookup shows.
void DriftDetector::scan_to_end() {
  if (is_scan_current_) {
    return;
  }
  connection_.use([&](mysql::Connection& connection) {
    log_end_ = mysql::read_end_of_log(connection, context_.server, false).in_log;
  });
  before_wait_();
  const Selection& selection = context_.options.selection;
  const auto keep = [&](const ddl::Statement& statement, const auto& session,
                        const Position& after) {
    const std::vector<TableId> ids = changed_by(context_, statement, session);
    DdlPtr ddl;
    for (const TableId& id : std::set(ids.begin(), ids.end())) {
      if (!id.name.empty() && !selection.has_table(id)) {
        continue;
      }
      if (!ddl) {
        ddl = std::make_shared<LoggedDdl>(
            LoggedDdl{after.in_log, without_definition(statement), session});
        ddl_bytes_ += size_of(ddl->statement);
      }
      ddl_[id].push_back(ddl);
    }
    scanned_until_ = after.in_log;
  };
  const auto is_full = [&] { return ddl_bytes_ >= kDdlBytesMax; };
  if (!is_full()) {
    scan_statements(context_, {scanned_until_}, {log_end_}, keep, &temporaries_, is_full);
  }
  scanned_until_ = is_full() ? scanned_until_ : log_end_;
  is_scan_current_ = true;
}

void DriftDetector::visit_ddl(const TableId& id, FilePosition after,
                              const std::function<bool(const LoggedDdl&)>& visit) {
  for (DdlPtr ddl = next_ddl(id, after); ddl; ddl = next_ddl(id, after)) {
    if (!visit(*ddl)) {
      return;
    }
    after = ddl->end;
  }
  // The DDL that did not fit in memory is read again for each table.
  bool is_done = false;
  const auto read = [&](const ddl::Statement& statement, const auto& session, const Position& end) {
    const auto is_table = [&](const TableId& each) {
      return each == id || each == TableId{id.database, ""};
    };
    if (!is_done && end.in_log > after &&
        std::ranges::any_of(changed_by(context_, statement, session), is_table)) {
      is_done = !visit({end.in_log, without_definition(statement), session});
    }
  };
  if (scanned_until_ < log_end_) {
    ddl::TemporaryTables temporaries = temporaries_;
    scan_statements(context_, {scanned_until_}, {log_end_}, read, &temporaries,
                    [&] { return is_done; });
  }
}

DriftDetector::DdlPtr DriftDetector::next_ddl(const TableId& id, const FilePosition& after) const {
  DdlPtr next;
  for (const TableId& key : {id, TableId{id.database, ""}}) {
    if (const auto found = ddl_.find(key); found != ddl_.end()) {
      const auto later = std::ranges::upper_bound(found->second, after, {}, &LoggedDdl::end);
      if (later != found->second.end() && (!next || (*later)->end < next->end)) {
        next = *later;
      }
    }
  }
  return next;
}

std::optional<std::string> DriftDetector::compare(const Table& known, const Lookup& lookup) const {
  constexpr uint32_t kTypesLoggedSince = 80000;
  const mysql::Server& server = context_.server;
  const bool log_shows_types = !server.is_mariadb && server.version_number >= kTypesLoggedSince;
  return lookup.table ? ddl::find_drift(known, *lookup.table, log_shows_types) : std::nullopt;
}

}  // namespace binwake::stream
