#include "source/ddl/parser.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "source/ddl/passwords.h"
#include "source/ddl/table_parser.h"

namespace binwake::ddl {
namespace {

struct TableReference {
  TableId id;
  // The table's name, and the next word, which may be its alias.
  std::vector<std::string> names;
  // The table's name ends the statement.
  bool is_last = false;
};

using TableReferences = std::vector<TableReference>;

// Reads up to the next clause. Also reads a DELETE's list of targets.
TableReferences read_table_references(TokenStream& in) {
  TableReferences tables;
  bool is_table_next = true;
  while (!in.at_end() && !in.at_any({"SET", "WHERE", "ORDER", "LIMIT", "FROM"}) &&
         (!in.at("USING") || in.at("USING ("))) {
    if (in.at_any({"( SELECT", "( WITH", "( VALUES", "( TABLE"})) {
      in.skip();
      is_table_next = false;
    } else if (in.accept_any({"FOR JOIN", "FOR ORDER BY", "FOR GROUP BY"})) {
      continue;  // of an index hint
    } else if (in.accept_any({",", "JOIN", "STRAIGHT_JOIN"})) {
      is_table_next = true;
    } else if (!is_table_next) {
      in.skip();
    } else if (!in.accept_any({"(", "LATERAL"})) {
      const TableId id = in.table_name();
      const bool is_last = in.at_end();
      if (in.at("PARTITION (")) {
        in.skip();
        in.skip();
      }
      in.accept("AS");
      tables.push_back({id, {id.name, in.peek().value}, is_last});
      is_table_next = false;
    }
  }
  return tables;
}

// The table qualifier of each column that SET assigns. Empty if any column is unqualified.
std::vector<std::string> read_assigned_tables(TokenStream& in) {
  std::vector<std::string> names;
  do {
    std::vector<std::string> parts = {in.name()};
    while (in.accept(".")) {
      parts.push_back(in.name());
    }
    if (parts.size() < 2) {
      return {};
    }
    names.push_back(parts[parts.size() - 2]);
    while (!in.at_item_end() && !in.at_any({"WHERE", "ORDER", "LIMIT"})) {
      in.skip();
    }
  } while (in.accept(","));
  return names;
}

// The tables that `targets` name, or all tables if any target cannot be resolved.
std::vector<TableId> tables_named(const TableReferences& tables,
                                  const std::vector<std::string>& targets) {
  const auto has_name = [](const TableReference& table, const std::string& target) {
    return std::ranges::any_of(
        table.names, [&](const std::string& name) { return equal_ignoring_case(name, target); });
  };
  const bool are_all_found =
      !targets.empty() && std::ranges::all_of(targets, [&](const std::string& target) {
        return std::ranges::any_of(tables,
                                   [&](const auto& each) { return has_name(each, target); });
      });
  std::vector<TableId> ids;
  for (const TableReference& table : tables) {
    if (!are_all_found ||
        std::ranges::any_of(targets, [&](const auto& each) { return has_name(table, each); })) {
      ids.push_back(table.id);
    }
  }
  return ids;
}

// Returns the tables that the statement may change, without those that it provably only reads.
RowStatement parse_update_or_delete(TokenStream& in) {
  const bool deletes = in.accept("DELETE");
  while (in.accept_any({"UPDATE", "LOW_PRIORITY", "QUICK", "IGNORE", "HISTORY", "FROM"})) {
  }
  const TableReferences first = read_table_references(in);
  if (!deletes) {
    const bool has_choice = first.size() > 1 && in.accept("SET");
    return {
        tables_named(first, has_choice ? read_assigned_tables(in) : std::vector<std::string>())};
  }
  if (!in.accept_any({"FROM", "USING"})) {
    return {tables_named(first, {}), first.size() == 1 && first[0].is_last};
  }
  std::vector<std::string> targets(first.size());
  std::ranges::transform(first, targets.begin(), [](const auto& each) { return each.id.name; });
  return {tables_named(read_table_references(in), targets)};
}

using Body = decltype(Statement::body);
using Verb = DatabaseStatement::Verb;

constexpr OtherStatement kUnpublished{.published = false};

class StatementParser {
 public:
  StatementParser(std::string_view sql, const StatementContext& context)
      : sql_(sql), in_(sql, context) {}

  Statement parse() {
    Statement statement{.text = std::string(trim(sql_))};
    try {
      begin_ = in_.peek().begin;
      statement.body = read_body();
      statement.temporary_tables_made = std::move(temporaries_made_);
      statement.temporary_tables_dropped = std::move(temporaries_dropped_);
      // Cutting at a token could leave half of a versioned comment.
      if (!statement.defined_tables().empty() ||
          std::holds_alternative<AlterTable>(statement.body) ||
          std::holds_alternative<DatabaseStatement>(statement.body)) {
        if (in_.at_end() && !in_.saw_versioned_comment()) {
          statement.text = in_.text_since(begin_);
        }
      }
    } catch (const Error& error) {
      statement.body = UnparsedStatement{tables_, error.what()};
    }
    return statement;
  }

 private:
  Body read_body() {
    if (in_.accept("SET STATEMENT")) {
      while (!in_.accept("FOR")) {
        in_.skip();
      }
    }
    if (in_.accept("CREATE")) {
      return read_create();
    }
    if (in_.accept("ALTER")) {
      return read_alter();
    }
    if (in_.accept("DROP")) {
      return read_drop();
    }
    if (in_.accept_any({"RENAME TABLE", "RENAME TABLES"})) {
      return read_rename();
    }
    if (in_.accept_any({"TRUNCATE TABLE", "TRUNCATE"})) {
      return TruncateTable{table_name()};
    }
    if (in_.accept("USE")) {
      return DatabaseStatement{.name = in_.database_name()};
    }
    if (in_.at_any({"INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "WITH", "SELECT", "DO"})) {
      try {
        return read_row_statement();
      } catch (const Error&) {
        return RowStatement();
      }
    }
    if (in_.at_any({"GRANT", "REVOKE", "RENAME USER", "SET PASSWORD", "SET DEFAULT ROLE", "ANALYZE",
                    "OPTIMIZE", "REPAIR", "FLUSH RELAY"}) ||
        in_.at_end()) {
      return kUnpublished;
    }
    return OtherStatement{};
  }

  Body read_create() {
    in_.accept("OR REPLACE");
    if (in_.accept_any({"TEMPORARY TABLE", "TEMPORARY SEQUENCE"})) {
      in_.accept("IF NOT EXISTS");
      temporaries_made_.push_back(in_.table_name());
      return kUnpublished;
    }
    if (in_.accept("TABLE")) {
      CreateTable create{.if_not_exists = in_.accept("IF NOT EXISTS")};
      create.id = table_name();
      parse_create_table(in_, create);
      if (create.has_select) {
        return UnparsedStatement{{create.id}, "its columns come from a SELECT", true};
      }
      return create;
    }
    if (in_.accept("SEQUENCE")) {
      return read_sequence();
    }
    const bool unique = in_.accept("UNIQUE");
    if (in_.accept_any({"INDEX", "FULLTEXT INDEX", "SPATIAL INDEX", "VECTOR INDEX"})) {
      return read_create_index(unique);
    }
    return at_database() ? read_database(Verb::kCreate) : read_other_object();
  }

  // MariaDB logs a sequence's state as the one row of a table.
  CreateTable read_sequence() {
    CreateTable create{.if_not_exists = in_.accept("IF NOT EXISTS")};
    create.id = table_name();
    TokenStream columns(
        "(next_not_cached_value BIGINT NOT NULL, minimum_value BIGINT NOT NULL,"
        " maximum_value BIGINT NOT NULL, start_value BIGINT NOT NULL, increment BIGINT NOT NULL,"
        " cache_size BIGINT UNSIGNED NOT NULL, cycle_option TINYINT UNSIGNED NOT NULL,"
        " cycle_count BIGINT NOT NULL) CHARSET ascii",
        in_.context());
    parse_create_table(columns, create);
    return create;
  }

  Body read_alter() {
    while (in_.accept_any({"ONLINE", "IGNORE"})) {
    }
    if (in_.accept("TABLE")) {
      AlterTable alter{.if_exists = in_.accept("IF EXISTS")};
      alter.id = table_name();
      try {
        parse_alter_table(in_, alter);
      } catch (const Error&) {
        // A statement that cannot be read may still have moved the table to another name.
        if (alter.new_id) {
          tables_.push_back(*alter.new_id);
        }
        throw;
      }
      return alter;
    }
    return at_database() ? read_database(Verb::kAlter) : read_other_object();
  }

  Body read_drop() {
    if (in_.accept_any({"TEMPORARY TABLE", "TEMPORARY TABLES", "TEMPORARY SEQUENCE"})) {
      in_.accept("IF EXISTS");
      do {
        temporaries_dropped_.push_back(in_.table_name());
      } while (in_.accept(","));
      return kUnpublished;
    }
    if (in_.accept_any({"TABLE", "TABLES", "SEQUENCE"})) {
      DropTables drop{.if_exists = in_.accept("IF EXISTS")};
      do {
        drop.ids.push_back(table_name());
      } while (in_.accept(","));
      return drop;
    }
    if (in_.accept("INDEX")) {
      const bool if_exists = in_.accept("IF EXISTS");
      DropIndex drop{in_.name(), if_exists};
      AlterTable alter = read_indexed_table();
      add_index_drop(alter, std::move(drop));
      in_.skip_to_end();
      return alter;
    }
    return at_database() ? read_database(Verb::kDrop) : read_other_object();
  }

  AlterTable read_create_index(bool unique) {
    in_.accept("IF NOT EXISTS");
    std::string name = in_.name();
    AlterTable alter = read_indexed_table();
    const Index& index =
        alter.elements.indexes.emplace_back(Index{std::move(name), parse_key_parts(in_), unique});
    if (unique && !index.columns.empty()) {
      alter.elements.keys.push_back({.columns = index.columns});
    }
    in_.skip_to_end();
    return alter;
  }

  AlterTable read_indexed_table() {
    while (!in_.accept("ON")) {
      in_.take();
    }
    return {.id = table_name(), .is_index_statement = true};
  }

  RenameTables read_rename() {
    RenameTables rename{.if_exists = in_.accept("IF EXISTS")};
    const std::string prefix(sql_.substr(begin_, in_.peek().begin - begin_));
    do {
      const size_t begin = in_.peek().begin;
      RenameTables::Pair pair{.from = table_name()};
      if (in_.accept("WAIT") || in_.at("NOWAIT")) {
        in_.skip();
      }
      in_.expect("TO");
      pair.to = table_name();
      pair.text = prefix + std::string(in_.text_since(begin));
      rename.pairs.push_back(std::move(pair));
    } while (in_.accept(","));
    return rename;
  }

  bool at_database() { return in_.at_any({"DATABASE", "SCHEMA"}); }

  DatabaseStatement read_database(Verb verb) {
    in_.take();
    DatabaseStatement statement{.verb = verb, .if_not_exists = in_.accept("IF NOT EXISTS")};
    in_.accept("IF EXISTS");
    const bool names_none = verb == Verb::kAlter && in_.peek(1).kind != Token::Kind::kEnd &&
                            in_.at_any({"DEFAULT", "CHARACTER", "CHAR", "CHARSET", "COLLATE",
                                        "ENCRYPTION", "READ ONLY"});
    statement.name = names_none ? in_.context().database : in_.database_name();
    while (!in_.at_end()) {
      if (!accept_charset_option(in_, statement.charset)) {
        in_.skip();
      }
    }
    return statement;
  }

  // Accounts and servers are unpublished, as are views, routines and triggers,
  // whose kind follows their ALGORITHM, DEFINER and SQL SECURITY.
  Body read_other_object() {
    if (in_.at_any({"USER", "ROLE", "SERVER"})) {
      return kUnpublished;
    }
    constexpr int kPreambleTokensMax = 16;
    for (int i = 0; i < kPreambleTokensMax && !in_.at_end() && !in_.at("EVENT"); ++i) {
      if (in_.at_any({"VIEW", "FUNCTION", "PROCEDURE", "TRIGGER"})) {
        return kUnpublished;
      }
      in_.take();
    }
    return OtherStatement{};
  }

  RowStatement read_row_statement() {
    RowStatement statement;
    if (in_.accept_any({"INSERT", "REPLACE"})) {
      while (in_.accept_any({"LOW_PRIORITY", "DELAYED", "HIGH_PRIORITY", "IGNORE", "INTO"})) {
      }
      statement.tables = {table_name()};
    } else if (in_.accept("LOAD")) {
      while (!in_.accept("INTO TABLE")) {
        in_.take();
      }
      statement.tables = {table_name()};
    } else if (in_.at_any({"UPDATE", "DELETE"})) {
      statement = parse_update_or_delete(in_);
    }
    return statement;
  }

  TableId table_name() { return tables_.emplace_back(in_.table_name()); }

  std::string_view sql_;
  TokenStream in_;
  size_t begin_ = 0;
  std::vector<TableId> tables_;
  std::vector<TableId> temporaries_made_;
  std::vector<TableId> temporaries_dropped_;
};

}  // namespace

Statement parse_statement(std::string_view sql, const StatementContext& context) {
  return StatementParser(without_passwords(sql, context.dialect), context).parse();
}

}  // namespace binwake::ddl
