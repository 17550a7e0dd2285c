#include "source/stream/history_filter.h"

#include "model/table_description.h"

namespace binwake::stream {

std::vector<SchemaChange> changes_to_recreate(const ddl::Catalog& catalog) {
  std::vector<SchemaChange> changes;
  for (const auto& [name, charset] : catalog.database_charsets()) {
    changes.push_back(ddl::Catalog().adopt_database(name, charset));
  }
  for (const TableId& id : catalog.unknown_tables()) {
    changes.push_back(ddl::history_only_drop(id));
  }
  for (const auto& [id, table] : catalog.tables()) {
    changes.push_back(
        {id.database, create_table_sql(*table), TableChange{.id = id, .table = table}});
  }
  for (SchemaChange& change : changes) {
    change.history_only = true;
    change.mark = SnapshotMark::kMiddle;
  }
  return changes;
}

bool HistoryFilter::records_all() const {
  return !options_.only_captured_table_ddl && !options_.only_captured_database_ddl;
}

void HistoryFilter::track(const TableChange& change) {
  if (change.table) {
    recorded_.insert(change.id);
  } else {
    recorded_.erase(change.id);
  }
}

std::vector<SchemaChange> HistoryFilter::filter(std::vector<SchemaChange> changes) {
  std::vector<SchemaChange> kept;
  const auto keep = [&](SchemaChange change) {
    if (change.table_change) {
      track(*change.table_change);
    }
    kept.push_back(std::move(change));
  };
  for (SchemaChange& change : changes) {
    if (records(change)) {
      keep(std::move(change));
      continue;
    }
    for (const TableId& id : outdated_by(change)) {
      SchemaChange drop = ddl::history_only_drop(id);
      drop.mark = change.mark;
      keep(std::move(drop));
    }
  }
  return kept;
}

bool HistoryFilter::records(const SchemaChange& change) const {
  const Selection& selection = options_.selection;
  if (options_.only_captured_database_ddl && !change.database.empty() &&
      !selection.has_database(change.database)) {
    return false;
  }
  if (!options_.only_captured_table_ddl || !change.table_change) {
    return true;
  }
  const TableChange& table = *change.table_change;
  return selection.has_table(table.id) ||
         (table.previous_id && selection.has_table(*table.previous_id));
}

std::vector<TableId> HistoryFilter::outdated_by(const SchemaChange& change) const {
  std::vector<TableId> ids;
  if (const auto& table = change.table_change) {
    for (const TableId& id : std::set{table->id, table->previous_id.value_or(table->id)}) {
      if (recorded_.contains(id)) {
        ids.push_back(id);
      }
    }
  } else if (!change.statement_tables) {
    // A statement about the database itself, which may drop it.
    for (auto each = recorded_.lower_bound({change.database, ""});
         each != recorded_.end() && each->database == change.database; ++each) {
      ids.push_back(*each);
    }
  }
  return ids;
}

}  // namespace binwake::stream
