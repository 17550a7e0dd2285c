#include "destination/reconcile/topic_reconciler.h"

#include <algorithm>

#include "model/setting_ids.h"

namespace binwake::reconcile {

engine::Reconciler::Readiness TopicReconciler::prepare(const TablePtr& table,
                                                       const SnapshotJob& job) {
  Readiness readiness = Readiness::kUnneeded;
  try {
    if (is_reading(table->id) || begin(table, job)) {
      readiness = load();
    }
  } catch (const kafka::ReadRefused& refusal) {
    warn_of_refusal(refusal, table->id);
  }
  if (readiness == Readiness::kUnneeded) {
    reset();
  }
  return readiness;
}

bool TopicReconciler::begin(const TablePtr& table, const SnapshotJob& job) {
  reset();
  if (!topics_.are_readable()) {
    return false;
  }
  publisher_.settle();
  Pass& pass = pass_.emplace(Pass{topics_.describe(table), job.published_rows});
  if (pass.table.route.kind != TableRoute::Kind::kFixed) {
    return false;
  }
  // Such a job is for a table that has joined the capture. Its topic may be kept on purpose.
  const bool is_unasked = job.is_follow_up && pass.rows == JobRows::kAll &&
                          (policy_.is_undecided() || spec_.removed_rows == RemovedRows::kKeep);
  pass.deletes = job.deletes_stale_keys && !is_unasked;
  std::vector<kafka::TopicExtent> extents = topics_.extents_of(pass.table);
  const bool is_empty = std::ranges::all_of(extents, &kafka::TopicExtent::is_empty);
  if (!pass.table.forms.has_key) {
    return !is_empty && plan_keyless(extents, job);
  }
  pass.deletes = pass.deletes && pass.table.takes_deletes() && !is_empty;
  pass.publishes_lacking_rows = pass.rows != JobRows::kAll &&
                                publishes_existing_rows(spec_.source, table->id) &&
                                (pass.rows == JobRows::kChanged ||
                                 std::ranges::none_of(extents, &kafka::TopicExtent::is_trimmed));
  const bool compares_values = pass.rows == JobRows::kChanged && !is_empty;
  if (!pass.deletes && !pass.publishes_lacking_rows && !compares_values) {
    return false;
  }
  pass.sweep =
      topics_.start_sweep(pass.table, std::move(extents),
                          {policy_.kept_until(table->id), compares_values}, kDerivedByComparison);
  return true;
}

bool TopicReconciler::plan_keyless(const std::vector<kafka::TopicExtent>& extents,
                                   const SnapshotJob& job) {
  Pass& pass = *pass_;
  const TableId& id = pass.table.table->id;
  const bool may_publish_all = pass.rows == JobRows::kAll
                                   ? job.conditions.empty()
                                   : publishes_existing_rows(spec_.source, id);
  if (!job.is_follow_up || !pass.deletes || !may_publish_all || policy_.kept_until(id) ||
      !pass.table.takes_deletes() || !topics_.takes_truncate(pass.table, extents)) {
    return false;
  }
  pass.rows = JobRows::kAll;
  pass.deletes = false;
  pass.owes_truncate = true;
  if (pass.table.route.is_rerouted) {
    pass.sweep = topics_.start_sweep(pass.table, extents, {}, kDerivedByComparison);
  }
  return true;
}

engine::Reconciler::Readiness TopicReconciler::load() {
  Pass& pass = *pass_;
  if (pass.sweep && !pass.sweep->keys->load()) {
    return Readiness::kLoading;
  }
  if (pass.owes_truncate && pass.sweep) {
    const StaleKeys::Counts counts = std::exchange(pass.sweep, nullptr)->keys->count();
    if (counts.of_others + counts.of_unknown_owner > 0) {
      return Readiness::kUnneeded;
    }
  }
  return Readiness::kReady;
}

void TopicReconciler::observe(const RecordBatch& batch) {
  if (!pass_ || !pass_->sweep || pass_->is_deleting) [[likely]] {
    return;
  }
  for (const Record& record : batch.records) {
    if (!record.key.is_null() && pass_->table.route.topics.contains(record.topic->name)) {
      pass_->sweep->keys->see(*batch.view(record.key), batch.view(record.value),
                              avro::headers_in(batch, record));
    }
  }
}

bool TopicReconciler::take_truncate() {
  return pass_ && std::exchange(pass_->owes_truncate, false);
}

bool TopicReconciler::admits_row(const RecordBatch& batch, size_t first) {
  Pass& pass = *pass_;
  // Several records also delete the row's key of an earlier form.
  if (pass.rows == JobRows::kAll || batch.records.size() != first + 1) {
    pass.has_unknown_key |= batch.records.size() == first;
    return true;
  }
  const std::optional<std::string_view> key = batch.view(batch.records.back().key);
  const std::optional<std::string_view> value = batch.view(batch.records.back().value);
  if (!key) {
    return false;
  }
  StaleKeys& keys = *pass.sweep->keys;
  const avro::HeaderReader headers = avro::headers_in(batch, batch.records.back());
  const StaleKeys::Match match = keys.compare(*key, value, headers);
  if (match == StaleKeys::Match::kChanged ||
      (match == StaleKeys::Match::kLacking && pass.publishes_lacking_rows)) {
    return true;
  }
  if (match == StaleKeys::Match::kLacking) {
    keys.restrict_to_shape_of(*key, headers);
    pass.leaves_out_rows = true;
  } else if (pass.deletes) {
    keys.see(*key, value, headers);
  }
  return false;
}

bool TopicReconciler::delete_stale_keys(const Origin& origin) {
  if (take_truncate()) {
    publisher_.publish_truncate(pass_->table.table, origin);
  }
  if (!pass_ || !pass_->deletes) {
    return true;
  }
  Pass& pass = *pass_;
  // DDL whose rows are kept may have passed since the read began.
  pass.sweep->keys->keep_until(policy_.kept_until(pass.table.table->id));
  publisher_.flush();
  if (warn_if_keys_are_unsure()) {
    return true;
  }
  bool is_done = true;
  pass.is_deleting = true;
  try {
    is_done = topics_.delete_some(*pass.sweep, origin);
  } catch (const kafka::ReadRefused& refusal) {
    warn_of_refusal(refusal, pass.table.table->id);
  }
  publisher_.flush();
  pass.is_deleting = false;
  if (is_done) {
    report();
    pass.deletes = false;
  }
  return is_done;
}

// Whether a key that looks stale may be that of a row which the table still has.
bool TopicReconciler::warn_if_keys_are_unsure() {
  const Pass& pass = *pass_;
  const std::string table = pass.table.table->id.to_string();
  if (pass.has_unknown_key) {
    log_.warn(
        "stale keys of table {0} get no delete, since one of its rows has given no record. Once "
        "each row can be published, run {1} {0}",
        table, setting::kSnapshotTable);
    return true;
  }
  if (!pass.leaves_out_rows || !topics_.may_have_other_keys(pass.table)) {
    return false;
  }
  if (const StaleKeys::Counts counts = pass.sweep->keys->count(); counts.stale + counts.kept > 0) {
    log_.warn(
        "stale keys of table {0} get no delete, since its rows may be in the topic under an "
        "earlier spelling of their keys. To publish all rows and delete those keys, run {1} {0}",
        table, setting::kSnapshotTable);
  }
  return true;
}

void TopicReconciler::report() {
  const std::string table = pass_->table.table->id.to_string();
  const StaleKeys::Counts counts = pass_->sweep->keys->count();
  if (pass_->sweep->deleted + counts.kept > 0) {
    log_.info("keys that table {} no longer has: {} deleted, {} kept", table, pass_->sweep->deleted,
              counts.kept);
  }
  if (counts.of_unknown_owner > 0) {
    log_.warn(
        "the topic of table {} has {} keys that the table lacks, and that get no delete, since "
        "their records do not tell whose they are. Delete them by hand if they are its own",
        table, counts.of_unknown_owner);
  }
}

void TopicReconciler::warn_of_refusal(const kafka::ReadRefused& refusal, const TableId& id) {
  log_.warn("cannot compare table {0} with its topic: {1}, and then run {2} {0}", id.to_string(),
            refusal.message(), setting::kSnapshotTable);
}

}  // namespace binwake::reconcile
