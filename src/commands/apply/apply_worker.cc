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

ApplyWorker::TablePlan& ApplyWorker::plan_of(const TablePtr& table) {
  if (const auto found = plans_.find(table.get()); found != plans_.end()) {
    return found->second;
  }
  TablePlan plan{table, destination_->traits_of(table), destination_->cascade_role_of(table->id)};
  for (const Column& column : table->columns) {
    plan.is_taken.push_back(!context_.spec.column_of(*table, column.name).empty());
  }
  return plans_[table.get()] = std::move(plan);
}

void ApplyWorker::write(TablePlan& plan, const Event& before, const Event& after,
                        replica::WriteMode mode) {
  const Table& table = *plan.table;
  const RowChange change{
      .operation = &before == &after ? after.operation : Operation::kUpdate,
      .before = after.operation == Operation::kDelete
                    ? before_.read_deleted(before, table, plan.is_taken,
                                           context_.history.catalog().earlier_definitions(table))
                    : before_.read(before.before, before.parts, table, plan.is_taken),
      .after = after_.read(after.after, after.parts, table, plan.is_taken),
      .number = after.position.row};
  if (change.before.empty() && std::ranges::any_of(plan.traits.written_columns, [&](size_t i) {
        return change.after[i].state == Value::State::kAbsent;
      })) {
    throw Error(
        "a new row has unavailable.value.placeholder for a value. Set binlog_row_image=FULL on the "
        "source; if the value really is that text, give --set unavailable.value.placeholder=OTHER");
  }
  if (!change.after.empty()) {
    const LossyForms* noted = context_.history.lookahead().forms_at(after.stamp.epoch_nanos);
    plan.checks
        .try_emplace({after.producer, noted}, table, plan.is_taken, context_.topic_source.format,
                     after.producer, noted)
        .first->second.run(change.after, after.operation, context_.spec, context_.log);
  }
  destination_->set_write_mode(mode);
  pipeline_.begin_rows(plan.table, origin_of(after));
  pipeline_.row(change);
  source_epoch_micros_ = after.position.epoch_micros;
  rows_per_commit_ = std::min(rows_per_commit_, context_.rejections.rows_per_commit(table.id));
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
