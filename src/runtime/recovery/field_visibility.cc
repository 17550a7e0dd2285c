#include "runtime/recovery/field_visibility.h"

#include "destination/reconcile/hidden_fields.h"
#include "encode/debezium/topics.h"
#include "source/ddl/catalog.h"
#include "source/ddl/parser.h"
#include "state/stored_history.h"

namespace binwake::recovery {

using reconcile::add_field_names;

FieldVisibility::FieldVisibility(state::HistoryStore& history, const PipelineSpec& options)
    : has_rules_(!options.source.selection.masked_columns.empty() ||
                 !options.source.selection.columns.include.empty() ||
                 !options.source.selection.columns.exclude.empty()) {
  if (!has_rules_) {
    return;
  }
  ddl::Catalog catalog;
  std::map<TableId, TablePtr> last_definitions;
  state::read_history(history, options.format.topic_prefix, [&](const HistoryRecord& record) {
    catalog.replay(record, {});
    std::vector<TableId> changed;
    if (record.has_only_ddl) {
      changed = ddl::parse_statement(record.ddl, {.database = record.database}).defined_tables();
    }
    for (const TableChange& change : record.table_changes) {
      changed.push_back(change.id);
    }
    for (const TableId& id : changed) {
      if (const TablePtr table = catalog.find(id)) {
        add_hidden(*table, options);
        last_definitions[id] = table;
      }
    }
  });
  for (const auto& [id, table] : last_definitions) {
    Fields& fields = topics_[debezium::topic_name_of(options.format, id)];
    for (const Column& column : table->columns) {
      add_field_names(fields.known, {id, column.name}, options.source.selection);
    }
  }
}

void FieldVisibility::add_hidden(const Table& table, const PipelineSpec& options) {
  const Selection& selection = options.source.selection;
  Fields& fields = topics_[debezium::topic_name_of(options.format, table.id)];
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (!selection.is_hidden(table, i)) {
      continue;
    }
    const ColumnId column{table.id, table.columns[i].name};
    add_field_names(fields.hidden, column, selection);
    // A renamed table has left its records in another topic.
    for (const ColumnId& origin : selection.origins_of(column)) {
      if (origin.table != table.id && selection.lineage->was_renamed({origin.table, ""})) {
        add_field_names(topics_[debezium::topic_name_of(options.format, origin.table)].hidden,
                        column, selection);
      }
    }
  }
}

bool FieldVisibility::hides_any(const std::string& topic) const {
  const auto fields = topics_.find(topic);
  return has_rules_ && (fields == topics_.end() || !fields->second.hidden.empty());
}

// A column that is gone may have been renamed unseen, to a name that a rule has.
bool FieldVisibility::hides(const std::string& topic, std::string_view field) const {
  const auto fields = topics_.find(topic);
  const std::string name = fold_name(field);
  return has_rules_ && (fields == topics_.end() || fields->second.hidden.contains(name) ||
                        !fields->second.known.contains(name));
}

}  // namespace binwake::recovery
