#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/column_notes.h"
#include "model/history_record.h"
#include "source/stream/context.h"

namespace binwake::pipeline {

// The option as a user types it, such as `--mask shop.customers.email=hash`.
std::string flag_of(CaptureNote::Name::Option option, const std::string& written);

// What a CaptureNote with this nonce has for the salt of `hash`. It is slow on purpose.
std::string salt_check_of(const ColumnRule& hash, const std::string& nonce);

// Startup check of a pipeline's options against the server and against the pipeline's last run. It
// finds mistyped tables and keys, forgotten masks, and a changed key, salt, format, database or
// server. ColumnRules owns it. Each `find_` method returns messages, and none if all is well.
class CaptureGuard {
 public:
  using Problems = std::vector<std::string>;
  // The server's tables, which have only their columns' names.
  using Tables = std::map<TableId, TablePtr>;

  // All three have to outlive it. `selection` has the masks and a lineage.
  CaptureGuard(const stream::Context& context, const Selection& selection,
               const FormatOptions& format);

  // Call these with the history's records, in order.
  void restore(const HistoryRecord& record);
  void restore(const CaptureNote& note);

  // Whether this run or the last one has an option that follows DDL or names columns.
  [[nodiscard]] bool needs_columns() const;

  // For an offset that the server cannot resume from. Throws Error if it is an unrelated server's.
  void require_same_server(mysql::Connection& connection, const Offset& offset) const;
  // Call this first, since it reads the server's tables. `offset` is absent for a new start.
  Problems find_table_problems(mysql::Connection& connection, const std::optional<Offset>& offset,
                               bool has_gap);
  // Call this once the lineage is complete.
  Problems find_column_problems(const Tables& current);
  // For a recovery, which has to publish just the tables that the last run did.
  [[nodiscard]] Problems find_other_tables() const;

  // For a comparison with what the last run has published.
  [[nodiscard]] bool has_other_salt();
  // The columns that this run hides and the last one published, by their tables in the history.
  // Call this before take_note.
  [[nodiscard]] std::map<TableId, std::set<std::string>> newly_hidden_columns() const;

  // For a start without problems. Returns the history's new note, if it has changed.
  std::optional<CaptureNote> take_note();
  // The snapshot that publishes tables under their new keys or hashes. It may be done already.
  [[nodiscard]] std::optional<SnapshotJob> republishing_job() const;

 private:
  using Name = CaptureNote::Name;

  [[nodiscard]] std::set<TableId> known_tables() const;
  [[nodiscard]] std::set<std::string> databases_of(const Selection& selection) const;
  void report_changed_format(Problems& problems) const;
  void check_name(Name& name, const std::vector<std::string>& present, Problems& problems) const;

  [[nodiscard]] std::set<ColumnId> known_columns(const Tables& current) const;
  [[nodiscard]] bool is_hidden_or_unmasked(const ColumnId& column) const;
  [[nodiscard]] bool has_later_name(const ColumnId& column, const Tables& current,
                                    const std::set<ColumnId>& known) const;
  void find_forgotten_masks(const Tables& current, Problems& problems) const;

  void find_changed_records(const Tables& current, Problems& problems);
  [[nodiscard]] std::string change_of(const Table& table);
  // Computes it into the note at the first call.
  const std::string& salt_check();

  const stream::Context& context_;
  const Selection& selection_;
  const FormatOptions& format_;
  CaptureNote note_;
  // The last run's note, and the selection that it describes.
  std::optional<CaptureNote> earlier_;
  Selection earlier_selection_;
  std::vector<TableId> server_tables_;
  // The last definition of each table in the history, even if the table is gone.
  Tables history_tables_;
  // The columns of the history that those definitions lack.
  std::set<ColumnId> former_columns_;
  std::vector<TableId> tables_to_republish_;
  bool is_resumed_ = false;
};

}  // namespace binwake::pipeline
