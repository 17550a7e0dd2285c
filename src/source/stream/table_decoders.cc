#include "source/stream/table_decoders.h"

#include <algorithm>

#include "base/error.h"
#include "source/binlog/logged_table.h"
#include "source/stream/definition_finder.h"
#include "source/stream/lineage_guesses.h"

namespace binwake::stream {

std::shared_ptr<binlog::RowDecoder> TableDecoders::find(std::string_view table_map,
                                                        const Position& before) {
  const auto head = binlog::TableMapHead::parse(table_map);
  const auto found = entries_.find(head.names);
  if (found != entries_.end() && found->second.description == head.description &&
      is_current(found->second)) {
    return found->second.decoder;
  }
  binlog::TableMap map = binlog::TableMap::parse(table_map, context_.server.is_mariadb);
  map.id = mapped_table_id(context_, table_map);
  if (context_.server.is_mariadb) {
    find_hidden_columns(map, before);
  }
  auto decoder = std::make_shared<binlog::RowDecoder>(map, resolve(map, before),
                                                      context_.server.version_number < 80000);
  if (context_.options.shows_json_diffs) {
    decoder->show_json_diffs();
  }
  entries_[std::string(head.names)] = {std::string(head.description), decoder, changes_};
  return decoder;
}

TableId mapped_table_id(const Context& context, std::string_view table_map) {
  const TableId id = binlog::TableMapHead::parse(table_map).id();
  return context.server.folds_table_names ? TableId{fold_name(id.database), fold_name(id.name)}
                                          : id;
}

bool TableDecoders::learn_labels(binlog::RowDecoder& decoder, const binlog::RowsEvent& rows,
                                 const Position& before, const Position& after) {
  std::optional<Table> table = find_labels(context_, finder_, decoder, rows, before, after);
  changes_ += table ? 1 : 0;
  return table && adopt(std::move(*table), before);
}

bool TableDecoders::learn(const TableId& id, const Position& at) {
  std::optional<Table> table = finder_.from_server(id, at);
  changes_ += table ? 1 : 0;
  return table && adopt(std::move(*table), at);
}

void TableDecoders::prepare_for(const ddl::Statement& statement, const Position& before) {
  const auto* create = std::get_if<ddl::CreateTable>(&statement.body);
  if (create == nullptr || create->elements.charset) {
    return;
  }
  if (create->like) {
    if (!catalog_.find(*create->like) && context_.options.selection.has_table(create->id)) {
      if (std::optional<Table> model = finder_.find(*create->like, before)) {
        adopt(std::move(*model), before);
      }
    }
    return;
  }
  const std::string& database = create->id.database;
  if (!catalog_.has_database(database) && context_.options.selection.has_database(database)) {
    if (const std::string charset = finder_.find_charset(database, before); !charset.empty()) {
      on_definition_(catalog_.adopt_database(database, charset), before);
    }
  }
}

void TableDecoders::forget(const std::vector<SchemaChange>& changes) {
  changes_ += changes.empty() ? 0 : 1;
  // A sweep after each statement would be quadratic with many tables and much DDL.
  constexpr size_t kEntriesPerChange = 16;
  if ((changes_ - changes_at_sweep_) * kEntriesPerChange > entries_.size()) {
    changes_at_sweep_ = changes_;
    std::erase_if(entries_, [&](const auto& entry) { return !is_current(entry.second); });
  }
}

bool TableDecoders::is_current(const Entry& entry) const {
  if (entry.checked_at != changes_) [[unlikely]] {
    const TablePtr& table = entry.decoder->table();
    if (catalog_.find(table->id) != table) {
      return false;
    }
    entry.checked_at = changes_;
  }
  return true;
}

// Without column names, MariaDB's hidden hash columns look like columns that unlogged DDL added.
// The server's definition tells them apart, since it shows only the latter.
void TableDecoders::find_hidden_columns(binlog::TableMap& map, const Position& before) {
  const TablePtr known = catalog_.find(map.id);
  const size_t known_columns = known && !map.has_names() ? known->columns.size() : 1;
  map.hidden_count = binlog::count_hash_columns(map, known_columns);
  if (map.hidden_count > 0 && !map.has_names()) {
    const std::optional<Table> found = finder_.find(map.id, before);
    map.hidden_count = binlog::count_hash_columns(
        map, found ? found->columns.size() : (known ? known_columns : map.fields.size()));
  }
}

TablePtr TableDecoders::resolve(const binlog::TableMap& map, const Position& before) {
  const std::string name = map.id.to_string();
  TablePtr known = catalog_.find(map.id);
  std::optional<std::string> mismatch = known ? binlog::find_mismatch(map, *known) : std::nullopt;
  if (known && !mismatch) {
    if (!map.has_names() || std::ranges::none_of(known->columns, &Column::has_uncertain_labels)) {
      return known;
    }
    // The table map has the same labels, and has their exact text.
    Table confirmed = *known;
    std::ranges::for_each(confirmed.columns, &Column::confirm_labels);
    return confirmed == *known ? known : adopt(std::move(confirmed), before);
  }
  if (map.has_names()) {
    if (mismatch) {
      context_.log.warn("table {} differs from its known definition: {}. Going by the binlog", name,
                        *mismatch);
    }
    return adopt(binlog::reconcile(map, known.get()), before);
  }
  if (!known) {
    std::optional<Table> found = finder_.find(map.id, before);
    if (!found) {
      throw UnknownDefinition(
          Fault{"unknown_definition", name},
          "the definition that table {} had here is not known: it has changed since, and the "
          "binlog no longer holds its CREATE TABLE. Start after the change, or take a snapshot; "
          "binlog_row_metadata=FULL prevents this",
          name);
    }
    mismatch = binlog::find_mismatch(map, *found);
    if (!mismatch) {
      return adopt(std::move(*found), before);
    }
  }
  throw OutdatedDefinition(Fault{"outdated_definition", name},
                           "table {} differs from its known definition: {}", name, *mismatch);
}

TablePtr TableDecoders::adopt(Table table, const Position& at) {
  std::vector<std::string> names(table.columns.size());
  std::ranges::transform(table.columns, names.begin(), &Column::name);
  if (const TablePtr known = catalog_.find(table.id)) {
    guess_renames(context_.options.selection, *known, names);
  } else {
    guess_whole_copies(context_.options.selection, catalog_.tables(), table.id, names);
  }
  const SchemaChange change = catalog_.adopt(std::move(table));
  on_definition_(change, at);
  return change.table_change->table;
}

}  // namespace binwake::stream
