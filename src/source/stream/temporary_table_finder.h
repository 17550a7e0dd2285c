#pragma once

#include <map>

#include "source/stream/temporary_table_evidence.h"

namespace binwake::stream {

// Tracks the sessions' temporary tables, including those created before the stream began.
class TemporaryTableFinder {
 public:
  TemporaryTableFinder(const Context& context, const ddl::Catalog& catalog,
                       LookupConnection& connection)
      : context_(context), catalog_(catalog), connection_(connection) {}

  // Removes from the statement whatever it does to temporary tables. `start` and `end` are the
  // bounds of its transaction. Returns a table that is probably temporary, though nothing proves
  // that: the statement must then not be published.
  [[nodiscard]] std::optional<TableId> follow(LoggedStatement& logged, const FilePosition& start,
                                              const FilePosition& end);
  void on_server_start();
  ddl::TemporaryTables& tables() { return tables_; }

 private:
  bool is_on_server(const TableId& id);
  [[nodiscard]] bool is_unresolved(const LoggedStatement& logged, const TableId& id) const;
  void search_earlier_log(const FilePosition& until, uint64_t bytes_max);
  bool has_temporary_form(const LoggedStatement& logged, const TableId& id);
  Verdict judge(const AmbiguousStatement& ambiguous);

  const Context& context_;
  const ddl::Catalog& catalog_;
  LookupConnection& connection_;
  ddl::TemporaryTables tables_;
  // No temporary table outlives a server start.
  bool stream_saw_start_ = false;
  bool search_saw_start_ = false;
  // The largest `bytes_max` that has been searched.
  uint64_t searched_bytes_ = 0;
  // The position, on this server, up to which a session's TRUNCATEs are of the real table.
  std::string server_uuid_;
  std::map<std::pair<ddl::SessionId, TableId>, FilePosition> real_until_;
};

}  // namespace binwake::stream
