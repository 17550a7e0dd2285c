#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "destination/mysql/binding.h"
#include "destination/replica/replica_destination.h"

namespace binwake::replica {

// Buffers the net effect of many changes to one table, and writes it in a few statements.
class TableWriter {
 public:
  TableWriter(TablePtr source, const Options& options, Session& session, Log& log);

  [[nodiscard]] const Binding& binding() const { return binding_; }

  // Returns the approximate number of bytes buffered.
  size_t add(const RowChange& change, WriteMode mode);
  // Runs an update or a delete with the target's foreign key checks on. Flush all tables first.
  void write_with_cascades(const RowChange& change, WriteMode mode);
  void flush();
  void delete_all();

 private:
  // A row's latest state. An empty tuple means that the row is deleted.
  struct Entry {
    const std::string* key = nullptr;
    std::string tuple;
    // Only for a row that cannot be upserted, and whose target has extra columns.
    std::string assignments;
    // Orders the rows by their last changes.
    uint64_t sequence = 0;
    size_t invalid_labels = 0;
    bool is_replayed = false;
  };
  using Entries = std::vector<const Entry*>;

  Entry& entry_of(Row row);
  size_t put(Row row, WriteMode mode);
  // Writes the change as its own statement. Returns whether the row existed.
  bool write_single(const RowChange& change);
  void require_row(bool is_there, WriteMode mode) const;

  void delete_rows(const Entries& entries);
  [[nodiscard]] bool can_upsert(const Entry& entry) const;
  Entries upsert(const Entries& entries, size_t rows_max);
  Entries write_in_place(Entries entries);
  bool update_or_insert(const Entry& entry);
  void insert(Entries entries);
  // Builds one statement in `sql_` for each group of rows, and calls `write` for it.
  void for_each_statement(const Entries& entries, std::string_view verb, size_t rows_max,
                          const std::function<void(std::span<const Entry* const>)>& write);
  bool write_unless_colliding(std::string_view sql, size_t invalid_labels);
  void explain_refusal(const std::function<void()>& call) const;
  [[noreturn]] void refuse(const mysql::Refusal& refusal) const;

  const Options& options_;
  Session& session_;
  Log& log_;
  Binding binding_;
  std::vector<Entry> entries_;
  std::unordered_map<std::string, size_t> index_by_key_;
  uint64_t sequence_ = 0;
  Buffer sql_;
};

}  // namespace binwake::replica
