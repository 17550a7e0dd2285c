#pragma once

#include <functional>
#include <map>
#include <memory>

#include "source/ddl/catalog.h"
#include "source/ddl/temporary_tables.h"
#include "source/stream/context.h"
#include "source/stream/transaction.h"

namespace binwake::stream {

// Finds schema drift: DDL that is not in the log, and that leaves a table's map as it was.
//
// A table has a new number in its map after any DDL, and that triggers a comparison of the catalog
// with the server. The server shows only the current definition, so the DDL up to the end of the
// log is first applied to a copy of the catalog's. One lookup covers all rows logged before it.
class DriftDetector {
 public:
  // `before_wait` is called before a step that may take long.
  DriftDetector(const Context& context, const ddl::Catalog& catalog, LookupConnection& connection,
                std::function<void()> before_wait)
      : context_(context),
        catalog_(catalog),
        connection_(connection),
        before_wait_(std::move(before_wait)) {}

  // Collects the tables with new numbers. Call for every transaction, published or not.
  void collect_new_tables(Transaction& transaction);
  // Call before publishing the transaction between these positions.
  void check(const FilePosition& start, const FilePosition& end);
  // How the table differs on the server. Null if it does not.
  [[nodiscard]] const std::string* find(const TableId& id) const;
  void forget(const TableId& id) { drifts_.erase(id); }

 private:
  struct Lookup {
    // Null if the server has no such table.
    TablePtr table;
    // `table` reflects at least the DDL up to this position.
    FilePosition log_end;
    Instant next_allowed;
  };
  struct LoggedDdl {
    FilePosition end;
    ddl::Statement statement;
    ddl::StatementContext session;
  };
  using DdlPtr = std::shared_ptr<const LoggedDdl>;

  std::optional<std::string> drift_of(TablePtr table, const FilePosition& start,
                                      const FilePosition& end);
  const Lookup& look_up(const TablePtr& known, const FilePosition& at_least);
  void scan_to_end();
  // Visits the table's DDL after a position, in order, until `visit` returns false.
  void visit_ddl(const TableId& id, FilePosition after,
                 const std::function<bool(const LoggedDdl&)>& visit);
  [[nodiscard]] DdlPtr next_ddl(const TableId& id, const FilePosition& after) const;
  [[nodiscard]] std::optional<std::string> compare(const Table& known, const Lookup& lookup) const;

  const Context& context_;
  const ddl::Catalog& catalog_;
  LookupConnection& connection_;
  std::function<void()> before_wait_;
  std::set<TableId> suspects_;
  std::map<TableId, std::string> drifts_;

  // The server that the members below describe.
  std::string server_uuid_;
  std::map<TableId, Lookup> lookups_;
  // For each table, the position up to which logged DDL explains its definition.
  std::map<TableId, FilePosition> cleared_until_;
  // The DDL ahead of the stream, in order, by table and by database. It covers the log up to
  // `scanned_until_`, which stays behind `log_end_` once the memory for it is used up.
  std::map<TableId, std::vector<DdlPtr>> ddl_;
  size_t ddl_bytes_ = 0;
  FilePosition scanned_until_;
  FilePosition log_end_;
  // No lookup has been made since the last scan.
  bool is_scan_current_ = false;
  ddl::TemporaryTables temporaries_;
};

}  // namespace binwake::stream
