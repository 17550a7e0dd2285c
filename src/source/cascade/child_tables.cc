#include "source/cascade/child_tables.h"

#include <algorithm>

#include "base/ranges.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "source/stream/transaction.h"
#include "source/stream/unlogged_changes.h"

namespace binwake::cascade {
namespace {

bool is_same_cascade(const ddl::Cascade& one, const ddl::Cascade& other) {
  return one.parent == other.parent && one.on_delete == other.on_delete &&
         one.on_update == other.on_update &&
         std::ranges::equal(one.columns, other.columns, same_column_name) &&
         (one.parent_columns.empty() ||
          std::ranges::equal(one.parent_columns, other.parent_columns, same_column_name));
}

bool has_confidential_column(const Selection& selection, const Child& child) {
  const Table table{.id = child.id, .columns = child.columns};
  for (size_t i = 0; i < table.columns.size(); ++i) {
    if (selection.is_confidential(table, i)) {
      return true;
    }
  }
  return false;
}

void overflow_windows(ChildTable& table) {
  for (const std::weak_ptr<Window>& each : std::exchange(table.windows, {})) {
    if (const auto window = each.lock()) {
      window->has_overflowed = true;
    }
  }
}

}  // namespace

void ChildTables::start(const std::optional<CascadeMark>& mark) {
  tables_.clear();
  const bool is_restored = mark && index_.open(*mark);
  // An offset without a mark has been moved by hand, or is Debezium's.
  const bool had_index = !is_restored && index_.remove();
  const bool has_lost_work = !is_restored && (mark ? mark->has_pending : had_index);
  is_woken_ = mark && mark->has_pending;
  read_graph();
  if (has_lost_work || context_.options.snapshot.defer_follow_up) {
    mark_all_stale();
  }
  for (const ChildTable& table : tables_) {
    if (table.status == Status::kFilling && table.child.is_captured) {
      interrupted_.insert(table.child.id);
    }
  }
}

void ChildTables::start_snapshot(const std::vector<TableId>& whole, const std::string& job) {
  const bool had_work = has_work_ && index_.store() != nullptr;
  index_.remove();
  // The foreign keys may not be older than the snapshot.
  read_graph();
  const std::set<TableId> ids(whole.begin(), whole.end());
  for (ChildTable& table : tables_) {
    if (table.is_followed && table.child.is_indexed() && ids.contains(table.child.id)) {
      index_.reset(table, Status::kFilling, job);
    } else if (had_work && !ids.contains(table.child.id)) {
      mark_stale(table);
    }
  }
  recount();
}

void ChildTables::check_server() {
  if (revision_ != 0 && server_uuid_ != context_.server.uuid) {
    read_graph();
  }
}

void ChildTables::wake() {
  is_woken_ = true;
  is_dormant_ = false;
  load_states();
  mark_all_stale();
}

void ChildTables::mark_all_stale() {
  for (ChildTable& table : tables_) {
    mark_stale(table);
  }
}

void ChildTables::read_graph(const std::vector<TableId>& changed) {
  mysql::Connection connection = context_.connect();
  ForeignKeyGraph graph = ForeignKeyGraph::read(context_, connection, changed);
  std::vector<TableId> unfinished;
  for (ChildTable& table : tables_) {
    overflow_windows(table);
    if (table.status == Status::kStale) {
      unfinished.push_back(table.child.id);
    }
    if (table.child.is_captured && (table.has_rereads || table.needs_snapshot()) &&
        std::ranges::count(graph.children, table.child.id, &Child::id) == 0) {
      doubted_.push_back(table.child.id);
    }
  }
  is_dormant_ = graph.is_logged && !is_woken_;
  report(graph);
  const bool is_confidential = std::ranges::any_of(
      graph.children, std::bind_front(has_confidential_column, context_.options.selection));
  const bool has_lost_index = !index_.set_encryption(is_confidential);
  if (is_dormant_) {
    index_.remove();
  }

  tables_.clear();
  by_id_.clear();
  edges_.clear();
  delete_parents_.clear();
  for (Child& child : graph.children) {
    ChildTable& table = tables_.emplace_back(ChildTable{{std::move(child)}});
    by_id_[table.child.id] = &table;
    for (size_t i = 0; i < table.child.foreign_keys.size(); ++i) {
      const ForeignKey& key = table.child.foreign_keys[i];
      edges_[key.parent].push_back({&table, i});
      if (key.on_delete == Action::kCascade) {
        delete_parents_.insert(stream::hash_of(key.parent));
      }
    }
  }
  read_from_ = graph.read_from;
  read_at_ = graph.read_at;
  server_uuid_ = context_.server.uuid;
  ++revision_;
  index_.retain([&](const TableId& id) { return by_id_.contains(id); });
  load_states();
  for (ChildTable& table : tables_) {
    if (has_lost_index || std::ranges::count(unfinished, table.child.id) > 0) {
      mark_stale(table);
    }
  }
}

void ChildTables::load_states() {
  const bool has_folder = !context_.options.cascades.index_folder.empty();
  for (ChildTable& table : tables_) {
    overflow_windows(table);
    const bool has_key = table.child.key_count > 0;
    table.is_followed = has_key && has_folder && !is_dormant_;
    table.is_given_up = !has_key || is_dormant_ || (!has_folder && !table.child.is_captured);
    if (table.is_followed) {
      index_.load(table);
    }
  }
  recount();
}

void ChildTables::report(const ForeignKeyGraph& graph) const {
  if (is_dormant_) {
    return;
  }
  for (const TableId& id : graph.unreadable) {
    context_.log.warn_once(
        "user {} may not read table {}, so cascades that pass through it give no events. Run GRANT "
        "SELECT ON {} for that user, and restart",
        context_.options.endpoint.user, id.to_string(), id.to_sql());
  }
  size_t followed = 0;
  size_t indexed = 0;
  for (const Child& child : graph.children) {
    if (child.key_count == 0 && child.is_captured) {
      context_.log.warn_once(
          "table {} has no primary key, so the rows that its foreign keys change give no events. "
          "Give it one",
          child.id.to_string());
    }
    followed += child.key_count > 0 && child.is_captured ? 1 : 0;
    indexed += child.key_count > 0 && child.is_indexed() ? 1 : 0;
  }
  const std::string& folder = context_.options.cascades.index_folder;
  if (followed == 0 || !tables_.empty() || context_.options.snapshot.defer_follow_up) {
    return;
  }
  if (folder.empty()) {
    context_.log.warn_once(
        "foreign keys cascade into {}, and there is no state folder for their index. So each "
        "cascade has its tables compared with their topics. Give --state-dir, or set {}",
        counted(followed, "table"), setting::kIgnoreCascades);
  } else {
    context_.log.info(
        "publishing the rows that foreign keys change in {}{}", counted(followed, "table"),
        indexed == 0 ? UserMessage()
                     : UserMessage(", with an index of {} in {}", indexed, folder)
                           .for_pipeline(UserMessage(
                               ". To find them, binwake keeps a local index of {} in the folder {}",
                               counted(indexed, "table"), folder)));
  }
}

ChildTable* ChildTables::find(const TableId& id) const {
  return find_or(by_id_, id);
}

std::span<const Edge> ChildTables::edges_of(const TableId& parent) const {
  const auto found = edges_.find(parent);
  return found == edges_.end() ? std::span<const Edge>() : found->second;
}

void ChildTables::recount() {
  has_work_ = !doubted_.empty() || std::ranges::any_of(tables_, [](const ChildTable& each) {
    return each.needs_snapshot() || each.has_rereads;
  });
}

void ChildTables::mark_stale(ChildTable& table) {
  if (table.status != Status::kStale && !table.is_given_up) {
    index_.reset(table, Status::kStale);
    has_work_ = true;
  }
}

void ChildTables::miss_rows(const TableId& id) {
  if (ChildTable* table = find(id)) {
    mark_stale(*table);
  }
  std::set<const ChildTable*> seen;
  for (std::vector<TableId> parents{id}; !parents.empty();) {
    const std::span<const Edge> edges = edges_of(parents.back());
    parents.pop_back();
    for (const Edge& edge : edges) {
      if (seen.insert(edge.table).second) {
        mark_stale(*edge.table);
        parents.push_back(edge.table->child.id);
      }
    }
  }
}

void ChildTables::mark_reach_stale(const Edge& edge, bool deletes) {
  // A snapshot misses a row whose key moves into the part that it has read.
  const bool may_move = !deletes && std::ranges::any_of(edge.key().places, [&](size_t place) {
    return place < edge.table->child.key_count;
  });
  edge.table->has_moving_keys |= may_move && edge.table->status == Status::kFilling;
  // The earlier run may have published rows whose entries have since been undone.
  if (interrupted_.erase(edge.table->child.id) > 0) {
    doubted_.push_back(edge.table->child.id);
    has_work_ = true;
  }
  if (may_move || !edge.table->is_followed) {
    mark_stale(*edge.table);
  }
  std::set<std::pair<const ForeignKey*, bool>> seen;
  for (std::vector<std::pair<Edge, bool>> steps{{edge, deletes}}; !steps.empty();) {
    const auto [from, is_delete] = steps.back();
    steps.pop_back();
    for (const Edge& next : edges_of(from.table->child.id)) {
      const Action action = next.key().action(is_delete);
      const bool is_reached = is_delete || overlap(from.key().columns, next.key().parent_columns);
      if (action != Action::kNone && is_reached && seen.emplace(&next.key(), is_delete).second) {
        mark_stale(*next.table);
        steps.emplace_back(next, is_delete && action == Action::kCascade);
      }
    }
  }
}

void ChildTables::give_up(ChildTable& table) {
  mark_stale(table);
  table.is_given_up = true;
  table.is_followed = false;
  recount();
}

bool ChildTables::is_involved(const TableId& id) const {
  return by_id_.contains(id) || edges_.contains(id);
}

bool ChildTables::has_cascades(const TableId& id, const std::vector<ddl::Cascade>& some) const {
  const ChildTable* table = find(id);
  return table != nullptr && std::ranges::all_of(some, [&](const ddl::Cascade& each) {
           return std::ranges::any_of(table->child.foreign_keys,
                                      std::bind_front(is_same_cascade, each));
         });
}

bool ChildTables::edits_involved_columns(const ddl::AlterTable& alter) const {
  std::vector<std::string> edited = map_to_vector(alter.drops, &ddl::DropColumn::name);
  for (const ddl::ColumnEdit& edit : alter.edits) {
    edited.push_back(edit.old_name.value_or(""));
    edited.push_back(edit.definition.column.name);
  }
  const ChildTable* table = find(alter.id);
  return (alter.convert_to && is_involved(alter.id)) ||
         (table != nullptr &&
          overlap(edited, map_to_vector(table->child.columns, &Column::name))) ||
         std::ranges::any_of(edges_of(alter.id), [&](const Edge& edge) {
           return overlap(edited, edge.key().parent_columns);
         });
}

bool ChildTables::may_change_graph(const ddl::Statement& statement) const {
  const auto matters = [&](const TableId& id) {
    return is_involved(id) ||
           (context_.options.selection.has_table(id) && !stream::is_working_copy(id));
  };
  if (const auto* create = std::get_if<ddl::CreateTable>(&statement.body)) {
    return is_involved(create->id) || (!create->elements.cascades.empty() && matters(create->id));
  }
  if (const auto* database = std::get_if<ddl::DatabaseStatement>(&statement.body)) {
    return database->verb == ddl::DatabaseStatement::Verb::kDrop && !tables_.empty();
  }
  if (std::ranges::any_of(statement.renames(), [&](const auto& rename) {
        return is_involved(rename.first) || matters(rename.second);
      })) {
    return true;
  }
  if (const auto* alter = std::get_if<ddl::AlterTable>(&statement.body)) {
    const bool may_change_key = !alter->elements.keys.empty() || alter->drops_primary_key ||
                                !alter->index_drops.empty() || alter->drops_foreign_key;
    return (!alter->elements.cascades.empty() && matters(alter->id)) ||
           (may_change_key && is_involved(alter->id)) || edits_involved_columns(*alter);
  }
  return std::ranges::any_of(statement.defined_tables(), [&](const TableId& id) {
    return is_involved(id) ||
           (std::holds_alternative<ddl::UnparsedStatement>(statement.body) && matters(id));
  });
}

void ChildTables::prepare_for(const ddl::Statement& statement, const FilePosition& start) {
  is_behind_ = start < read_at_;
  const auto* create = std::get_if<ddl::CreateTable>(&statement.body);
  const bool is_unlisted =
      create != nullptr && !create->elements.cascades.empty() && find(create->id) == nullptr;
  if ((start >= read_from_ || is_unlisted) && may_change_graph(statement)) {
    std::vector<TableId> changed = statement.defined_tables();
    if (const auto* alter = std::get_if<ddl::AlterTable>(&statement.body)) {
      changed.push_back(alter->id);
    }
    read_graph(changed);
  }
}

void ChildTables::follow_statement(const ddl::Statement& statement) {
  if (is_dormant_) {
    return;
  }
  if (const auto* create = std::get_if<ddl::CreateTable>(&statement.body)) {
    follow_create(*create);
  } else if (const auto* alter = std::get_if<ddl::AlterTable>(&statement.body)) {
    follow_alter(*alter);
  } else if (const auto* truncate = std::get_if<ddl::TruncateTable>(&statement.body)) {
    if (ChildTable* table = find(truncate->id); table != nullptr && table->is_kept()) {
      index_.reset(*table, Status::kCurrent);
    }
  } else if (const auto* rows = std::get_if<ddl::RowStatement>(&statement.body)) {
    std::ranges::for_each(rows->tables, std::bind_front(&ChildTables::miss_rows, this));
  } else if (statement.renames().empty()) {
    for (const TableId& id : statement.defined_tables()) {
      follow_removal(id);
    }
  }
  const auto renames = statement.renames();
  for (const auto& [from, to] : renames) {
    // The original leaves, and the finished copy takes its name and its entries.
    if (!stream::is_cut_over(from, to) && !stream::is_working_copy(to)) {
      follow_removal(from);
      follow_removal(to);
    }
  }
  recount();
}

// The table's name stands for other rows from here on.
void ChildTables::follow_removal(const TableId& id) {
  if (is_behind_) {
    miss_rows(id);
  } else if (ChildTable* table = find(id); table != nullptr && table->child.is_indexed()) {
    mark_stale(*table);
  }
}

void ChildTables::follow_create(const ddl::CreateTable& create) {
  ChildTable* table = find(create.id);
  if (table == nullptr || !table->is_followed) {
    return;
  }
  const std::vector<ddl::Cascade>& cascades = create.elements.cascades;
  const bool is_as_read =
      cascades.size() == table->child.foreign_keys.size() && has_cascades(create.id, cascades);
  if (!create.if_not_exists && is_as_read) {
    // It is empty, so it needs no snapshot.
    if (table->child.is_indexed() || table->status != Status::kCurrent || table->has_rereads) {
      index_.reset(*table, Status::kCurrent);
    }
  } else if (!create.if_not_exists) {
    follow_removal(create.id);
  }
}

void ChildTables::follow_alter(const ddl::AlterTable& alter) {
  const std::vector<ddl::Cascade>& added = alter.elements.cascades;
  // As pt-online-schema-change does, to point the children at its copy.
  const bool only_replaces = !added.empty() && has_cascades(alter.id, added);
  const bool drops = alter.drops_foreign_key && !only_replaces;
  if (drops || alter.row_move != ddl::AlterTable::RowMove::kNone ||
      (is_behind_ && edits_involved_columns(alter))) {
    follow_removal(alter.id);
  }
  if (alter.drops_foreign_key && is_behind_ && find(alter.id) == nullptr &&
      context_.options.selection.has_table(alter.id) && !stream::is_working_copy(alter.id)) {
    doubted_.push_back(alter.id);
  }
}

}  // namespace binwake::cascade
