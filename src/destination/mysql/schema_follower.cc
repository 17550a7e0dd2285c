#include "destination/mysql/schema_follower.h"

#include <algorithm>

#include "base/pattern.h"
#include "base/text.h"
#include "destination/mysql/binding.h"
#include "destination/mysql/target_table.h"
#include "model/charset.h"
#include "model/table_description.h"
#include "source/ddl/catalog.h"

namespace binwake::replica {
namespace {

// Why the target may fill a new column with other values than the source did. Null if it will not.
const char* backfill_risk(const Column& column, const Table& before, const SchemaStep& step) {
  static const Pattern random(
      R"((?is).*\bDEFAULT\b.*\b(?:UUID|UUID_SHORT|UUID_V\d|SYS_GUID|RAND|RANDOM_BYTES|SYSDATE)\s*\(.*)");
  if (is_integer(column.type) && column.set_by_server &&
      (before.key.empty() || !before.key_is_primary)) {
    return "numbers the rows of a table with no primary key, whose order may differ on the target";
  }
  if (column.has_default && !column.default_text && random.matches(step.ddl)) {
    return "has a default that is random";
  }
  const bool may_get_now =
      column.default_text == kCurrentTime ||
      (column.type == ColumnType::kTimestamp && !column.nullable && !column.default_text);
  return may_get_now && step.session == nullptr
             ? "may be filled with the time of its DDL, which the history has only to the second, "
               "and with no zone"
             : nullptr;
}

using Verb = ddl::DatabaseStatement::Verb;

// Whether the step is the history's record of a character set that a statement left to the server's
// default.
bool only_names_charset(const SchemaStep& step, const ddl::DatabaseStatement& statement) {
  return statement.charset &&
         step.ddl == ddl::Catalog().adopt_database(statement.name, *statement.charset).ddl;
}

// Absent if the statement frees that name, or may drop an index along with its columns.
std::optional<Index> index_added_by(const ddl::AlterTable& alter, const std::string& name) {
  const auto is_name = [&](const std::string& each) { return same_column_name(each, name); };
  const auto added = std::ranges::find_if(alter.elements.indexes, is_name, &Index::name);
  if (added == alter.elements.indexes.end() || !alter.drops.empty() ||
      !alter.index_renames.empty() ||
      std::ranges::any_of(alter.index_drops, is_name, &ddl::DropIndex::name)) {
    return std::nullopt;
  }
  return *added;
}

bool has_index(const Table& table, const Index& index) {
  return table.indexes && std::ranges::any_of(*table.indexes, [&](const Index& each) {
           return same_column_name(each.name, index.name) && each.is_unique == index.is_unique &&
                  std::ranges::equal(each.columns, index.columns, same_column_name);
         });
}

// Two source tables cannot share a target table: their DDL, truncates and keys would conflict.
[[noreturn]] void refuse_shared_target(const TableId& one, const TableId& other,
                                       const TableId& target) {
  throw DeliveryError(
      "the tables {} and {} would both go to {}. Give one of them another name with --rename-table",
      one.to_string(), other.to_string(), target.to_string());
}

}  // namespace

std::string SchemaFollower::Database::to_sql() const {
  return (charset.empty() ? "" : " CHARACTER SET " + quote_name(charset)) +
         (collation.empty() ? "" : " COLLATE " + quote_name(collation));
}

SchemaFollower::SchemaFollower(const Options& options, Session& control,
                               CheckpointTable& checkpoints, Log& log)
    : options_(options),
      control_(control),
      checkpoints_(checkpoints),
      log_(log),
      runner_(control, checkpoints, log),
      claims_(options, control, checkpoints),
      masks_(options, control, checkpoints, log) {}

void SchemaFollower::check_start(std::span<const TableId> ids,
                                 std::span<const TablePtr> definitions) {
  if (ids.empty() && !claims_.is_stored()) {
    claims_.check_empty_source();
  }
  claims_.check(ids);
  check_skipped_columns(options_, ids, definitions, log_);
  std::map<TableId, TableId> sources_by_target;
  for (const TablePtr& table : definitions) {
    const TableId target = options_.naming.table(table->id);
    if (const auto [other, is_new] = sources_by_target.try_emplace(target, table->id); !is_new) {
      refuse_shared_target(other->second, table->id, target);
    }
    check_masked_columns(options_, *table);
    if (control_.show_create(target)) {
      // The constructor throws if the table cannot hold the source's rows.
      [[maybe_unused]] const Binding binding(table, options_, control_, log_);
    }
  }
}

void SchemaFollower::start(std::span<const TableId> ids, std::span<const TablePtr> definitions) {
  check_start(ids, definitions);
  checkpoints_.create_tables(control_);
  masks_.start_anew();
  claims_.store(ids);
}

void SchemaFollower::resume() {
  // A position without claims has been writing to all tables of its history.
  if (!claims_.is_stored()) {
    std::vector<TableId> ids;
    ids.reserve(tables_.size());
    for (const auto& [id, table] : tables_) {
      ids.push_back(id);
    }
    claims_.store(ids);
  }
}

void SchemaFollower::claim_or_create(const TablePtr& table) {
  const TableId& id = table->id;
  masks_.protect(*table);
  if (!claims_.has(id)) {
    const auto creation = creations_.extract(id);
    SchemaStep step = creation ? creation.mapped() : SchemaStep{.database = id.database};
    step.table_change = TableChange{.id = id, .table = table};
    step.is_description = true;
    const ParsedDdl parsed = read(step);
    masks_.check(step, parsed);
    create(step, parsed);
  }
}

ddl::Dialect SchemaFollower::dialect() const {
  const mysql::Server& server = control_.server();
  return {.server_version = server.version_number, .is_mariadb = server.is_mariadb};
}

ParsedDdl SchemaFollower::read(const SchemaStep& step) const {
  return ParsedDdl::of(step, dialect());
}

void SchemaFollower::restore(const SchemaStep& step) {
  const ParsedDdl parsed = read(step);
  const bool is_description = parsed.only_describes;
  if (const auto* statement = parsed.as<ddl::DatabaseStatement>()) {
    const std::string& name = statement->name;
    const bool is_known = databases_.contains(name);
    if (statement->verb == Verb::kDrop && !is_description) {
      databases_.erase(name);
      std::erase_if(tables_, [&](const auto& each) { return each.first.database == name; });
    } else if (only_names_charset(step, *statement)) {
      if (databases_[name].charset != statement->charset) {
        databases_[name] = {*statement->charset};
      }
    } else if (statement->charset && statement->charset != ddl::kDefaultCharset &&
               !(statement->if_not_exists && is_known)) {
      databases_[name] = {*statement->charset, DdlText(step.ddl, parsed.dialect).option("COLLATE")};
    }
  } else if (step.table_change && !(is_description && step.is_drop())) {
    tables_.erase(*parsed.from);
    if (!step.is_drop() && options_.has_table(*parsed.to)) {
      tables_[*parsed.to] = step.table_change->table;
    }
  }
  if (parsed.from && parsed.to) {
    creations_.erase(*parsed.from);
    const auto* create = parsed.as<ddl::CreateTable>();
    if (create != nullptr && !create->like && step.session == nullptr &&
        tables_.contains(*parsed.to) && !claims_.has(*parsed.to)) {
      creations_[*parsed.to] = step;
    }
  }
}

void SchemaFollower::follow(const SchemaStep& step) {
  const ParsedDdl parsed = read(step);
  if (const auto* database = parsed.as<ddl::DatabaseStatement>()) {
    if (options_.has_database(database->name) && !step.is_description) {
      follow_database(step, *database);
      return;
    }
  } else if (parsed.to && (options_.has_table(*parsed.from) || options_.has_table(*parsed.to))) {
    SchemaStep judged = step;
    judged.is_description = parsed.only_describes;
    judged.shows_timestamp_mode = parsed.shows_timestamp_mode;
    const auto old = tables_.find(*parsed.from);
    masks_.follow(judged, parsed, old == tables_.end() ? nullptr : old->second.get());
    follow_table(judged, parsed);
  }
  restore(step);
}

void SchemaFollower::follow_database(const SchemaStep& step,
                                     const ddl::DatabaseStatement& statement) {
  const std::string& source = statement.name;
  const std::string name = options_.naming.database(source);
  if (statement.verb == Verb::kDrop) {
    drop_database(step, source);
  }
  restore(step);
  const std::optional<std::string> charset = control_.charset_of(name);
  if (statement.verb == Verb::kCreate && !charset && options_.selection.tables.include.empty() &&
      options_.only_tables.include.empty() && may_run(step)) {
    ensure_database(step, source, name);
  } else if (statement.verb == Verb::kAlter && charset && statement.charset &&
             databases_.contains(source)) {
    const bool is_in_force = only_names_charset(step, statement) &&
                             &Charset::named(*charset) == &Charset::named(*statement.charset);
    if (!is_in_force && may_run(step)) {
      runner_.run(step, "ALTER DATABASE " + quote_name(name) + databases_[source].to_sql());
    }
  }
}

// Keeps the tables that only the target has, and a database that holds any.
void SchemaFollower::drop_database(const SchemaStep& step, const std::string& name) {
  const std::vector<TableId> dropped = tables_changed_by(step, read(step), tables_);
  std::vector<std::string> tables;
  for (const TableId& id : dropped) {
    if (const TableId target = options_.naming.table(id); control_.show_create(target)) {
      tables.push_back(target.to_sql());
    }
  }
  const std::string target = options_.naming.database(name);
  if ((tables.empty() && !(options_.allows_drop && control_.charset_of(target))) ||
      !may_run(step)) {
    return;
  }
  if (!tables.empty()) {
    require_drop_allowed(step, "database " + name);
    claims_.check(dropped);
    runner_.run(step, "DROP TABLE IF EXISTS " + join(tables, ", "));
  }
  if (control_.charset_of(target) &&
      control_.query("SHOW TABLES FROM " + quote_name(target)).empty()) {
    runner_.run(step, "DROP DATABASE IF EXISTS " + quote_name(target));
  }
}

void SchemaFollower::ensure_database(const SchemaStep& step, const std::string& source,
                                     const std::string& name) {
  if (!control_.charset_of(name)) {
    const auto known = databases_.find(source);
    runner_.run(step, "CREATE DATABASE IF NOT EXISTS " + quote_name(name) +
                          (known == databases_.end() ? "" : known->second.to_sql()));
  }
}

void SchemaFollower::follow_table(const SchemaStep& step, const ParsedDdl& parsed) {
  const TableId target = options_.naming.table(*parsed.to);
  if (step.is_drop()) {
    if (!step.is_description && control_.show_create(target) && !runner_.has_run(step, {target}) &&
        may_run(step)) {
      require_drop_allowed(step, "table " + parsed.to->to_string());
      claims_.claim(*parsed.to);
      runner_.run_once(step, "DROP TABLE " + target.to_sql(), {target}, {});
    }
    return;
  }
  const bool is_create =
      step.is_description || DdlText(step.ddl, parsed.dialect).starts_with("CREATE");
  const auto* index = parsed.as<ddl::AlterTable>();
  if (is_create && (step.is_description || index == nullptr)) {
    create(step, parsed);
  } else {
    alter(step, parsed);
    if (options_.skipped_ddl.contains(step.place)) {
      // The operator has made this change by hand, so the table's rows are the source's.
      claims_.store({&*parsed.to, 1});
    } else if (options_.has_table(*parsed.to)) {
      // Claim it even if the statement was skipped, so that the table does not look new to the
      // filters.
      claims_.claim(*parsed.to);
    }
  }
}

void SchemaFollower::create(const SchemaStep& step, const ParsedDdl& parsed) {
  const TableId& id = *parsed.to;
  const TableId target = options_.naming.table(id);
  if (step.is_description && !(step.table_change && options_.has_table(id))) {
    return;
  }
  require_distinct_target(id);
  if (!step.is_description && runner_.has_run(step, {target})) {
    return;
  }
  if (!step.is_description && step.table_change && !tables_.contains(id)) {
    claims_.check_new(id);
  }
  const bool exists = control_.show_create(target).has_value();
  // Claim a described table only once it exists, so that it is still created after a crash.
  if (exists || !step.is_description) {
    claims_.claim(id);
  }
  const bool replaces =
      !step.is_description &&
      equal_ignoring_case(DdlText(step.ddl, parsed.dialect).option("CREATE"), "OR");
  if ((exists && !replaces) || (!step.is_description && !may_run(step))) {
    return;
  }
  if (exists) {
    require_drop_allowed(step, "and replaces table " + id.to_string());
    if (step.session == nullptr) {
      report_risk(
          options_, log_, Risk::kMissedChanges,
          fmt::format("if the CREATE OR REPLACE at {} had a SELECT, the target will lack its "
                      "rows. Have the connector take a snapshot of table {}",
                      step.place, id.to_string()));
    }
  }
  ensure_database(step, id.database, target.database);

  const auto* create = parsed.as<ddl::CreateTable>();
  const bool lacks_model = create != nullptr && create->like &&
                           !(tables_.contains(*create->like) &&
                             control_.show_create(options_.naming.table(*create->like)));
  SchemaStep described = step;
  if (step.table_change && (create == nullptr || lacks_model)) {
    described.ddl = create_table_sql(*step.table_change->table);
    described.session = nullptr;
    log_.warn("table {} is created from its columns and key alone, with no other index",
              target.to_string());
  }
  const ParsedDdl final_parsed = read(described);
  const std::string sql = rewritten(described, final_parsed);
  if (step.is_description) {
    runner_.run(described, sql, final_parsed.dialect);
    claims_.claim(id);
  } else {
    runner_.run_once(described, sql, {target}, final_parsed.dialect);
  }
}

void SchemaFollower::alter(const SchemaStep& step, const ParsedDdl& parsed) {
  const TableId from = options_.naming.table(*parsed.from);
  const TableId to = options_.naming.table(*parsed.to);
  if (runner_.has_run(step, {from, to})) {
    return;
  }
  const auto* alter = parsed.as<ddl::AlterTable>();
  const auto* rename = parsed.as<ddl::RenameTables>();
  if (!control_.show_create(from)) {
    const bool may_be_missing = !step.table_change && ((alter != nullptr && alter->if_exists) ||
                                                       (rename != nullptr && rename->if_exists));
    if (!may_be_missing && may_run(step)) {
      throw DeliveryError(
          "the DDL at {0} changes table {1}, which the target lacks: {2}. Give the target a table "
          "{3} with the source's columns and rows, then give --skip-ddl {0}. The helper tables of "
          "an online schema change have to be captured too",
          step.place, parsed.from->to_string(), shown_ddl(step.ddl), to.to_string());
    }
    return;
  }
  std::string sql;
  if (rename == nullptr) {
    sql = rewritten(step, parsed);
  } else if (from != to) {
    sql = fmt::format("RENAME TABLE {} TO {}", from.to_sql(), to.to_sql());
  }
  if (!sql.empty() && may_run(step)) {
    // EXCHANGE PARTITION changes no definition, and repeating it would undo it.
    if (alter != nullptr && alter->loses_rows.size() > 1 && runner_.was_begun(step)) {
      throw DeliveryError(
          "an earlier run ended during the DDL at {0}, and nothing shows whether it was done: {1}. "
          "See on the target, run it there if it was not, then give --skip-ddl {0}",
          step.place, shown_ddl(sql));
    }
    claims_.claim(*parsed.from);
    claims_.claim(*parsed.to);
    if (alter != nullptr) {
      claims_.check(alter->loses_rows);
    }
    check_added_values(step, parsed);
    ensure_database(step, parsed.to->database, to.database);
    runner_.run_once(step, sql, {from, to}, parsed.dialect);
  }
}

void SchemaFollower::check_added_values(const SchemaStep& step, const ParsedDdl& parsed) const {
  const auto old = tables_.find(*parsed.from);
  if (old == tables_.end() || !step.table_change) {
    return;
  }
  const Table& table = *step.table_change->table;
  for (const Column& column : table.columns) {
    if (old->second->find_column(column.name) || options_.column_of(table, column.name).empty() ||
        options_.mask_of(table, column.name) != nullptr) {
      continue;
    }
    const char* risk_text = backfill_risk(column, *old->second, step);
    if (risk_text != nullptr && control_.has_rows(options_.naming.table(*parsed.from))) {
      report_risk(options_, log_, Risk::kAddedColumns,
                  fmt::format("the new column {}.{} {}. Repair the table afterwards, with binwake "
                              "verify --repair-sql or a new snapshot of it",
                              parsed.to->to_string(), column.name, risk_text));
    }
  }
}

// Checks a new column that the target already had. The source logs no rows for the default that its
// ALTER fills in.
void SchemaFollower::check_existing_column(const Table& source, const std::string& name,
                                           const Table& target, size_t target_index) const {
  const std::optional<size_t> place = source.find_column(name);
  if (!place) {
    return;
  }
  const Column& added = source.columns[*place];
  const Column& early = target.columns[target_index];
  const bool differs = added.default_text != early.default_text ||
                       (!added.default_text && added.nullable != early.nullable);
  if (differs && control_.has_rows(target.id)) {
    report_risk(options_, log_, Risk::kAddedColumns,
                fmt::format("the target has had column {}.{} first, with another default, so its "
                            "old rows may differ there. Check them with binwake verify",
                            source.id.to_string(), name));
  }
}

std::string SchemaFollower::rewritten(const SchemaStep& step, const ParsedDdl& parsed) {
  const TableId& id = *parsed.from;
  const auto old = tables_.find(id);
  Table subject;
  if (step.table_change && step.table_change->table) {
    subject = *step.table_change->table;
  } else if (old != tables_.end()) {
    subject = *old->second;
  }
  subject.id = id;
  const auto is_added_already = [&](const std::string& column) {
    if (old == tables_.end() || old->second->find_column(column)) {
      return false;
    }
    const auto target = TargetTable::read(control_, options_.naming.table(id));
    const auto place =
        target ? target->table.find_column(options_.column_of(subject, column)) : std::nullopt;
    if (place && step.table_change) {
      check_existing_column(*step.table_change->table, column, target->table, *place);
    }
    return place.has_value();
  };
  // A table that joins later is created with today's indexes, which the log may add only
  // afterwards.
  const auto is_indexed_already = [&](const std::string& name) {
    const auto* alter = parsed.as<ddl::AlterTable>();
    std::optional<Index> added = alter != nullptr ? index_added_by(*alter, name) : std::nullopt;
    if (!added) {
      return false;
    }
    for (std::string& column : added->columns) {
      column = options_.column_of(subject, column);
    }
    const auto target = TargetTable::read(control_, options_.naming.table(id));
    return target && has_index(target->table, *added);
  };
  const bool has_database = step.session != nullptr && !step.session->database.empty();
  return DdlText(step.ddl, parsed.dialect)
      .rewritten({options_, subject,
                  has_database ? std::string(step.session->database) : parsed.to->database,
                  is_added_already, is_indexed_already});
}

void SchemaFollower::require_distinct_target(const TableId& id) const {
  const Naming& naming = options_.naming;
  if (naming.default_database.empty() && naming.databases.empty() && naming.tables.empty()) {
    return;
  }
  const TableId target = naming.table(id);
  for (const auto& [other, table] : tables_) {
    if (other != id && naming.table(other) == target) {
      refuse_shared_target(other, id, target);
    }
  }
}

bool SchemaFollower::may_run(const SchemaStep& step) const {
  if (options_.ddl == DdlPolicy::kSkip || options_.skipped_ddl.contains(step.place)) {
    log_.warn("skipping the DDL at {}: {}", step.place, shown_ddl(step.ddl));
    return false;
  }
  if (options_.ddl == DdlPolicy::kStop) {
    throw DeliveryError(
        "stopping before the DDL at {0}, with all earlier rows applied: {1}. Make the change on "
        "the target, then start again with --skip-ddl {0}",
        step.place, shown_ddl(step.ddl));
  }
  return true;
}

void SchemaFollower::require_drop_allowed(const SchemaStep& step, const std::string& what) const {
  if (!options_.allows_drop) {
    throw DeliveryError(
        "the DDL at {0} drops {1}. Give --allow-drop to do so on the target too, or --skip-ddl {0} "
        "to keep it there",
        step.place, what);
  }
}

}  // namespace binwake::replica
