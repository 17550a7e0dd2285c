#pragma once

#include <map>

#include "capture/definitions.h"
#include "capture/progress.h"
#include "model/change.h"
#include "mysql/failure.h"
#include "schema/catalog.h"

namespace binwake::capture {

// One consistent view of the server: its position, its definitions and its rows.
class Snapshot {
 public:
  // Opens the view and reads the definitions under the global read lock.
  Snapshot(const Context& context, bool with_rows);

  [[nodiscard]] const Position& position() const { return position_; }
  // Makes `catalog` the view's.
  void publish_schema(schema::Catalog& catalog, ChangeListener& listener);
  // Throws TransientError if DDL has changed a table since the view was opened.
  void publish_rows(const schema::Catalog& catalog, ChangeListener& listener);

 private:
  void lock();
  void choose_tables(const std::vector<ListedTable>& listed, bool with_rows);
  bool has_rows(const TableId& id);
  [[nodiscard]] Origin origin() const;
  void require_unchanged(const TableId& id);
  void release_table();
  void require_no_swaps();
  void publish_table(const TablePtr& table, ChangeListener& listener, Progress& progress);
  [[noreturn]] void explain(const mysql::Refusal& refusal, const TableId& id);

  const Context& context_;
  mysql::Connection connection_;
  Position position_;
  std::vector<ListedDatabase> databases_;
  std::map<TableId, std::string> create_statements_;
  // The tables to read, in order. The last has rows.
  std::vector<TableId> to_read_;
  // The end of the log when each table was read.
  std::map<TableId, FilePosition> read_at_;
  uint64_t estimated_rows_ = 0;
};

}  // namespace binwake::capture
