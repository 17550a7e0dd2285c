#include "source/cascade/cascade_tracker.h"

#include <algorithm>

#include "source/cascade/value_codec.h"

namespace binwake::cascade {
namespace {

// Derived deletes, as the cells of their indexed columns.
class DeletedRows : public RowLayout {
 public:
  DeletedRows(TablePtr definition, const Child& child, std::vector<size_t> places)
      : RowLayout(std::move(definition)), columns_(child.columns), places_(std::move(places)) {
    columns_.resize(child.indexed_count);
  }

  void decode(const EncodedRows& rows, RowScratch& /*scratch*/,
              const Visitor& visit) const override {
    std::vector<Value> cells(columns_.size());
    std::vector<Value> row(table()->columns.size(), {.state = Value::State::kAbsent});
    for (Cursor in(rows.bytes); !in.empty();) {
      take_cells(in, columns_, cells);
      for (size_t i = 0; i < cells.size(); ++i) {
        row[places_[i]] = cells[i];
      }
      visit({.operation = Operation::kDelete, .before = row});
    }
  }

 private:
  std::vector<Column> columns_;
  std::vector<size_t> places_;
};

// Whether a value of one column can stand for a value of the other.
bool is_compatible(const Column& one, const Column& other) {
  using enum ColumnType;
  const auto kind_of = [](ColumnType type) {
    return type == kChar ? kVarChar : (type == kBinary ? kVarBinary : type);
  };
  return kind_of(one.type) == kind_of(other.type) && one.is_unsigned == other.is_unsigned &&
         (one.type != kDecimal || one.scale.value_or(0) == other.scale.value_or(0));
}

bool has_state(Row row, Value::State state) {
  return std::ranges::count(row, state, &Value::state) > 0;
}

// For two values of one column. A member that its type does not use is zero.
bool is_same_value(const Value& one, const Value& other) {
  return one.state == other.state && (one.state != Value::State::kPresent ||
                                      (one.integer == other.integer && one.real == other.real &&
                                       one.time == other.time && one.bytes == other.bytes));
}

bool has_same_cells(std::span<const Column> columns, Row one, Row other) {
  std::string first;
  std::string second;
  append_cells(first, columns, one);
  append_cells(second, columns, other);
  return first == second;
}

// Sets both images. Returns false if the log leaves out a value that is needed.
bool pick_images(const std::vector<size_t>& places, Row before, Row after,
                 std::vector<Value>& picked_before, std::vector<Value>& picked_after) {
  pick_values(before, places, picked_before);
  pick_values(after, places, picked_after);
  for (size_t i = 0; i < std::min(picked_before.size(), picked_after.size()); ++i) {
    if (picked_after[i].state == Value::State::kAbsent) {
      picked_after[i] = picked_before[i];
    }
  }
  return !places.empty() && !has_state(picked_before, Value::State::kAbsent) &&
         !has_state(picked_after, Value::State::kAbsent);
}

void record_in_windows(ChildTable& table, const auto& record) {
  constexpr size_t kEntriesMax = 50'000;
  std::erase_if(table.windows, [&](const std::weak_ptr<Window>& each) {
    const std::shared_ptr<Window> window = each.lock();
    if (window) {
      record(*window);
      window->has_overflowed = window->keys.size() + window->values.size() > kEntriesMax;
    }
    return !window || window->has_overflowed;
  });
}

}  // namespace

std::vector<size_t> bind_columns(const Selection& selection, const Child& child,
                                 const Table& table) {
  std::vector<size_t> places;
  for (const Column& column : child.columns) {
    const std::optional<size_t> place = table.find_column(column.name);
    if (!place || !is_compatible(column, table.columns[*place])) {
      return {};
    }
    places.push_back(*place);
  }
  const bool has_same_key = std::ranges::is_permutation(std::span(places).first(child.key_count),
                                                        identity_columns(selection, table));
  return has_same_key ? places : std::vector<size_t>();
}

void pick_values(Row row, const std::vector<size_t>& places, std::vector<Value>& picked) {
  picked.resize(row.empty() ? 0 : places.size());
  for (size_t i = 0; i < picked.size(); ++i) {
    picked[i] = row[places[i]];
  }
}

std::optional<CascadeMark> CascadeTracker::present_mark() const {
  if (const VersionedStore* store = index_.store()) {
    return CascadeMark{store->id(), store->sequence(), tables_.has_work()};
  }
  return tables_.has_work() ? std::optional(CascadeMark{.has_pending = true}) : std::nullopt;
}

std::optional<CascadeMark> CascadeTracker::mark() const {
  return is_inside_transaction_ ? mark_before_ : present_mark();
}

void CascadeTracker::commit(const Offset& offset) {
  VersionedStore* store = index_.store();
  if (store != nullptr && offset.cascades && offset.cascades->index == store->id()) {
    store->commit(offset.cascades->sequence);
  }
}

void CascadeTracker::begin_transaction() {
  roll_back();
  mark_before_ = present_mark();
  is_inside_transaction_ = true;
}

void CascadeTracker::roll_back() {
  VersionedStore* store = index_.store();
  if (!std::exchange(is_inside_transaction_, false) || store == nullptr) {
    return;
  }
  if (mark_before_ && mark_before_->index == store->id()) {
    store->roll_back(mark_before_->sequence);
    index_.retain([&](const TableId& id) { return tables_.find(id) != nullptr; });
  } else {
    index_.remove();
  }
  tables_.load_states();
  forget_bindings();
}

std::shared_ptr<Window> CascadeTracker::open_window(ChildTable& table) {
  auto window = std::make_shared<Window>();
  std::erase_if(table.windows, [](const auto& each) { return each.expired(); });
  table.windows.push_back(window);
  return window;
}

bool CascadeTracker::is_cascaded(const ChildTable& table, const Window& window, Row row) {
  for (size_t i = 0; i < table.child.foreign_keys.size() && !window.values.empty(); ++i) {
    const std::optional<std::string> match = index_.match_in(table.child, i, row);
    if (match && window.values.contains({i, *match})) {
      return true;
    }
  }
  return false;
}

bool CascadeTracker::wants(const TableId& id) const {
  const TableId name =
      context_.server.folds_table_names ? TableId{fold_name(id.database), fold_name(id.name)} : id;
  return tables_.find(name) != nullptr || !tables_.edges_of(name).empty();
}

bool CascadeTracker::may_delete_children(const stream::Transaction& transaction) const {
  return !tables_.is_dormant() && std::ranges::any_of(transaction.deleted_from, [&](size_t hash) {
    return tables_.is_delete_parent(hash);
  });
}

void CascadeTracker::follow_statement(const ddl::Statement& statement) {
  tables_.follow_statement(statement);
  forget_bindings();
}

void CascadeTracker::forget_bindings() {
  bindings_.clear();
  derived_.clear();
  unpublished_.clear();
  bound_revision_ = tables_.revision();
}

std::vector<CascadeTracker::BoundEdge> CascadeTracker::bind_edges(const Table& parent) const {
  std::vector<BoundEdge> edges;
  for (const Edge& edge : tables_.edges_of(parent.id)) {
    const ForeignKey& key = edge.key();
    std::vector<size_t> places;
    for (size_t i = 0; i < key.parent_columns.size(); ++i) {
      const std::optional<size_t> place = parent.find_column(key.parent_columns[i]);
      if (place &&
          is_compatible(parent.columns[*place], edge.table->child.columns[key.places.at(i)])) {
        places.push_back(*place);
      }
    }
    edges.push_back({edge, places.size() == key.places.size() ? places : std::vector<size_t>()});
  }
  return edges;
}

const CascadeTracker::Binding& CascadeTracker::binding_of(const TablePtr& definition) {
  if (bound_revision_ != tables_.revision()) {
    forget_bindings();
  }
  Binding& binding = bindings_[definition.get()];
  if (!binding.definition) {
    binding = {definition, tables_.find(definition->id), {}, bind_edges(*definition)};
    if (binding.table != nullptr) {
      binding.places = bind_columns(context_.options.selection, binding.table->child, *definition);
    }
  }
  return binding;
}

CascadeTracker::Derived& CascadeTracker::derived_of(ChildTable& table) {
  const auto [entry, is_new] = derived_.try_emplace(&table);
  Derived& derived = entry->second;
  if (is_new) {
    derived.edges = bind_edges({.id = table.child.id, .columns = table.child.columns});
  }
  if (derived.deleted.empty() && table.child.is_captured) {
    const TablePtr definition = catalog_.find(table.child.id);
    if (!definition || binding_of(definition).places.empty()) {
      derived.layout.reset();
    } else if (!derived.layout || derived.layout->table() != definition) {
      derived.layout =
          std::make_shared<DeletedRows>(definition, table.child, binding_of(definition).places);
    }
  }
  return derived;
}

void CascadeTracker::follow_rows(const Rows& rows) {
  const Binding& binding = binding_of(rows.decoder.table());
  const Operation operation = rows.event.operation;
  const bool may_cascade =
      operation != Operation::kCreate && rows.event.checks_foreign_keys &&
      !rows.event.logs_cascades && std::ranges::any_of(binding.edges, [&](const BoundEdge& each) {
        return each.edge.key().action(operation == Operation::kDelete) != Action::kNone;
      });
  if (may_cascade && tables_.is_dormant()) {
    tables_.wake();
  }
  const ChildTable* table = binding.table;
  const bool is_kept =
      table != nullptr && table->is_kept() && (table->child.is_indexed() || table->has_rereads);
  if (!may_cascade && !is_kept) {
    return;
  }
  rows_ = &rows;
  try {
    rows.decoder.decode(rows.event, scratch_, [&](const RowChange& change) {
      if (is_kept && table->is_kept()) {
        keep_row(binding, change);
      }
      if (may_cascade) {
        cascade_from(binding.edges, change.before, change.after);
      }
    });
  } catch (const UndecodableRows&) {
    miss_rows(binding.definition->id);
  }
  for (ChildTable* changed : std::exchange(unpublished_, {})) {
    publish_deletes(*changed);
  }
}

void CascadeTracker::keep_row(const Binding& binding, const RowChange& change) {
  ChildTable& table = *binding.table;
  const Child& child = table.child;
  if (!pick_images(binding.places, change.before, change.after, before_, after_)) {
    tables_.mark_stale(table);
    return;
  }
  record_in_windows(table, [&](Window& window) {
    for (const Row row : {Row(before_), Row(after_)}) {
      if (!row.empty()) {
        window.keys.insert(CascadeIndex::identity_of(child, row));
      }
    }
  });
  const std::span columns(child.columns);
  const bool is_update = change.operation == Operation::kUpdate;
  if (child.is_indexed() &&
      !(is_update && has_same_cells(columns.first(child.indexed_count), before_, after_))) {
    if (!before_.empty()) {
      index_.remove(table, before_);
    }
    if (!after_.empty()) {
      index_.add(table, after_);
    }
  } else if (child.is_indexed() && table.status == Status::kFilling) {
    // A chunk leaves out the rows that have changed beside it.
    index_.add(table, after_, true);
  }
  // The row's own event is as good as a re-read.
  if (table.has_rereads && context_.options.cascades.publishes_every_change &&
      !rows_->is_left_out) {
    if (!before_.empty()) {
      index_.cancel_row(table, before_);
    }
    if (!after_.empty()) {
      index_.exclude_row(table, after_);
    }
  }
}

void CascadeTracker::cascade_from(const std::vector<BoundEdge>& edges, Row before, Row after) {
  for (const auto& [edge, places] : edges) {
    const auto is_unchanged = [&](size_t place) {
      return after[place].state == Value::State::kAbsent ||
             is_same_value(before[place], after[place]);
    };
    if (edge.key().action(after.empty()) == Action::kNone ||
        (!after.empty() && !places.empty() && std::ranges::all_of(places, is_unchanged))) {
      continue;
    }
    std::vector<Value> old_values;
    std::vector<Value> new_values;
    if (!pick_images(places, before, after, old_values, new_values)) {
      miss_rows(edge.table->child.id);
    } else if (!has_state(old_values, Value::State::kNull)) {
      cascade(edge, old_values, new_values);
    }
  }
}

void CascadeTracker::cascade(const Edge& edge, Row before, Row after) {
  ChildTable& table = *edge.table;
  const ForeignKey& key = edge.key();
  const Action action = key.action(after.empty());
  const bool deletes = after.empty() && action == Action::kCascade;
  const bool is_unpublishable =
      key.is_indexed ? table.child.is_captured && table.is_kept() && !derived_of(table).layout
                     : has_state(after, Value::State::kNull);  // as rows with no parent have
  if (is_unpublishable) {
    tables_.mark_stale(table);
  }
  if (!table.is_followed || table.status != Status::kCurrent) {
    tables_.mark_reach_stale(edge, deletes);
  }
  if (!table.is_kept()) {
    return;
  }
  const std::string match = index_.match_of(table.child, edge.number, before).value();
  record_in_windows(table, [&](Window& window) { window.values.emplace(edge.number, match); });
  if (key.is_indexed) {
    const std::vector<Value> nulls(key.places.size());
    change_children(edge, match, deletes, action == Action::kSetNull ? Row(nulls) : after);
  } else if (!rows_->is_left_out) {
    index_.queue_value(table, edge.number, before, after);
    tables_.add_work();
  }
}

void CascadeTracker::change_children(const Edge& edge, const std::string& match, bool deletes,
                                     Row after) {
  ChildTable& table = *edge.table;
  const std::span columns = std::span(table.child.columns).first(table.child.indexed_count);
  std::vector<Value> row(table.child.columns.size());
  std::vector<Value> changed;
  std::string last_key;
  for (bool has_more = true; has_more && table.is_kept();) {
    const auto entries = index_.find(table, edge.number, match, last_key);
    has_more = entries.size() == CascadeIndex::kEntriesPerScan;
    for (const VersionedStore::Entry& entry : entries) {
      last_key = entry.key;
      const std::string cells = index_.cells_of(table, entry, edge.number, match);
      Cursor in(cells);
      take_cells(in, columns, row);
      changed = deletes ? std::vector<Value>() : row;
      for (size_t i = 0; i < after.size(); ++i) {
        changed[edge.key().places[i]] = after[i];
      }
      if (!deletes && has_same_cells(columns, row, changed)) {
        continue;
      }
      change_child(table, row, changed);
      const uint64_t version = table.version;
      cascade_from(derived_.at(&table).edges, row, changed);
      // The cascade has come back to this table, so the other entries may be out of date.
      if (table.version != version) {
        has_more = true;
        break;
      }
    }
  }
}

void CascadeTracker::change_child(ChildTable& table, Row before, Row after) {
  constexpr size_t kBytesPerEvent = size_t{16} << 10;
  const Child& child = table.child;
  const std::span columns(child.columns);
  Derived& derived = derived_of(table);
  index_.remove(table, before);
  if (!after.empty()) {
    index_.add(table, after);
  }
  if (!child.is_captured || rows_->is_left_out) {
    return;
  }
  const bool keeps_key =
      !after.empty() && has_same_cells(columns.first(child.key_count), before, after);
  if (!keeps_key && table.has_rereads) {
    index_.cancel_row(table, before);
  }
  if (!after.empty()) {
    index_.queue_row(table, keeps_key ? before : Row(), after);
    tables_.add_work();
  }
  if (keeps_key) {
    return;
  }
  if (std::ranges::count(unpublished_, &table) == 0) {
    unpublished_.push_back(&table);
  }
  append_cells(derived.deleted, columns.first(child.indexed_count), before);
  if (derived.deleted.size() >= kBytesPerEvent) {
    publish_deletes(table);
    if (rows_->report_offset) {
      rows_->report_offset();
    }
  }
}

void CascadeTracker::publish_deletes(ChildTable& table) {
  Derived& derived = derived_.at(&table);
  if (!derived.deleted.empty()) {
    Origin origin = rows_->origin;
    origin.is_derived = true;
    const std::string cells = std::exchange(derived.deleted, {});
    rows_->listener.rows({derived.layout, cells}, origin);
  }
}

}  // namespace binwake::cascade
