#include "destination/republisher.h"

#include <algorithm>

#include "encode/debezium/table_plan.h"
#include "model/setting_ids.h"
#include "source/snapshot/job_registry.h"

namespace binwake::destination {

std::vector<SnapshotJob> Republisher::plan_jobs(const engine::Tables& tables) {
  const Selection& selection = options_.source.selection;
  std::vector<SnapshotJob> jobs;
  for (const auto& [id, table] : tables) {
    if (!options_.republishes || !selection.has_table(id) ||
        !matches_any(options_.format.republished_tables, id.to_string())) {
      continue;
    }
    const Topic topic;
    const debezium::TablePlan plan(table, topic, selection, options_.format, published_, log_);
    if (plan.corrected_key_columns.empty() && !plan.has_all_new_keys()) {
      log_.info("table {} has no outdated keys, and needs no {}", id.to_string(),
                setting::kRepublishTables);
      continue;
    }
    const bool may_collide =
        !plan.has_all_new_keys() &&
        std::ranges::any_of(plan.corrected_key_columns, [](const auto& column) {
          return column.form.flag != &LossyForms::wrapped_unsigned;
        });
    jobs.push_back(
        {.uid = fmt::format("republish {} {}", published_.period_count(), id.to_string()),
         .signal_id = std::string(snapshot::kRecoverySignal),
         .kind = SnapshotKind::kIncremental,
         .tables = std::vector<TableId>(may_collide ? 2 : 1, id)});
    tables_[jobs.back().uid] = id;
    log_.info("table {} is published again, under its new keys", id.to_string());
  }
  return jobs;
}

void Republisher::on_progress(const Offset& offset) {
  for (const SnapshotProgress& progress : offset.snapshots) {
    if (const auto found = tables_.find(progress.uid);
        found != tables_.end() && progress.table > 0) {
      published_.on_old_keys_deleted(found->second);
    }
  }
}

void Republisher::on_job_end(const JobEnd& end) {
  if (const auto found = tables_.find(end.uid);
      found != tables_.end() && end.outcome == JobEnd::Outcome::kDone) {
    published_.on_republished(found->second);
  }
}

}  // namespace binwake::destination
