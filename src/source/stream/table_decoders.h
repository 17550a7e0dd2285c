#pragma once

#include <functional>
#include <map>
#include <memory>

#include "source/binlog/row_decoder.h"
#include "source/stream/definition_finder.h"

namespace binwake::stream {

// No definition is known to fit a table's rows.
class UnknownDefinition : public Error {
 public:
  using Error::Error;
};

// The known definition does not fit a table's rows.
class OutdatedDefinition : public UnknownDefinition {
 public:
  using UnknownDefinition::UnknownDefinition;
};

// The table that a TABLE_MAP names, as the catalog spells it.
TableId mapped_table_id(const Context& context, std::string_view table_map);

// A cache of row decoders by TABLE_MAP. Checks the catalog against each new table map.
class TableDecoders {
 public:
  // Called when the catalog takes a definition from the server, the earlier log or a table map,
  // with the position at which it holds.
  using DefinitionCallback = std::function<void(const SchemaChange&, const Position&)>;

  TableDecoders(const Context& context, ddl::Catalog& catalog, DefinitionCallback on_definition)
      : context_(context),
        catalog_(catalog),
        on_definition_(std::move(on_definition)),
        finder_(context) {}

  // `before` is the position before the event's transaction.
  std::shared_ptr<binlog::RowDecoder> find(std::string_view table_map, const Position& before);
  // Resolves these rows' labels with find_labels. Returns whether the catalog has changed.
  bool learn_labels(binlog::RowDecoder& decoder, const binlog::RowsEvent& rows,
                    const Position& before, const Position& after);
  // Takes a table's definition from the server, if the log shows that it held at `at`.
  bool learn(const TableId& id, const Position& at);
  // Call before DDL, which may need a database's character set, or a table to copy.
  void prepare_for(const ddl::Statement& statement, const Position& before);
  // Call after DDL.
  void forget(const std::vector<SchemaChange>& changes);
  LookupConnection& connection() { return finder_.connection(); }

 private:
  struct Entry {
    std::string description;
    std::shared_ptr<binlog::RowDecoder> decoder;
    // The value of `changes_` when the catalog last had the decoder's table.
    mutable uint64_t checked_at;
  };

  bool is_current(const Entry& entry) const;
  void find_hidden_columns(binlog::TableMap& map, const Position& before);
  TablePtr resolve(const binlog::TableMap& map, const Position& before);
  TablePtr adopt(Table table, const Position& at);

  const Context& context_;
  ddl::Catalog& catalog_;
  DefinitionCallback on_definition_;
  DefinitionFinder finder_;
  // Keyed by the raw database and table name of the table map.
  std::map<std::string, Entry, std::less<>> entries_;
  uint64_t changes_ = 0;
  uint64_t changes_at_sweep_ = 0;
};

}  // namespace binwake::stream
