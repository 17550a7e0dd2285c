#include "source/ddl/catalog.h"

#include <algorithm>
#include <atomic>

#include "base/error.h"
#include "base/text.h"
#include "source/ddl/parser.h"
#include "source/ddl/table_editor.h"

namespace binwake::ddl {
namespace {

using Verb = DatabaseStatement::Verb;

constexpr std::string_view kAdoptedDdl =
    "/* the definition of this table was read from the server */";

// All catalogs share the counter, so the ids of a scratch catalog match no others by accident.
StableId new_stable_id() {
  static std::atomic<uint64_t> last = 0;
  return {++last};
}

// Gives `table` the ids of `old`, following the renames and drops in `alter`. Columns that `old`
// lacks get new ids, and so does everything if `old` is null.
TablePtr with_stable_ids(Table table, const TablePtr& old, const AlterTable& alter = {}) {
  table.stable_id = old ? old->stable_id : new_stable_id();
  for (Column& column : table.columns) {
    column.stable_id = new_stable_id();
  }
  if (old) {
    for (const Column& column : old->columns) {
      const std::optional<std::string> name = alter.new_name_of(column.name);
      if (const auto index = name ? table.find_column(*name) : std::nullopt) {
        table.columns[*index].stable_id = column.stable_id;
      }
    }
  }
  return std::make_shared<const Table>(std::move(table));
}

}  // namespace

SchemaChange history_only_drop(const TableId& id) {
  return {.database = id.database,
          .ddl = "DROP TABLE IF EXISTS " + id.to_sql() + std::string(kDefinitionOnly),
          .table_change = TableChange{.kind = TableChange::Kind::kDrop, .id = id},
          .history_only = true};
}

// Applies one statement, and describes it as Debezium's schema change events do.
class Catalog::Applier {
 public:
  Applier(Catalog& catalog, const Statement& statement, const StatementContext& context)
      : catalog_(catalog), statement_(statement), context_(context) {}

  Outcome run() {
    try {
      std::visit(*this, statement_.body);
    } catch (const Error& error) {
      lose(statement_.defined_tables(), error.what());
    }
    name_statement_tables();
    return std::move(outcome_);
  }

  void operator()(const CreateTable& create) {
    const bool may_be_there = catalog_.find(create.id) || !is_existence_known(create.id);
    if (create.if_not_exists && may_be_there && !context_.took_effect) {
      add_without_table();
      return;
    }
    if (!create.like) {
      change(TableChange::Kind::kCreate,
             with_stable_ids(build_table(create, table_defaults(create.id)), nullptr),
             statement_.text);
    } else if (const TablePtr model = catalog_.find(*create.like)) {
      Table table = *model;
      table.id = create.id;
      change(TableChange::Kind::kCreate, with_stable_ids(std::move(table), nullptr),
             statement_.text);
    } else {
      forget(create.id);
      catalog_.forgotten_.erase(create.id);
      add_without_table();
    }
  }

  void operator()(const AlterTable& alter) {
    const TablePtr old = catalog_.find(alter.id);
    if (!old) {
      if (!(alter.if_exists && is_existence_known(alter.id))) {
        forget(alter.new_id.value_or(alter.id));
        rename_forgotten(alter.id, alter.new_id.value_or(alter.id));
      }
      add_without_table();
      return;
    }
    Table table = alter_table(*old, alter, table_defaults(alter.id));
    if (alter.is_index_statement && table.key == old->key &&
        table.key_is_primary == old->key_is_primary) {
      // Debezium's event has no table for such a statement, so a replay parses the statement again.
      catalog_.tables_[table.id] = std::make_shared<const Table>(table);
      add_without_table();
      return;
    }
    change(TableChange::Kind::kAlter, with_stable_ids(std::move(table), old, alter),
           statement_.text, alter.id);
  }

  void operator()(const RenameTables& rename) {
    for (const RenameTables::Pair& pair : rename.pairs) {
      if (const TablePtr old = catalog_.find(pair.from)) {
        Table table = *old;
        table.id = pair.to;
        change(TableChange::Kind::kAlter, std::make_shared<const Table>(std::move(table)),
               pair.text, pair.from);
      } else {
        if (!(rename.if_exists && is_existence_known(pair.from))) {
          forget(pair.to);
          rename_forgotten(pair.from, pair.to);
        }
        add({.database = pair.to.database, .ddl = pair.text, .statement_tables = Names()});
      }
    }
  }

  void operator()(const DropTables& drop) {
    for (const TableId& id : drop.ids) {
      add({
          .database = id.database,
          .ddl = fmt::format("DROP TABLE {}{}", drop.if_exists ? "IF EXISTS " : "", id.to_sql()),
          .table_change = TableChange{.kind = TableChange::Kind::kDrop, .id = id},
      });
    }
  }

  void operator()(const DatabaseStatement& database) {
    const std::string& name = database.name;
    const bool states_charset = database.charset && database.charset != kDefaultCharset;
    const std::string charset = states_charset ? *database.charset : context_.server_charset;
    const bool creates =
        database.verb == Verb::kCreate && !(database.if_not_exists && may_exist(name));
    if (database.verb == Verb::kDrop) {
      catalog_.database_charsets_.erase(name);
      const auto is_inside = [&](const auto& each) { return each.first.database == name; };
      std::erase_if(catalog_.tables_, is_inside);
      std::erase_if(catalog_.forgotten_, is_inside);
    } else if (creates || (database.verb == Verb::kAlter && database.charset)) {
      catalog_.database_charsets_[name] = charset;
    }
    const bool is_empty_now =
        database.verb == Verb::kDrop || (database.verb == Verb::kCreate && !database.if_not_exists);
    if (is_empty_now && context_.is_logged) {
      catalog_.complete_databases_.insert(name);
    }
    SchemaChange event{.database = name, .ddl = statement_.text};
    if (database.verb == Verb::kAlter) {
      event.statement_tables = Names();
    }
    add(std::move(event));
    // A replay has no session to supply the default character set, so record it explicitly.
    const bool is_unsaid = database.verb == Verb::kCreate || database.charset;
    if (is_unsaid && !states_charset && catalog_.has_database(name)) {
      add(catalog_.adopt_database(name, catalog_.database_charset(name)));
    }
  }

  void operator()(const UnparsedStatement& unread) { lose(unread.tables, unread.reason); }

  void operator()(const OtherStatement& other) {
    if (other.published) {
      add_without_table();
    }
  }

  void operator()(const TruncateTable& /*unused*/) {}
  void operator()(const RowStatement& /*unused*/) {}

 private:
  using Names = std::vector<std::string>;

  [[nodiscard]] bool is_existence_known(const TableId& id) const {
    const bool is_complete =
        catalog_.complete_ || catalog_.complete_databases_.contains(id.database);
    return (is_complete || catalog_.gone_.contains(id)) && !catalog_.unknown_.contains(id);
  }

  // MariaDB also logs a CREATE DATABASE that did nothing.
  [[nodiscard]] bool may_exist(const std::string& database) const {
    const bool is_absent = catalog_.complete_ || catalog_.complete_databases_.contains(database) ||
                           (context_.took_effect && !context_.dialect.is_mariadb);
    return catalog_.has_database(database) || !is_absent;
  }

  [[nodiscard]] TableDefaults table_defaults(const TableId& id) const {
    constexpr uint32_t kGeneratedKeysSince = 80030;
    return {catalog_.database_charset(id.database), context_.dialect.explicit_timestamp_defaults,
            !context_.dialect.is_mariadb && context_.dialect.server_version >= kGeneratedKeysSince};
  }

  void add(SchemaChange event) {
    if (event.table_change) {
      catalog_.apply(*event.table_change);
      record_gone(*event.table_change);
    }
    outcome_.changes.push_back(std::move(event));
  }

  void record_gone(const TableChange& table) {
    constexpr size_t kRememberedMax = 10'000;
    if (catalog_.gone_.size() >= kRememberedMax) {
      catalog_.gone_.clear();
    }
    if (context_.is_logged && (table.previous_id || table.kind == TableChange::Kind::kDrop)) {
      catalog_.gone_.insert(table.previous_id.value_or(table.id));
    }
  }

  void change(TableChange::Kind kind, const TablePtr& table, const std::string& ddl,
              const std::optional<TableId>& old_id = {}) {
    TableChange table_change{.kind = kind, .id = table->id, .table = table};
    if (old_id != table->id) {
      table_change.previous_id = old_id;
    }
    add({.database = table_change.id.database, .ddl = ddl, .table_change = table_change});
  }

  void add_without_table() {
    add({.database = context_.database, .ddl = statement_.text, .statement_tables = Names()});
  }

  // From here on the table may exist, but its definition is unknown.
  void forget(const TableId& id) {
    if (const TablePtr old = catalog_.find(id)) {
      add(history_only_drop(id));
      catalog_.forgotten_[id] = old;
    }
    catalog_.unknown_.insert(id);
  }

  void rename_forgotten(const TableId& from, const TableId& to) {
    const auto entry = catalog_.forgotten_.extract(from);
    catalog_.forgotten_.erase(to);
    if (entry) {
      catalog_.forgotten_[to] = entry.mapped();
    }
  }

  void lose(const std::vector<TableId>& ids, std::string reason) {
    for (const TableId& id : ids) {
      forget(id);
    }
    add_without_table();
    outcome_.lost_tables = ids;
    outcome_.reason = std::move(reason);
  }

  void name_statement_tables() {
    std::map<std::string, Names> by_database;
    for (const SchemaChange& event : outcome_.changes) {
      if (event.table_change && !event.history_only) {
        by_database[event.database].push_back(event.table_change->id.name);
      }
    }
    for (SchemaChange& event : outcome_.changes) {
      if (event.table_change) {
        event.statement_tables = by_database[event.database];
      }
    }
  }

  Catalog& catalog_;
  const Statement& statement_;
  const StatementContext& context_;
  Outcome outcome_;
};

TablePtr Catalog::find(const TableId& id) const {
  const auto found = tables_.find(id);
  return found == tables_.end() ? nullptr : found->second;
}

TablePtr Catalog::last_definition(const TableId& id) const {
  const auto forgotten = forgotten_.find(id);
  return forgotten == forgotten_.end() ? find(id) : forgotten->second;
}

bool Catalog::has_database(const std::string& name) const {
  return database_charsets_.contains(name);
}

std::string Catalog::database_charset(const std::string& name) const {
  const auto found = database_charsets_.find(name);
  return found == database_charsets_.end() ? "" : found->second;
}

SchemaChange Catalog::adopt_database(const std::string& name, const std::string& charset) {
  database_charsets_[name] = charset;
  return {
      .database = name,
      .ddl = fmt::format("ALTER DATABASE {} CHARSET {}", quote_name(name), charset),
      .history_only = true,
  };
}

Catalog::Outcome Catalog::apply(const Statement& statement, const StatementContext& context) {
  return Applier(*this, statement, context).run();
}

void Catalog::apply(const TableChange& change) {
  if (change.previous_id) {
    tables_.erase(*change.previous_id);
  }
  unknown_.erase(change.id);
  forgotten_.erase(change.id);
  if (change.table) {
    tables_[change.id] = change.table;
    held_.insert(change.id);
  } else {
    tables_.erase(change.id);
  }
}

// Debezium and binwake 0.1 recorded no indexes, so derive them from the record's statement.
TableChange Catalog::with_indexes(TableChange change, const Statement& statement,
                                  StatementContext context) const {
  Catalog scratch;
  scratch.adopt_database(change.id.database, "binary");
  const auto* create = std::get_if<CreateTable>(&statement.body);
  const TableId before =
      create != nullptr && create->like ? *create->like : change.previous_id.value_or(change.id);
  if (const TablePtr old = find(before)) {
    scratch.tables_[before] = old;
  }
  // The record describes the table, so an IF NOT EXISTS held.
  context.took_effect = true;
  const bool is_followed =
      std::ranges::any_of(scratch.apply(statement, context).changes, [&](const SchemaChange& each) {
        return each.table_change && each.table_change->table && each.table_change->id == change.id;
      });
  const TablePtr derived = scratch.find(change.id);
  if (is_followed && derived &&
      std::ranges::equal(derived->columns, change.table->columns, {}, &Column::name,
                         &Column::name)) {
    Table table = *change.table;
    table.indexes = derived->indexes;
    if (table.indexes && !table.key.empty()) {
      table.key_is_primary = derived->key_is_primary && !derived->key.empty();
      follow_unique_indexes(table);
    }
    change.table = std::make_shared<const Table>(std::move(table));
  }
  return change;
}

void Catalog::replay_change(TableChange change, const std::string& ddl,
                            const StatementContext& context) {
  const TablePtr old = last_definition(change.previous_id.value_or(change.id));
  if (!change.table) {
    apply(change);
    if (old && ddl.ends_with(kDefinitionOnly)) {
      forgotten_[change.id] = old;
    }
    return;
  }

  // The history stores no ids, so only the statement can tell a rename from a drop and an add.
  const bool is_alter = change.kind == TableChange::Kind::kAlter;
  const Statement statement =
      is_alter || !change.table->indexes ? parse_statement(ddl, context) : Statement();
  if (!change.table->indexes) {
    change = with_indexes(change, statement, context);
  }
  const auto* alter = std::get_if<AlterTable>(&statement.body);
  change.table = with_stable_ids(*change.table, is_alter || ddl == kAdoptedDdl ? old : nullptr,
                                 alter != nullptr ? *alter : AlterTable());
  apply(change);
}

void Catalog::replay(const HistoryRecord& record, StatementContext context) {
  context.database = record.database;
  for (const TableChange& change : record.table_changes) {
    if (record.role == HistoryRole::kUnknownTable) {
      mark_unknown(change.id);
    } else {
      replay_change(change, record.ddl, context);
    }
  }
  if (!record.table_changes.empty()) {
    return;
  }
  if (record.starts_snapshot()) {
    clear();
  }
  const Statement statement = parse_statement(record.ddl, context);
  const auto* alter = std::get_if<AlterTable>(&statement.body);
  if (record.has_only_ddl || std::holds_alternative<DatabaseStatement>(statement.body) ||
      (alter != nullptr && alter->is_index_statement && find(alter->id))) {
    apply(statement, context);
  }
}

SchemaChange Catalog::adopt(Table table) {
  const TableId id = table.id;
  const TableChange change{.id = id,
                           .table = with_stable_ids(std::move(table), last_definition(id))};
  apply(change);
  return {
      .database = id.database,
      .ddl = std::string(kAdoptedDdl),
      .table_change = change,
      .history_only = true,
  };
}

void Catalog::mark_unknown(const TableId& id) {
  if (id.name.empty()) {
    database_charsets_.erase(id.database);
    return;
  }
  if (const auto entry = tables_.extract(id)) {
    forgotten_[id] = entry.mapped();
  }
  unknown_.insert(id);
}

void Catalog::clear() {
  tables_.clear();
  unknown_.clear();
  forgotten_.clear();
  complete_databases_.clear();
  gone_.clear();
  database_charsets_.clear();
}

}  // namespace binwake::ddl
