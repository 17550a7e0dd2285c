#include "commands/apply/history_catalog.h"

#include "source/ddl/lineage_links.h"

namespace binwake::apply {

std::span<const TablePtr> HistoryCatalog::earlier_definitions(const Table& table) const {
  const auto found = earlier_.find(table.stable_id.value);
  return found == earlier_.end() ? std::span<const TablePtr>() : found->second;
}

std::vector<TableId> HistoryCatalog::tables_changed_by(const replica::SchemaStep& step) const {
  std::vector<TableId> ids =
      replica::tables_changed_by(step, replica::ParsedDdl::of(step, dialect_), tables());
  std::erase_if(ids, [&](const TableId& id) { return !spec_.has_table(id); });
  return ids;
}

SchemaChange HistoryCatalog::follow(const replica::SchemaStep& step) {
  const auto parsed = replica::ParsedDdl::of(step, dialect_);
  const ddl::StatementContext context{.database = step.database, .dialect = parsed.dialect};
  // A hidden column stays hidden after a rename, and in a copy.
  if (const std::shared_ptr<Lineage>& lineage = spec_.selection.lineage) {
    const ddl::LineageLinks links = ddl::links_of(parsed.statement, context);
    ddl::restore_links(links, *lineage);
    for (const Lineage::Link& rename : links.renames) {
      lineage->complete_rename(rename);
    }
  }
  SchemaChange change{.database = step.database,
                      .ddl = step.ddl,
                      .table_change = step.table_change,
                      .mark = step.is_description ? SnapshotMark::kMiddle : SnapshotMark::kNone};
  if (parsed.only_describes && (!step.table_change || step.is_drop())) {
    return change;
  }

  const TablePtr old = parsed.from ? catalog_.find(*parsed.from) : nullptr;
  HistoryRecord record{.database = step.database, .ddl = step.ddl};
  if (!change.table_change) {
    catalog_.replay(record, context);
    // The catalog gives up a table at an index that it cannot follow. Rows need only the columns.
    if (old && !catalog_.find(old->id)) {
      catalog_.adopt(*old);
    }
    return change;
  }

  TableChange& table = *change.table_change;
  // Debezium's older versions name a renamed table's former name only in the statement.
  if (parsed.from != parsed.to) {
    table.previous_id = parsed.from;
  }
  record.table_changes = {table};
  if (parsed.only_describes) {
    // This keeps the ids of a table that is known.
    record.table_changes[0].kind = TableChange::Kind::kAlter;
  }
  catalog_.replay(record, context);
  table.table = catalog_.find(table.id);
  if (old && (!table.table || table.table->stable_id.value != old->stable_id.value)) {
    earlier_.erase(old->stable_id.value);
  } else if (old && old->columns != table.table->columns) {
    earlier_[old->stable_id.value].push_back(old);
  }
  return change;
}

}  // namespace binwake::apply
