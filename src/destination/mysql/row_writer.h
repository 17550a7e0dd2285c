#pragma once

#include <map>
#include <memory>
#include <optional>

#include "destination/mysql/table_writer.h"

namespace binwake::replica {

// Writes row changes of any table through one connection, in one transaction per `commit`.
class RowWriter {
 public:
  RowWriter(const Options& options, Log& log, const std::stop_token& stop);

  Session& session() { return session_; }
  // Null unless `table` has made a writer for this definition.
  TableWriter* find(const Table& source);
  TableWriter& table(const TablePtr& source);
  const ForeignKeys& foreign_keys();
  // Call after DDL, with all changes flushed.
  void forget_tables();

  // Returns about how many bytes it has buffered, and at least 1.
  size_t write(TableWriter& table, const RowChange& change, WriteMode mode);
  void flush();
  // TRUNCATE commits implicitly. Repeating it is harmless until the next commit.
  void truncate(const TableId& source);

  [[nodiscard]] uint64_t uncommitted_rows() const { return uncommitted_rows_; }
  void commit();

 private:
  [[nodiscard]] bool cascades(const Binding& binding, const RowChange& change) const;

  const Options& options_;
  Log& log_;
  Session session_;
  std::map<TableId, std::unique_ptr<TableWriter>> tables_;
  std::set<TableWriter*> unflushed_;
  std::optional<ForeignKeys> foreign_keys_;
  size_t unflushed_bytes_ = 0;
  uint64_t uncommitted_rows_ = 0;
};

}  // namespace binwake::replica
