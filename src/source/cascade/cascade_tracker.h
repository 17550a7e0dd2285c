#pragma once

#include <unordered_map>

#include "source/cascade/child_tables.h"
#include "source/ddl/catalog.h"
#include "source/stream/cascade_follower.h"

namespace binwake::cascade {

// Where Child::columns are in a definition of the table. Empty if that definition does not fit.
std::vector<size_t> bind_columns(const Selection& selection, const Child& child,
                                 const Table& table);
// Sets `picked` to the values at these places.
void pick_values(Row row, const std::vector<size_t>& places, std::vector<Value>& picked);

// Derives the rows that foreign keys change, which InnoDB does not log. It keeps the index in step
// with the stream, publishes a cascade's deletes at once, and queues its updates as re-reads.
class CascadeTracker : public stream::CascadeFollower {
 public:
  CascadeTracker(const stream::Context& context, const ddl::Catalog& catalog)
      : context_(context), catalog_(catalog), index_(context), tables_(context, index_) {}

  CascadeIndex& index() { return index_; }
  ChildTables& tables() { return tables_; }

  // For an offset. Inside a transaction, it is the state before that transaction.
  [[nodiscard]] std::optional<CascadeMark> mark() const;
  // Call before the offset is stored.
  void commit(const Offset& offset);
  // Undoes a transaction that was cut short.
  void roll_back();

  // Records what happens to the table from here on, for as long as the caller keeps the result.
  static std::shared_ptr<Window> open_window(ChildTable& table);
  // Whether a cascade inside the window may have changed the row, which has Child::columns.
  bool is_cascaded(const ChildTable& table, const Window& window, Row row);

  [[nodiscard]] bool wants(const TableId& id) const override;
  [[nodiscard]] uint64_t revision() const override { return tables_.revision(); }
  [[nodiscard]] bool may_delete_children(const stream::Transaction& transaction) const override;
  void begin_transaction() override;
  void end_transaction() override { is_inside_transaction_ = false; }
  void follow_rows(const Rows& rows) override;
  void miss_rows(const TableId& id) override { tables_.miss_rows(id); }
  void miss_all_rows() override { tables_.mark_all_stale(); }
  void prepare_for(const ddl::Statement& statement, const FilePosition& start) override {
    tables_.prepare_for(statement, start);
  }
  void follow_statement(const ddl::Statement& statement) override;

 private:
  // Where a foreign key's values are in the parent's rows. Empty if they are not there.
  struct BoundEdge {
    Edge edge;
    std::vector<size_t> places;
  };
  // For one definition of a table in the log.
  struct Binding {
    TablePtr definition;
    ChildTable* table = nullptr;
    std::vector<size_t> places;
    std::vector<BoundEdge> edges;
  };
  // For the rows that are derived in one table.
  struct Derived {
    std::vector<BoundEdge> edges;
    std::shared_ptr<const RowLayout> layout;
    std::string deleted;
  };

  [[nodiscard]] std::optional<CascadeMark> present_mark() const;
  void forget_bindings();
  const Binding& binding_of(const TablePtr& definition);
  Derived& derived_of(ChildTable& table);
  [[nodiscard]] std::vector<BoundEdge> bind_edges(const Table& parent) const;

  void keep_row(const Binding& binding, const RowChange& change);
  // `after` is empty for a delete.
  void cascade_from(const std::vector<BoundEdge>& edges, Row before, Row after);
  void cascade(const Edge& edge, Row before, Row after);
  void change_children(const Edge& edge, const std::string& match, bool deletes, Row after);
  void change_child(ChildTable& table, Row before, Row after);
  void publish_deletes(ChildTable& table);

  const stream::Context& context_;
  const ddl::Catalog& catalog_;
  CascadeIndex index_;
  ChildTables tables_;
  std::unordered_map<const Table*, Binding> bindings_;
  std::map<ChildTable*, Derived> derived_;
  uint64_t bound_revision_ = 0;

  bool is_inside_transaction_ = false;
  std::optional<CascadeMark> mark_before_;
  // Of the event that is being followed.
  const Rows* rows_ = nullptr;
  // The tables with deletes to publish, in the order of their first.
  std::vector<ChildTable*> unpublished_;
  RowScratch scratch_;
  std::vector<Value> before_;
  std::vector<Value> after_;
};

}  // namespace binwake::cascade
