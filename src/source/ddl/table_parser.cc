#include "source/ddl/table_parser.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "source/ddl/column_parser.h"

namespace binwake::ddl {
namespace {

// MySQL 5.7 and MariaDB allow a table and a database before the column's name.
std::string read_column_name(TokenStream& in) {
  std::string name = in.name();
  while (in.accept(".")) {
    name = in.name();
  }
  return name;
}

bool at_vector_index(TokenStream& in) {
  constexpr uint32_t kReservedSince = 110700;
  const Dialect& dialect = in.context().dialect;
  return in.at_any({"VECTOR KEY", "VECTOR INDEX"}) ||
         (dialect.is_mariadb && dialect.server_version >= kReservedSince && in.at("VECTOR") &&
          (in.peek(1).value == "(" ||
           (in.peek(2).value == "(" && in.peek(3).kind != Token::Kind::kNumber &&
            in.peek(3).kind != Token::Kind::kString)));
}

bool at_constraint(TokenStream& in) {
  return at_vector_index(in) ||
         in.at_any({"CONSTRAINT", "PRIMARY", "UNIQUE", "FOREIGN", "CHECK", "KEY", "INDEX",
                    "FULLTEXT", "SPATIAL", "PERIOD FOR", "PERIOD IF"});
}

// Index options run to the end of the item, where ALTER TABLE may go on with its partitioning.
void skip_options(TokenStream& in) {
  while (!in.at_item_end() && !in.at("PARTITION BY")) {
    in.skip();
  }
}

void refuse_versioning(TokenStream& in) {
  if (in.at_any({"WITH SYSTEM VERSIONING", "SYSTEM VERSIONING", "PERIOD FOR SYSTEM_TIME"})) {
    throw Error("system-versioned tables are not supported");
  }
}

// From an index's first keyword to the end of its columns.
Index parse_index(TokenStream& in, std::string constraint_name) {
  Index index{.name = std::move(constraint_name), .is_unique = in.at("UNIQUE")};
  while (!in.at("(")) {
    if (in.accept_any({"USING", "TYPE BTREE", "TYPE HASH"})) {
      in.accept_any({"BTREE", "HASH", "RTREE"});
    } else if (!in.accept_any({"PRIMARY", "UNIQUE", "FOREIGN", "FULLTEXT", "SPATIAL", "VECTOR",
                               "KEY", "INDEX", "IF NOT EXISTS"})) {
      index.name = in.take().value;
    }
  }
  index.columns = parse_key_parts(in);
  return index;
}

void parse_constraint(TokenStream& in, TableElements& elements) {
  refuse_versioning(in);
  std::string name;
  if (in.accept_any({"CONSTRAINT IF NOT EXISTS", "CONSTRAINT"}) &&
      !in.at_any({"PRIMARY", "UNIQUE", "FOREIGN", "CHECK"})) {
    name = in.name();
  }
  const bool primary = in.at("PRIMARY");
  if (in.at_any({"PRIMARY", "UNIQUE", "KEY", "INDEX", "FULLTEXT", "SPATIAL", "VECTOR"})) {
    Index index = parse_index(in, std::move(name));
    if ((primary || index.is_unique) && !index.columns.empty()) {
      elements.keys.push_back({.primary = primary, .columns = index.columns});
    }
    if (!primary) {
      elements.indexes.push_back(std::move(index));
    }
  } else if (in.accept_any({"PERIOD FOR", "PERIOD IF NOT EXISTS FOR"})) {
    std::vector<std::string>& columns = elements.periods[fold_name(in.name())];
    columns = parse_key_parts(in);
    std::ranges::reverse(columns);
  } else if (in.at("FOREIGN")) {
    Index& index = elements.foreign_key_indexes.emplace_back(parse_index(in, name));
    index.name = name.empty() ? index.name : name;
    while (!in.accept("REFERENCES")) {
      in.skip();
    }
    parse_reference(in, index.columns, elements);
  }
  skip_options(in);
}

// Columns and constraints in parentheses.
std::vector<ColumnDefinition> parse_element_list(TokenStream& in, TableElements& elements) {
  std::vector<ColumnDefinition> columns;
  in.expect("(");
  do {
    if (at_constraint(in)) {
      parse_constraint(in, elements);
    } else {
      std::string name = read_column_name(in);
      columns.push_back(parse_column(in, std::move(name), elements));
    }
  } while (in.accept(","));
  in.expect(")");
  return columns;
}

bool accept_table_option(TokenStream& in, TableElements& elements) {
  if (accept_charset_option(in, elements.charset)) {
    return true;
  }
  if (in.accept("COMMENT")) {
    in.accept("=");
    elements.comment = in.string();
    return true;
  }
  // These three say how an ALTER runs.
  if (in.accept_any({"ALGORITHM", "LOCK", "WAIT"})) {
    in.accept("=");
    in.skip();
    return true;
  }
  const std::string name = to_upper(in.peek().value);
  const bool is_option = in.accept_any({
      "AUTOEXTEND_SIZE",
      "AUTO_INCREMENT",
      "AVG_ROW_LENGTH",
      "CHECKSUM",
      "COMPRESSION",
      "CONNECTION",
      "DATA DIRECTORY",
      "DELAY_KEY_WRITE",
      "ENCRYPTION",
      "ENGINE",
      "ENGINE_ATTRIBUTE",
      "INDEX DIRECTORY",
      "INSERT_METHOD",
      "KEY_BLOCK_SIZE",
      "PAGE_CHECKSUM",
      "TRANSACTIONAL",
      "MAX_ROWS",
      "MIN_ROWS",
      "PACK_KEYS",
      "PASSWORD",
      "ROW_FORMAT",
      "SECONDARY_ENGINE",
      "SECONDARY_ENGINE_ATTRIBUTE",
      "START",
      "STATS_AUTO_RECALC",
      "STATS_PERSISTENT",
      "STATS_SAMPLE_PAGES",
      "STORAGE",
      "TABLESPACE",
      "TABLE_CHECKSUM",
      "UNION",
  });
  // Engines add options of their own, always with an equals sign.
  const bool is_engines =
      !is_option && in.peek(1).kind == Token::Kind::kSymbol && in.peek(1).value == "=";
  if (is_engines) {
    in.take();
  }
  if (is_option || is_engines) {
    in.accept("=");
    elements.options[name] = to_upper(in.peek().value);
    in.skip();
  }
  return is_option || is_engines;
}

class AlterParser {
 public:
  AlterParser(TokenStream& in, AlterTable& alter) : in_(in), alter_(alter) {}

  void parse() {
    while (!in_.at_end()) {
      if (!in_.accept(",") && !read_partitioning() && !read_column_clause() &&
          !read_table_clause() && !accept_table_option(in_, alter_.elements)) {
        in_.fail("a clause of ALTER TABLE");
      }
    }
  }

 private:
  std::optional<AlterTable::RowMove> find_row_move() {
    using enum AlterTable::RowMove;
    // A table without its tablespace cannot be read, so only the import counts.
    for (const auto& [words, move] : {std::pair{"DROP PARTITION", kDropPartition},
                                      {"TRUNCATE PARTITION", kTruncatePartition},
                                      {"CONVERT TABLE", kTableToPartition},
                                      {"IMPORT", kImportTablespace},
                                      {"DISCARD", kNone}}) {
      if (in_.at(words)) {
        return move;
      }
    }
    return std::nullopt;
  }

  // Partition clauses come last, and change no column.
  bool read_partitioning() {
    using enum AlterTable::RowMove;
    if (in_.accept("EXCHANGE PARTITION")) {
      in_.name();
      in_.expect("WITH TABLE");
      alter_.exchanges_with = in_.table_name();
      alter_.loses_rows = {alter_.id, *alter_.exchanges_with};
      alter_.row_move = kExchangePartition;
    } else if (in_.accept("CONVERT PARTITION")) {
      in_.name();
      in_.expect("TO TABLE");
      alter_.exchanges_with = in_.table_name();
      alter_.loses_rows = {alter_.id};
      alter_.row_move = kPartitionToTable;
    } else if (const auto move = find_row_move()) {
      alter_.loses_rows = {alter_.id};
      alter_.row_move = *move;
    } else if (!in_.at_any({"PARTITION BY", "REMOVE PARTITIONING", "ADD PARTITION",
                            "COALESCE PARTITION", "REORGANIZE PARTITION", "ANALYZE PARTITION",
                            "CHECK PARTITION", "OPTIMIZE PARTITION", "REBUILD PARTITION",
                            "REPAIR PARTITION", "UPGRADE PARTITIONING", "ORDER BY",
                            "SECONDARY_LOAD", "SECONDARY_UNLOAD"})) {
      return false;
    }
    // ORDER BY takes a list too, and only partitioning can follow it.
    in_.skip_to_end();
    return true;
  }

  bool read_column_clause() {
    if (in_.accept("ADD")) {
      read_add();
    } else if (in_.accept("DROP")) {
      read_drop();
    } else if (in_.at_any({"CHANGE", "MODIFY"})) {
      read_change();
    } else if (in_.accept_any({"ALTER INDEX", "ALTER CHECK", "ALTER CONSTRAINT"})) {
      skip_options(in_);
    } else if (in_.accept_any({"RENAME INDEX", "RENAME KEY"})) {
      in_.accept("IF EXISTS");
      std::string old_name = in_.name();
      in_.expect("TO");
      alter_.index_renames.emplace_back(std::move(old_name), in_.name());
    } else if (in_.accept_any({"ALTER COLUMN", "ALTER"})) {
      read_column_setting();
    } else if (in_.accept("RENAME COLUMN")) {
      ColumnEdit edit{.name_only = true, .conditional = in_.accept("IF EXISTS")};
      edit.old_name = in_.name();
      in_.expect("TO");
      edit.definition.column.name = in_.name();
      alter_.edits.push_back(std::move(edit));
    } else {
      return false;
    }
    return true;
  }

  bool read_table_clause() {
    if (in_.accept("RENAME")) {
      in_.accept_any({"TO", "AS", "="});
      alter_.new_id = in_.table_name();
    } else if (in_.accept("CONVERT TO")) {
      alter_.convert_to = accept_charset(in_);
      if (!alter_.convert_to) {
        in_.fail("a character set");
      }
      accept_collation(in_);
    } else {
      return in_.accept_any({"FORCE", "NOWAIT", "ENABLE KEYS", "DISABLE KEYS", "WITH VALIDATION",
                             "WITHOUT VALIDATION"});
    }
    return true;
  }

  void read_add() {
    refuse_versioning(in_);
    if (at_constraint(in_)) {
      parse_constraint(in_, alter_.elements);
      return;
    }
    in_.accept("COLUMN");
    const bool conditional = in_.accept("IF NOT EXISTS");
    if (!in_.at("(")) {
      alter_.edits.push_back({.definition = read_definition(), .conditional = conditional});
      return;
    }
    for (ColumnDefinition& definition : parse_element_list(in_, alter_.elements)) {
      alter_.edits.push_back({.definition = std::move(definition), .conditional = conditional});
    }
  }

  void read_change() {
    const bool renames = in_.at("CHANGE");
    in_.take();
    in_.accept("COLUMN");
    ColumnEdit edit{.conditional = in_.accept("IF EXISTS")};
    edit.old_name = renames ? in_.name() : in_.peek().value;
    edit.definition = read_definition();
    alter_.edits.push_back(std::move(edit));
  }

  ColumnDefinition read_definition() {
    std::string name = read_column_name(in_);
    ColumnDefinition definition = parse_column(in_, std::move(name), alter_.elements);
    definition.first = in_.accept("FIRST");
    if (in_.accept("AFTER")) {
      definition.after = in_.name();
    }
    return definition;
  }

  void read_drop() {
    alter_.drops_foreign_key |= in_.at_any({"FOREIGN KEY", "CONSTRAINT"});
    if (in_.accept("PRIMARY KEY")) {
      alter_.drops_primary_key = true;
    } else if (in_.accept_any({"FOREIGN KEY", "CHECK", "PERIOD FOR"})) {
      in_.accept("IF EXISTS");
      in_.name();
    } else if (const bool is_constraint = in_.at("CONSTRAINT");
               in_.accept_any({"INDEX", "KEY", "CONSTRAINT"})) {
      const bool if_exists = in_.accept("IF EXISTS");
      add_index_drop(alter_, {in_.name(), is_constraint || if_exists});
    } else {
      in_.accept("COLUMN");
      const bool if_exists = in_.accept("IF EXISTS");
      alter_.drops.push_back({in_.name(), if_exists});
      in_.accept_any({"RESTRICT", "CASCADE"});
    }
  }

  void read_column_setting() {
    const bool if_exists = in_.accept("IF EXISTS");
    std::string name = in_.name();
    if (in_.accept("SET DEFAULT")) {
      alter_.defaults.push_back({std::move(name), true, parse_default(in_), if_exists});
    } else if (in_.accept("DROP DEFAULT")) {
      alter_.defaults.push_back({std::move(name), false, std::nullopt, if_exists});
    } else if (const bool hides = in_.accept("SET INVISIBLE"); hides || in_.accept("SET VISIBLE")) {
      alter_.visibilities.emplace_back(std::move(name), hides);
    } else {
      in_.fail("SET or DROP");
    }
  }

  TokenStream& in_;
  AlterTable& alter_;
};

}  // namespace

std::vector<std::string> parse_key_parts(TokenStream& in) {
  std::vector<std::string> columns;
  bool has_expression = false;
  in.expect("(");
  do {
    if (in.at("(")) {
      has_expression = true;
    } else {
      columns.push_back(in.name());
    }
    in.skip_item();
  } while (in.accept(","));
  in.expect(")");
  return has_expression ? std::vector<std::string>() : columns;
}

void add_index_drop(AlterTable& alter, DropIndex drop) {
  if (equal_ignoring_case(drop.name, "PRIMARY")) {
    alter.drops_primary_key = true;
  } else {
    alter.index_drops.push_back(std::move(drop));
  }
}

bool accept_charset_option(TokenStream& in, std::optional<std::string>& charset) {
  if (in.at_any({"DEFAULT CHARACTER", "DEFAULT CHAR", "DEFAULT CHARSET", "DEFAULT COLLATE"})) {
    in.take();
  }
  if (const auto named = accept_charset(in)) {
    charset = named;
    return true;
  }
  const auto collated = accept_collation(in);
  if (collated && collated != kDefaultCharset) {
    charset = collated;
  }
  return collated.has_value();
}

void parse_create_table(TokenStream& in, CreateTable& create) {
  if (in.accept_any({"LIKE", "( LIKE"})) {
    create.like = in.table_name();
    in.accept(")");
    return;
  }
  // With row logging, the server writes CREATE TABLE ... SELECT as a plain CREATE and its rows.
  const auto at_select = [&] {
    size_t brackets = 0;
    while (in.peek(brackets).kind == Token::Kind::kSymbol && in.peek(brackets).value == "(") {
      ++brackets;
    }
    const Token& first = in.peek(brackets);
    const std::string word = first.kind == Token::Kind::kWord ? to_upper(first.value) : "";
    // The columns of a list, or of a partitioning function, may have no reserved name.
    create.has_select = word == "SELECT" || word == "WITH" || word == "TABLE" || word == "VALUES" ||
                        in.at_any({"AS", "IGNORE", "REPLACE"});
    return create.has_select;
  };
  if (in.at("(") && !at_select()) {
    create.columns = parse_element_list(in, create.elements);
  }
  create.brings_rows = in.context().is_in_transaction;
  bool in_partitioning = false;
  while (!in.at_end()) {
    create.brings_rows = create.brings_rows || in.at("START TRANSACTION");
    refuse_versioning(in);
    if (at_select()) {
      return;
    }
    in_partitioning = in_partitioning || in.at("PARTITION BY");
    if (in_partitioning) {
      in.skip();
    } else if (!in.accept(",") && !accept_table_option(in, create.elements)) {
      in.fail("a table option");
    }
  }
}

void parse_alter_table(TokenStream& in, AlterTable& alter) {
  AlterParser(in, alter).parse();
}

}  // namespace binwake::ddl
