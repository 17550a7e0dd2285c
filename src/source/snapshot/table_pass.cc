#include "source/snapshot/table_pass.h"

#include <algorithm>

namespace binwake::snapshot {
namespace {

// Visits each row's values of Child::columns, until `visit` returns false. Returns whether it never
// did.
bool visit_child_rows(const TableQuery& query, const RowBlock& block, const auto& visit) {
  ResultSetDecoder decoder(*query.table, query.columns, block.types);
  std::vector<Value> values;
  for (Cursor cells(block.cells.view()); !cells.empty();) {
    cascade::pick_values(decoder.read(cells), query.child_columns, values);
    if (!visit(Row(values))) {
      return false;
    }
  }
  return true;
}

// The destination may spare a topic from this job, and a sweep in its place must not undo that.
bool would_have_deleted(engine::Reconciler* reconciler, const TablePtr& table,
                        const SnapshotJob& job) {
  if (reconciler == nullptr) {
    return false;
  }
  const auto readiness = reconciler->prepare(table, job);
  reconciler->reset();
  return readiness != engine::Reconciler::Readiness::kUnneeded;
}

}  // namespace

cascade::ChildTable* TablePass::child_of(const TableId& id) const {
  return job_context_.cascades != nullptr ? job_context_.cascades->tables().find(id) : nullptr;
}

bool TablePass::will_fill(const TableId& id) const {
  const cascade::ChildTable* table = child_of(id);
  const SnapshotJob& job = open_.job;
  // Only such a job also closes the gap before it.
  return table != nullptr && table->needs_snapshot() && job.kind == SnapshotKind::kIncremental &&
         job.deletes_stale_keys && job.published_rows != JobRows::kNone &&
         job.surrogate_key.empty() && restriction_of(job_context_.context, job, id).empty();
}

// A chunk cannot show that a row of a later chunk, whose delete has cascaded, was its parent.
bool TablePass::needs_single_pass(const TableId& id) const {
  using cascade::Action;
  if (!will_fill(id) || !child_of(id)->is_followed) {
    return false;
  }
  if (child_of(id)->has_moving_keys) {
    return true;
  }
  const std::vector<cascade::ForeignKey>& keys = child_of(id)->child.foreign_keys;
  return std::ranges::count(keys, Action::kCascade, &cascade::ForeignKey::on_delete) > 0 &&
         std::ranges::any_of(keys, [&](const cascade::ForeignKey& key) {
           return key.parent == id && key.on_delete != Action::kNone;
         });
}

TablePass::Start TablePass::start(const TablePtr& table) {
  using enum engine::Reconciler::Readiness;
  const SnapshotJob& job = open_.job;
  const stream::Context& context = job_context_.context;
  const bool is_captured = context.options.selection.has_table(table->id);
  if (table_ != open_.progress.table) {
    reset();
    if (job.published_rows == JobRows::kNone) {
      open_.restart_table();
    }
    const bool deletes =
        job.deletes_stale_keys && is_captured && restriction_of(context, job, table->id).empty();
    will_delete_ = deletes && open_.progress.after.empty();
    if (deletes && !will_delete_ &&
        would_have_deleted(job_context_.listener.reconciler(), table, job)) {
      job_context_.request_sweep(table->id);
    }
    table_ = open_.progress.table;
  }
  if (!is_ready_) {
    const bool compares = will_delete_ || (is_captured && job.published_rows != JobRows::kAll);
    reconciler_ = compares ? job_context_.listener.reconciler() : nullptr;
    const auto readiness = reconciler_ != nullptr ? reconciler_->prepare(table, job) : kUnneeded;
    if (readiness == kLoading) {
      return Start::kWait;
    }
    is_ready_ = true;
    will_delete_ = will_delete_ && readiness == kReady;
    publishes_ = is_captured && (readiness == kReady || job.published_rows == JobRows::kAll);
  }
  const cascade::ChildTable* child = child_of(table->id);
  if (publishes_ || (will_fill(table->id) && child->is_followed && child->child.is_indexed())) {
    return Start::kRead;
  }
  if (will_fill(table->id)) {
    job_context_.cascades->index().reset(*child_of(table->id), cascade::Status::kCurrent);
    job_context_.cascades->tables().recount();
  }
  return Start::kSkip;
}

void TablePass::reset() {
  if (reconciler_ != nullptr) {
    std::exchange(reconciler_, nullptr)->reset();
  }
  table_.reset();
  is_ready_ = will_delete_ = false;
  publishes_ = true;
}

cascade::ChildTable* TablePass::filled_table(const TableId& id) const {
  cascade::ChildTable* table = child_of(id);
  return table != nullptr && table->status == cascade::Status::kFilling &&
                 table->job == open_.job.uid
             ? table
             : nullptr;
}

void TablePass::begin_filling(const TableQuery& query) {
  const TableId& id = query.table->id;
  if (will_fill(id) && filled_table(id) == nullptr && open_.progress.after.empty()) {
    job_context_.cascades->index().reset(*child_of(id), cascade::Status::kFilling, open_.job.uid);
  }
}

bool TablePass::is_outdated(const TableQuery& query, const RowBlock& block,
                            const cascade::Window& window) const {
  const cascade::ChildTable* table = child_of(query.table->id);
  if (window.has_overflowed || table == nullptr) {
    return true;
  }
  return !window.values.empty() && !visit_child_rows(query, block, [&](Row row) {
    return !job_context_.cascades->is_cascaded(*table, window, row);
  });
}

void TablePass::index(const TableQuery& query, const RowBlock& block,
                      const cascade::Window* window) {
  cascade::ChildTable* table = filled_table(query.table->id);
  if (table == nullptr || !table->is_followed || !table->child.is_indexed()) {
    return;
  }
  if (query.child_signature != table->child.signature) {
    job_context_.cascades->tables().mark_stale(*table);
    return;
  }
  // No comparison follows a full snapshot, so an undo may not take away what the stream has added.
  const bool may_exist = window != nullptr && open_.job.kind == SnapshotKind::kInitial;
  visit_child_rows(query, block, [&](Row row) {
    if (window == nullptr || window->keys.empty() ||
        !window->keys.contains(cascade::CascadeIndex::identity_of(table->child, row))) {
      job_context_.cascades->index().add(*table, row, may_exist);
    }
    return true;
  });
}

void TablePass::finish_filling(const TableId& id) {
  if (cascade::ChildTable* table = filled_table(id)) {
    job_context_.cascades->index().finish_filling(*table);
    job_context_.cascades->tables().recount();
  }
}

bool TablePass::delete_stale_keys() {
  if (!will_delete_) {
    job_context_.request_sweep(open_.job.tables.at(open_.progress.table));
    return true;
  }
  const Position& position = job_context_.streamer.position();
  return job_context_.listener.reconciler()->delete_stale_keys(
      {.epoch_micros = job_context_.context.clock.epoch_millis() * 1000,
       .file = position.in_log.file,
       .offset = position.in_log.offset});
}

}  // namespace binwake::snapshot
