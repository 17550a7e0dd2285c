#pragma once

#include <map>
#include <optional>

#include "capture/context.h"
#include "schema/catalog.h"

namespace binwake::capture {

// Finds the definition that a table had at a position, where no history tells. It gives only
// what the log proves. The positions that it is asked about must not go back.
class DefinitionFinder {
 public:
  explicit DefinitionFinder(const Context& context) : context_(context) {}

  std::optional<Table> find(const TableId& id, const Position& at);

  // Fills `catalog` with what can be proved to hold at the end of the log, and returns that end.
  Position load_current(mysql::Connection& connection, schema::Catalog& catalog);

 private:
  std::optional<Table> from_server(const TableId& id, const Position& at);
  std::optional<Table> from_earlier_log(const TableId& id, const Position& at);
  void note_changes(const Position& from, const Position& until);

  const Context& context_;
  // Just after the latest DDL on each table, as far as the log has been searched ahead.
  std::map<TableId, FilePosition> last_changes_;
  std::optional<Position> searched_until_;
  // What the log's DDL gives, from its start up to `replayed_until_`.
  schema::Catalog replayed_;
  std::optional<Position> replayed_until_;
};

// Puts the server's databases, with their character sets, into `catalog`.
void load_databases(const Context& context, mysql::Connection& connection,
                    schema::Catalog& catalog);

}  // namespace binwake::capture
