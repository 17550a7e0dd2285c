#include "commands/apply/apply_worker.h"

#include <algorithm>

namespace binwake::apply {
namespace {

Origin origin_of(const Event& event) {
  const ChangePosition& position = event.position;
  return {.epoch_micros = position.epoch_micros,
          .gtid = position.gtid,
          .file = position.in_log.file,
          .offset = position.in_log.offset};
}

}  // namespace

Row ApplyWorker::TablePlan::with_blanks(std::span<Value> row) const {
  for (size_t i = 0; !row.empty() && i < blank_columns.size(); ++i) {
    row[blank_columns[i]] = {.state = Value::State::kPresent};
  }
  return row;
}

ApplyWorker::TablePlan& ApplyWorker::plan_of(const TablePtr& table) {
  if (const auto found = plans_.find(table.get()); found != plans_.end()) {
    return found->second;
  }
  TablePlan plan{table, destination_->traits_of(table), destination_->cascade_role_of(table->id)};
  for (const Column& column : table->columns) {
    const ColumnRule* mask = context_.spec.mask_of(*table, column.name);
    const bool is_blank = mask != nullptr && !mask->hashes();
    if (is_blank) {
      plan.blank_columns.push_back(plan.is_taken.size());
    }
    plan.is_taken.push_back(!is_blank && !context_.spec.column_of(*table, column.name).empty());
  }
  plan.is_left_to_cascades = is_left_to_cascades(plan.cascades);
  return plans_[table.get()] = std::move(plan);
}

// The connector cannot follow a cascade into a table with no key, or one that only the target has.
// The target can, if it gets the change that starts the cascade and still has the rows in between.
bool ApplyWorker::is_left_to_cascades(const replica::CascadeRole& role) const {
  if (!role.is_parent || !role.is_child) {
    return false;
  }
  std::set<TableId> unseen_ancestors = role.ancestors;
  std::set<TableId> unfollowed_descendants = role.descendants;
  for (const auto& [id, table] : context_.history.catalog().tables()) {
    if (context_.history.follows(id)) {
      const TableId target = context_.spec.naming.table(id);
      unseen_ancestors.erase(target);
      if (!table->key.empty()) {
        unfollowed_descendants.erase(target);
      }
    }
  }
  return unseen_ancestors.empty() && !unfollowed_descendants.empty();
}

const FormsNote* ApplyWorker::forms_of(const Event& event) const {
  return context_.history.lookahead().forms_at(event.stamp.epoch_nanos);
}

void ApplyWorker::write(TablePlan& plan, const Event& before, const Event& after,
                        replica::WriteMode mode) {
  const Table& table = *plan.table;
  const FormsNote* forms = forms_of(after);
  before_.expect(before, forms_of(before));
  after_.expect(after, forms);
  const RowChange change{
      .operation = &before == &after ? after.operation : Operation::kUpdate,
      .before = after.operation == Operation::kDelete
                    ? before_.read_deleted(before, table, plan.is_taken,
                                           context_.history.catalog().earlier_definitions(table))
                    : before_.read(before.before, before.parts, table, plan.is_taken),
      .after = plan.with_blanks(after_.read(after.after, after.parts, table, plan.is_taken)),
      .number = after.position.row};
  if (change.before.empty() && std::ranges::any_of(plan.traits.written_columns, [&](size_t i) {
        return change.after[i].state == Value::State::kAbsent;
      })) {
    // Connect only.
    throw Error(
        "a new row has unavailable.value.placeholder for a value. Set binlog_row_image=FULL on the "
        "source; if the value really is that text, give --set unavailable.value.placeholder=OTHER");
  }
  if (!change.after.empty()) {
    const LossyForms* noted = forms != nullptr ? &forms->lossy : nullptr;
    const auto [check, is_new] =
        plan.checks.try_emplace({after.producer, noted}, table, plan.is_taken,
                                context_.topic_source.format, after.producer, noted);
    if (is_new) {
      check_producer(after.producer, context_.topic_source, context_.spec, context_.log);
    }
    check->second.run(change.after, after.operation, context_.spec, context_.log);
  }
  send(plan.table, change, origin_of(after), mode);
}

void ApplyWorker::erase(const TablePlan& plan, const Event& event) {
  const Table& table = *plan.table;
  // A stale record's row is out of date, so only the record's own key says what has gone.
  std::vector<size_t> columns = context_.spec.selection.key_columns_of(table);
  if (!event.is_stale_delete() && !table.key.empty()) {
    columns.clear();
    for (const std::string& name : table.key) {
      columns.push_back(table.find_column(name).value());
    }
  }
  before_.expect(event, forms_of(event));
  const Row row = before_.read_key(event, table, columns, plan.is_taken);
  if (row.empty()) {
    context_.log.warn_once(
        "table {} has deletes under an earlier key, or under one that the target lacks, which are "
        "skipped. Check it with binwake verify, whose --repair-sql removes any extra rows",
        table.id.to_string());
    return;
  }
  Origin origin = origin_of(event);
  origin.checks_foreign_keys = false;
  send(plan.table, {.operation = Operation::kDelete, .before = row, .number = event.position.row},
       origin, {.may_lack_rows = true, .has_only_key = true});
}

void ApplyWorker::send(const TablePtr& table, const RowChange& change, const Origin& origin,
                       replica::WriteMode mode) {
  destination_->set_write_mode(mode);
  pipeline_.begin_rows(table, origin);
  pipeline_.row(change);
  source_epoch_micros_ = origin.epoch_micros;
  rows_per_commit_ = std::min(rows_per_commit_, context_.rejections.rows_per_commit(table->id));
  ++uncommitted_rows_;
}

void ApplyWorker::truncate(const TablePtr& table, const Event& event) {
  commit();
  pipeline_.truncate(table, origin_of(event));
}

void ApplyWorker::delete_all(const TablePtr& table, const Event& event) {
  const Origin origin = origin_of(event);
  pipeline_.begin_transaction(origin);
  pipeline_.truncate(table, origin);
  pipeline_.end_transaction(origin);
}

void ApplyWorker::commit() {
  for (DataTopic* topic : topics_) {
    if (std::exchange(topic->has_unstored_progress, false)) {
      destination_->set_position(topic->position_name(), topic->progress.to_json());
    }
  }
  // The named positions take the place of an offset.
  pipeline_.checkpoint_now(Offset());
  uncommitted_rows_ = 0;
  rows_per_commit_ = RejectionTracker::kRowsPerCommitMax;
  if (const int64_t epoch_micros = std::exchange(source_epoch_micros_, 0); epoch_micros != 0) {
    context_.topic_source.metrics->record_transaction(epoch_micros);
  }
}

void ApplyWorker::finish() {
  commit();
  topics_.clear();
}

}  // namespace binwake::apply
