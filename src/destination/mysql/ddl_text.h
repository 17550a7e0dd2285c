#pragma once

#include <functional>
#include <string>
#include <vector>

#include "destination/mysql/options.h"
#include "source/ddl/lexer.h"

namespace binwake::replica {

// A tokenized DDL statement of the source, to be rewritten with the target's names. Comments are
// dropped.
class DdlText {
 public:
  // Throws Error for an unterminated quote.
  DdlText(std::string_view sql, const ddl::Dialect& dialect);

  struct Rewrite {
    const Options& options;
    // The statement's table, under its name before the statement. Its columns may be unknown.
    const Table& subject;
    // The database of any other unqualified table name.
    std::string database;
    // Whether the target already has this new column.
    std::function<bool(const std::string&)> is_added_already;
    // Whether the target already has the new index of this name.
    std::function<bool(const std::string&)> is_indexed_already;
  };

  // For CREATE TABLE, ALTER TABLE, CREATE INDEX and DROP INDEX. Empty if nothing is left to do.
  // Masked values need not be unique or pass a CHECK, so such constraints on them are relaxed.
  [[nodiscard]] std::string rewritten(const Rewrite& rewrite) const;

  struct ForeignKey {
    // Empty if the key is an attribute of its column.
    std::vector<std::string> columns;
    TableId parent;
    std::vector<std::string> parent_columns;
    // It changes its table's rows when the parent's change.
    bool cascades = false;
  };

  // Those that the statement makes. `database` is that of its table.
  [[nodiscard]] std::vector<ForeignKey> foreign_keys(const std::string& database) const;
  // The words and names in the expression of PARTITION BY. Some are columns.
  [[nodiscard]] std::vector<std::string> partitioning_names() const;

  // The word or name that follows `keyword` and perhaps a `=`. Empty if there is none.
  [[nodiscard]] std::string option(std::string_view keyword) const;
  [[nodiscard]] bool starts_with(std::string_view keyword) const;

  struct Piece {
    ddl::Token token;
    // The text to send, with its leading space.
    std::string text;
  };

 private:
  std::vector<Piece> pieces_;
};

// A statement for messages: shortened, and without the secrets that table options may hold.
std::string shown_ddl(std::string_view sql);

}  // namespace binwake::replica
