#include "source/ddl/table_editor.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "model/charset.h"
#include "model/type_names.h"

namespace binwake::ddl {
namespace {

using Indexes = std::vector<Index>;

Indexes::iterator find_index(Indexes& indexes, const std::string& name) {
  return std::ranges::find_if(indexes,
                              [&](const Index& each) { return same_column_name(each.name, name); });
}

// The server uses the first column's name, and appends _2, _3 and so on until the name is free.
std::string free_name(Indexes& indexes, const Index& index) {
  const std::string stem = index.columns.empty() ? "functional_index" : index.columns[0];
  std::string name = stem;
  for (int number = 2; find_index(indexes, name) != indexes.end(); ++number) {
    name = stem + '_' + std::to_string(number);
  }
  return name;
}

void add_index(Table& table, Index index) {
  // A column may be missing since its clause had an IF EXISTS that did not hold.
  for (std::string& name : index.columns) {
    const std::optional<size_t> column = table.find_column(name);
    if (!column) {
      return;
    }
    name = table.columns[*column].name;
  }
  Indexes& indexes = *table.indexes;
  index.name = index.name.empty() ? free_name(indexes, index) : index.name;
  if (const auto namesake = find_index(indexes, index.name); namesake != indexes.end()) {
    *namesake = std::move(index);
  } else {
    indexes.push_back(std::move(index));
  }
}

bool starts_with_columns(const std::vector<std::string>& all,
                         const std::vector<std::string>& first) {
  return all.size() >= first.size() &&
         std::equal(first.begin(), first.end(), all.begin(), same_column_name);
}

bool backs_key(const Index& index, const Table& table) {
  return index.is_unique && !index.columns.empty() &&
         std::ranges::all_of(index.columns, [&](const std::string& name) {
           return std::ranges::count(table.key, name) > 0;
         });
}

// Expands a MariaDB period at the end of an index's column list into the period's columns.
std::vector<std::string> expand_periods(std::vector<std::string> names,
                                        const TableElements& elements) {
  const auto period =
      names.empty() ? elements.periods.end() : elements.periods.find(fold_name(names.back()));
  if (period != elements.periods.end()) {
    names.pop_back();
    names.insert(names.end(), period->second.begin(), period->second.end());
  }
  return names;
}

void add_indexes(Table& table, const TableElements& elements) {
  for (Index index : elements.indexes) {
    index.columns = expand_periods(std::move(index.columns), elements);
    add_index(table, std::move(index));
  }
  for (const Index& index : elements.foreign_key_indexes) {
    const auto covers = [&](const Index& each) {
      return starts_with_columns(each.columns, index.columns);
    };
    if (std::ranges::none_of(*table.indexes, covers) &&
        !(table.key_is_primary && starts_with_columns(table.key, index.columns))) {
      add_index(table, index);
    }
  }
}

// Keeps the indexes' names as the server does: they decide whether DROP INDEX removes the unique
// key that stands in for a primary key. `table` is `old` with the columns already altered.
// `new_names` has the new name of each old column, or an empty string for a dropped one.
void alter_indexes(Table& table, const Table& old, const AlterTable& alter,
                   const std::vector<std::string>& new_names) {
  const bool has_stand_in_key = !old.key_is_primary && !old.key.empty();
  for (const DropIndex& drop : alter.index_drops) {
    const size_t dropped =
        !table.indexes ? 0 : std::erase_if(*table.indexes, [&](const Index& each) {
          return same_column_name(each.name, drop.name);
        });
    if (has_stand_in_key && dropped == 0 && !(drop.may_be_absent && table.indexes)) {
      throw Error("the index {} is not known, and may be the unique key of its records", drop.name);
    }
  }
  if (!table.indexes) {
    return;
  }
  const Indexes before = *table.indexes;
  table.indexes->clear();
  for (const Index& index : before) {
    Index kept{.name = index.name, .is_unique = index.is_unique};
    for (const auto& [old_name, new_name] : alter.index_renames) {
      kept.name = same_column_name(old_name, index.name) ? new_name : kept.name;
    }
    for (const std::string& name : index.columns) {
      if (const auto column = old.find_column(name); column && !new_names[*column].empty()) {
        kept.columns.push_back(new_names[*column]);
      }
    }
    if (!kept.columns.empty() || index.columns.empty()) {
      table.indexes->push_back(std::move(kept));
    }
  }
  add_indexes(table, alter.elements);
}

std::string resolve_charset(const std::string& stated, const TableDefaults& table_defaults) {
  if (stated == kDefaultCharset && table_defaults.database_charset.empty()) {
    throw Error("the character set that its database had then is not known");
  }
  return stated == kDefaultCharset ? table_defaults.database_charset : stated;
}

size_t index_of(const Table& table, const std::string& name) {
  const auto index = table.find_column(name);
  if (!index) {
    throw Error("the table has no column {}", name);
  }
  return *index;
}

// The server turns a VARCHAR that its character set makes too long into a TEXT.
void widen_if_too_long(Column& column) {
  constexpr size_t kVarCharBytesMax = 65'535;
  const bool is_text = column.type == ColumnType::kVarChar;
  if (!is_text && column.type != ColumnType::kVarBinary) {
    return;
  }
  const size_t width = is_text ? Charset::named(column.charset).bytes_max() : 1;
  if (static_cast<size_t>(column.length.value_or(0)) * width > kVarCharBytesMax) {
    column.type_name = is_text ? "MEDIUMTEXT" : "MEDIUMBLOB";
    column.length.reset();
    resolve_type(column);
  }
}

void set_charset(Column& column, const std::string& charset) {
  column.charset = charset;
  resolve_type(column);
  widen_if_too_long(column);
}

// The server stores labels in the column's character set, and without trailing spaces.
void store_labels(Column& column, const std::vector<size_t>& raw_labels) {
  for (size_t i = 0; i < column.labels.size(); ++i) {
    const Charset& charset = Charset::named(column.charset);
    std::string& label = column.labels[i];
    const bool is_raw = std::ranges::binary_search(raw_labels, i);
    label = charset.to_utf8(is_raw ? label : charset.from_utf8(label));
    if (column.charset != "binary") {
      label.resize(label.find_last_not_of(' ') + 1);
    }
  }
}

Column finish_column(const ColumnDefinition& definition, const Table& table,
                     const TableDefaults& table_defaults) {
  Column column = definition.column;
  const bool inherits = has_charset(column.type) && column.charset.empty();
  set_charset(column, inherits ? table.charset : column.charset);
  store_labels(column, definition.raw_labels);
  if (!definition.is_printed) {
    column.confirm_labels();
  }
  if (column.type == ColumnType::kTimestamp && !table_defaults.explicit_timestamp_defaults &&
      !definition.states_nullability) {
    column.nullable = false;
  }
  column.has_default = column.has_default || column.nullable;
  return column;
}

// Debezium's rule: the primary key; else the first unique key on columns that cannot be NULL, or
// that CREATE TABLE declares in a column.
void add_keys(Table& table, const TableElements& elements, bool is_new_table) {
  for (const KeyDefinition& key : elements.keys) {
    // The column's clause had an IF EXISTS that did not hold.
    if (key.in_column && !table.find_column(key.columns.at(0))) {
      continue;
    }
    std::vector<std::string> names;
    bool nullable = false;
    for (const std::string& name : expand_periods(key.columns, elements)) {
      const Column& column = table.columns[index_of(table, name)];
      names.push_back(column.name);
      nullable = nullable || column.nullable;
    }
    const bool qualifies = key.in_column ? is_new_table : !nullable;
    if (key.primary || (table.key.empty() && qualifies)) {
      table.key = names;
      table.key_is_primary = key.primary;
    }
  }
  if (!table.key_is_primary) {
    return;
  }
  for (const std::string& name : table.key) {
    Column& column = table.columns[index_of(table, name)];
    if (std::exchange(column.nullable, false)) {
      column.has_default = column.default_text.has_value();
    }
  }
}

// Applies ALTER TABLE in the server's order. First, old columns are dropped or replaced in place,
// by their old names. Then added and moved columns are placed one by one, by the new names.
class TableEditor {
 public:
  TableEditor(const Table& old, const AlterTable& alter, const TableDefaults& table_defaults)
      : old_(old), alter_(alter), table_defaults_(table_defaults), table_(old) {}

  Table run() {
    table_.id = alter_.new_id.value_or(old_.id);
    table_.comment = alter_.elements.comment ? alter_.elements.comment : old_.comment;
    if (const auto& charset =
            alter_.elements.charset ? alter_.elements.charset : alter_.convert_to) {
      table_.charset = resolve_charset(*charset, table_defaults_);
    }
    table_.columns.clear();
    for (const DropColumn& drop : alter_.drops) {
      if (!drop.if_exists || old_.find_column(drop.name)) {
        dropped_.insert(index_of(old_, drop.name));
      }
    }
    keep_old_columns();
    for (const ColumnEdit& edit : alter_.edits) {
      place(edit);
    }
    keep_generated_key_first();
    for (const auto& [name, invisible] : alter_.visibilities) {
      table_.columns[index_of(table_, name)].invisible = invisible;
    }
    set_defaults();
    convert();
    add_keys(table_, alter_.elements, false);
    alter_indexes(table_, old_, alter_, new_names_);
    follow_unique_indexes(table_);
    return table_;
  }

 private:
  void keep_old_columns() {
    for (size_t i = 0; i < old_.columns.size(); ++i) {
      if (dropped_.contains(i)) {
        continue;
      }
      Column column = old_.columns[i];
      const auto edit = std::ranges::find_if(alter_.edits, [&](const ColumnEdit& each) {
        return each.old_name && same_column_name(*each.old_name, column.name);
      });
      if (edit != alter_.edits.end()) {
        replaced_.insert(&*edit);
        column.name = edit->definition.column.name;
        column = edit->name_only ? column : finish(*edit);
      }
      new_names_[i] = column.name;
      table_.columns.push_back(std::move(column));
    }
    // A column that is dropped and added again in one statement stays in its keys.
    for (const ColumnEdit& edit : alter_.edits) {
      const auto index = old_.find_column(edit.definition.column.name);
      if (!edit.old_name && index && dropped_.contains(*index)) {
        new_names_[*index] = edit.definition.column.name;
      }
    }
    table_.key.clear();
    if (alter_.drops_primary_key && old_.key_is_primary) {
      return;
    }
    for (const std::string& name : old_.key) {
      if (const std::string& kept = new_names_[index_of(old_, name)]; !kept.empty()) {
        table_.key.push_back(kept);
      }
    }
  }

  void place(const ColumnEdit& edit) {
    const ColumnDefinition& definition = edit.definition;
    const bool in_place = replaced_.contains(&edit);
    const bool moves = definition.first || definition.after;
    if (in_place && !moves) {
      return;
    }
    const bool exists = table_.find_column(definition.column.name).has_value();
    if (edit.conditional && !in_place &&
        (edit.old_name || exists || old_.find_column(definition.column.name))) {
      return;
    }
    if (edit.old_name) {
      // The old name may also be that of a column which this same statement added.
      erase(index_of(table_, in_place ? definition.column.name : *edit.old_name));
    } else if (exists) {
      throw Error("the table already has a column {}", definition.column.name);
    }
    size_t index = definition.first ? 0 : table_.columns.size();
    if (definition.after) {
      index = index_of(table_, *definition.after) + 1;
    }
    table_.columns.insert(table_.columns.begin() + static_cast<ptrdiff_t>(index), finish(edit));
  }

  // MySQL recognizes its generated invisible primary key by these properties, and keeps it first.
  void keep_generated_key_first() {
    if (old_.columns.empty() || dropped_.contains(0) || !table_defaults_.has_generated_keys) {
      return;
    }
    const Column& first = old_.columns[0];
    const bool is_generated_key = same_column_name(first.name, "my_row_id") && first.invisible &&
                                  first.set_by_server && first.type == ColumnType::kBigInt &&
                                  first.is_unsigned && old_.key == std::vector{first.name};
    if (const auto index = table_.find_column(first.name); is_generated_key && index) {
      const auto moved = table_.columns.begin() + static_cast<ptrdiff_t>(*index);
      std::rotate(table_.columns.begin(), moved, moved + 1);
    }
  }

  void set_defaults() {
    for (const DefaultEdit& edit : alter_.defaults) {
      if (edit.if_exists && !table_.find_column(edit.column)) {
        continue;
      }
      Column& column = table_.columns[index_of(table_, edit.column)];
      column.has_default = edit.has_default;
      column.default_text = edit.text;
    }
  }

  void convert() {
    if (!alter_.convert_to) {
      return;
    }
    for (Column& column : table_.columns) {
      if (has_charset(column.type) && column.charset != "binary") {
        const Charset& old = Charset::named(column.charset);
        const bool has_doubts = column.has_uncertain_labels();
        set_charset(column, resolve_charset(*alter_.convert_to, table_defaults_));
        // The server converts no labels: it keeps their bytes.
        for (std::string& label : column.labels) {
          label = Charset::named(column.charset).to_utf8(old.from_utf8(label));
        }
        if (!has_doubts) {
          column.confirm_labels();
        }
      }
    }
  }

  void erase(size_t index) {
    table_.columns.erase(table_.columns.begin() + static_cast<ptrdiff_t>(index));
  }

  [[nodiscard]] Column finish(const ColumnEdit& edit) const {
    if (edit.name_only) {
      throw Error("the table has no column {}", edit.old_name.value_or(""));
    }
    return finish_column(edit.definition, table_, table_defaults_);
  }

  const Table& old_;
  const AlterTable& alter_;
  const TableDefaults& table_defaults_;
  Table table_;
  std::set<size_t> dropped_;
  // The new name of each old column. Empty for a dropped column.
  std::vector<std::string> new_names_ = std::vector<std::string>(old_.columns.size());
  std::set<const ColumnEdit*> replaced_;
};

}  // namespace

void follow_unique_indexes(Table& table) {
  const auto backs = [&](const Index& index) { return backs_key(index, table); };
  if (table.key_is_primary || !table.indexes || std::ranges::any_of(*table.indexes, backs)) {
    return;
  }
  const auto next = std::ranges::find_if(*table.indexes, [&](const Index& index) {
    return index.is_unique && !index.columns.empty() &&
           std::ranges::none_of(index.columns, [&](const std::string& name) {
             return table.columns[table.find_column(name).value()].nullable;
           });
  });
  table.key = next == table.indexes->end() ? std::vector<std::string>() : next->columns;
  table.key_is_primary = table.key.empty();
}

Table build_table(const CreateTable& create, const TableDefaults& table_defaults) {
  Table table{.id = create.id, .comment = create.elements.comment};
  table.charset = resolve_charset(create.elements.charset.value_or(std::string(kDefaultCharset)),
                                  table_defaults);
  for (const ColumnDefinition& definition : create.columns) {
    table.columns.push_back(finish_column(definition, table, table_defaults));
  }
  add_keys(table, create.elements, true);
  table.indexes.emplace();
  add_indexes(table, create.elements);
  return table;
}

Table alter_table(const Table& old, const AlterTable& alter, const TableDefaults& table_defaults) {
  return TableEditor(old, alter, table_defaults).run();
}

}  // namespace binwake::ddl
