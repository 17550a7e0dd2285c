#pragma once

#include <string>
#include <vector>

#include "destination/mysql/bound_column.h"
#include "destination/mysql/target_table.h"

namespace binwake::replica {

// One version of a source table, with its columns matched by name to the target table's. Generates
// SQL fragments.
class Binding {
 public:
  // Throws DeliveryError for a table or a column that the target lacks.
  Binding(TablePtr source, const Options& options, Session& session, Log& log);
  Binding(const Binding&) = delete;
  Binding& operator=(const Binding&) = delete;

  [[nodiscard]] const Table& source() const { return *source_; }
  [[nodiscard]] const TableId& target_id() const { return target_.table.id; }
  [[nodiscard]] const std::string& table_sql() const { return table_sql_; }
  [[nodiscard]] std::span<const BoundColumn* const> written_columns() const { return written_; }
  [[nodiscard]] bool has_key() const { return !key_.empty(); }
  // The target has extra columns, whose values an update must keep.
  [[nodiscard]] bool has_extra_columns() const { return has_extra_columns_; }

  // "(`a`,`b`)": the columns present in `row`, or all written columns if `row` is empty.
  [[nodiscard]] std::string column_list(Row row = {}) const;
  // The ON DUPLICATE KEY UPDATE clause. The statement fails, with no effect, if a row collides with
  // a row that has another key. Empty if the table allows no such clause.
  [[nodiscard]] const std::string& upsert_clause() const { return upsert_clause_; }

  // The next two methods omit absent columns, and return the number of invalid ENUM values.
  size_t append_tuple(Buffer& out, Row row) const;
  size_t append_assignments(Buffer& out, Row row) const;

  // Appends text that identifies the row, for `condition_for`.
  void append_key(Buffer& out, Row row) const;
  [[nodiscard]] std::string condition_for(std::span<const std::string_view> keys) const;
  // Matches the row by its key, or else by all its values.
  [[nodiscard]] std::string condition_for(Row row) const;
  // Matches every value that the row has, which has to be at least one.
  [[nodiscard]] std::string condition_for_present(Row row) const;
  // Whether the row has the key's values, and no others.
  [[nodiscard]] bool is_key(Row row) const;

  [[nodiscard]] bool is_complete(Row row) const;
  // `columns` holds the target's column names, case-folded.
  [[nodiscard]] bool changes_any(const std::set<std::string>& columns, Row before, Row after) const;

 private:
  void bind_columns(const Options& options, Log& log);
  void check_masked_keys(const Options& options) const;
  void choose_key();
  void write_upsert_clause(const mysql::Server& server);
  [[nodiscard]] bool is_listable() const { return key_.size() == 1 && !key_[0]->has_collation(); }

  TablePtr source_;
  TargetTable target_;
  std::string table_sql_;
  std::vector<BoundColumn> columns_;
  // These point into columns_. The first is indexed by target column, and is null for an extra
  // column.
  std::vector<const BoundColumn*> by_target_;
  std::vector<const BoundColumn*> written_;
  std::vector<const BoundColumn*> key_;
  std::set<const BoundColumn*> indexed_;
  bool has_extra_columns_ = false;
  std::string upsert_clause_;
};

}  // namespace binwake::replica
