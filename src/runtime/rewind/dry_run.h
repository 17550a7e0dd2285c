#pragma once

#include <map>
#include <set>

#include "source/ddl/temporary_tables.h"
#include "source/stream/context.h"
#include "source/stream/table_decoders.h"
#include "source/stream/transaction.h"

namespace binwake::rewind {

// Follows the log from a given catalog as a connector would, but decodes no rows. Finds the tables
// whose rows the connector could not decode.
class DryRun {
 public:
  // Adds to `start` each definition that the log shows to have been valid from the start.
  DryRun(const stream::Context& context, ddl::Catalog& start)
      : context_(context),
        start_(start),
        catalog_(start),
        decoders_(context, catalog_,
                  [this](const auto& change, const auto&) { on_definition(change); }) {}

  void replay_transaction(stream::Transaction& transaction);
  // Call at the end of the log, for a connector that cannot query the server later.
  void find_undefined_tables();

  [[nodiscard]] const std::set<TableId>& unreadable() const { return unreadable_; }
  // Tables whose definition appears only later, in row metadata or on the server. Debezium uses
  // neither.
  [[nodiscard]] const std::set<TableId>& defined_late() const { return defined_late_; }

 private:
  void on_statement(const stream::Transaction& transaction, const binlog::Event& event,
                    const Position& before);
  void on_table_map(const binlog::Event& event, const Position& before);
  void on_definition(const SchemaChange& change);

  const stream::Context& context_;
  ddl::Catalog& start_;
  ddl::Catalog catalog_;
  ddl::TemporaryTables temporaries_;
  stream::TableDecoders decoders_;
  // The tables and databases that DDL has changed since the start, and the tables that have had
  // rows.
  std::set<TableId> changed_;
  std::set<TableId> used_;
  std::set<TableId> unreadable_;
  std::set<TableId> defined_late_;
};

}  // namespace binwake::rewind
