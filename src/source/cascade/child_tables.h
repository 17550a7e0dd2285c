#pragma once

#include <deque>
#include <map>
#include <set>
#include <unordered_set>

#include "source/cascade/cascade_index.h"

namespace binwake::cascade {

// What the stream has done to a child table since a read of it was requested.
struct Window {
  // The identities of the rows that the log has changed.
  std::unordered_set<std::string> keys;
  // For each foreign key that has cascaded, its number and the match of its earlier value.
  std::set<std::pair<size_t, std::string>> values;
  // Too much has happened to record.
  bool has_overflowed = false;
};

struct ChildTable : IndexedTable {
  // False if it has no key, if it cannot be read, or if there can be no index.
  bool is_followed = true;
  // No snapshot can make it current.
  bool is_given_up = false;
  // A cascade has moved keys while it was being filled in chunks.
  bool has_moving_keys = false;
  std::vector<std::weak_ptr<Window>> windows;

  [[nodiscard]] bool is_kept() const { return is_followed && status != Status::kStale; }
  [[nodiscard]] bool needs_snapshot() const { return status != Status::kCurrent && !is_given_up; }
};

// A foreign key, as seen from its parent.
struct Edge {
  ChildTable* table;
  size_t number;

  [[nodiscard]] const ForeignKey& key() const { return table->child.foreign_keys[number]; }
};

// The child tables, with how far the index can be trusted for each.
//
// The foreign keys come from the server, and so may be newer than the stream's position. Wherever
// the stream then meets DDL that may have made a difference, the tables concerned become stale, and
// a snapshot closes the gap.
class ChildTables {
 public:
  ChildTables(const stream::Context& context, CascadeIndex& index)
      : context_(context), index_(index) {}

  // Goes on from the mark of the stored offset, if there is an offset.
  void start(const std::optional<CascadeMark>& mark);
  // Starts anew, with a full snapshot that reads all rows of `whole`.
  void start_snapshot(const std::vector<TableId>& whole, const std::string& job);
  // Call after each new connection. Another server has other positions.
  void check_server();
  // May read the foreign keys again.
  void prepare_for(const ddl::Statement& statement, const FilePosition& start);
  void follow_statement(const ddl::Statement& statement);
  // Call after the store has been rolled back.
  void load_states();
  // The log shows a cascade without its rows, though the server logs those now.
  void wake();

  // Nothing is indexed while the server logs its cascades.
  [[nodiscard]] bool is_dormant() const { return is_dormant_; }
  [[nodiscard]] uint64_t revision() const { return revision_; }
  [[nodiscard]] const FilePosition& read_at() const { return read_at_; }
  // Parents first. The addresses hold until the revision changes.
  std::deque<ChildTable>& all() { return tables_; }
  [[nodiscard]] ChildTable* find(const TableId& id) const;
  [[nodiscard]] std::span<const Edge> edges_of(const TableId& parent) const;
  [[nodiscard]] bool is_delete_parent(size_t hash) const { return delete_parents_.contains(hash); }

  // Whether any table may need a snapshot or a re-read. `recount` makes it exact.
  [[nodiscard]] bool has_work() const { return has_work_; }
  void add_work() { has_work_ = true; }
  void recount();

  void mark_stale(ChildTable& table);
  void mark_all_stale();
  // The table has had changes that the index has not seen.
  void miss_rows(const TableId& id);
  // A cascade has gone through the edge into a table whose entries are incomplete.
  void mark_reach_stale(const Edge& edge, bool deletes);
  void give_up(ChildTable& table);
  // The captured tables that need a comparison though they are not stale, such as one that has lost
  // its foreign keys.
  std::vector<TableId> take_doubted() { return std::exchange(doubted_, {}); }

 private:
  void read_graph(const std::vector<TableId>& changed = {});
  void report(const ForeignKeyGraph& graph) const;
  [[nodiscard]] bool is_involved(const TableId& id) const;
  [[nodiscard]] bool may_change_graph(const ddl::Statement& statement) const;
  [[nodiscard]] bool has_cascades(const TableId& id, const std::vector<ddl::Cascade>& some) const;
  [[nodiscard]] bool edits_involved_columns(const ddl::AlterTable& alter) const;
  void follow_create(const ddl::CreateTable& create);
  void follow_alter(const ddl::AlterTable& alter);
  void follow_removal(const TableId& id);

  const stream::Context& context_;
  CascadeIndex& index_;
  std::deque<ChildTable> tables_;
  std::map<TableId, ChildTable*> by_id_;
  std::map<TableId, std::vector<Edge>> edges_;
  std::set<size_t> delete_parents_;
  std::vector<TableId> doubted_;
  // The tables whose filling an earlier run has left unfinished.
  std::set<TableId> interrupted_;
  FilePosition read_from_;
  FilePosition read_at_;
  // The statement at hand may be older than the graph.
  bool is_behind_ = false;
  std::string server_uuid_;
  uint64_t revision_ = 0;
  bool is_dormant_ = false;
  bool is_woken_ = false;
  bool has_work_ = false;
};

}  // namespace binwake::cascade
