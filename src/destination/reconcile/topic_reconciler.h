#pragma once

#include "destination/reconcile/removal_policy.h"
#include "destination/reconcile/table_topics.h"
#include "engine/reconciler.h"

namespace binwake::reconcile {

// The reconciler of a table's topics with a snapshot's rows. While it is active, the destination
// shows it each batch before it is sent, and each row that a snapshot has read.
class TopicReconciler final : public engine::Reconciler {
 public:
  // Everything given has to outlive it.
  TopicReconciler(const PipelineSpec& spec, TableTopics& topics, const RemovalPolicy& policy,
                  Publisher& publisher, Log& log)
      : spec_(spec), topics_(topics), policy_(policy), publisher_(publisher), log_(log) {}

  Readiness prepare(const TablePtr& table, const SnapshotJob& job) override;
  bool delete_stale_keys(const Origin& origin) override;
  void reset() override { pass_.reset(); }

  [[nodiscard]] bool is_reading(const TableId& id) const {
    return pass_ && pass_->table.table->id == id;
  }
  void observe(const RecordBatch& batch);
  // Whether a truncate event has to precede the table's rows. It is true only once.
  bool take_truncate();
  // Whether to publish a snapshot's row, whose records are those from `first` on.
  bool admits_row(const RecordBatch& batch, size_t first);

 private:
  struct Pass {
    PublishedTable table;
    JobRows rows = JobRows::kAll;
    bool deletes = false;
    bool publishes_lacking_rows = false;
    // For a table with no key, whose rows all come again after a truncate event.
    bool owes_truncate = false;
    // A row has been skipped.
    bool has_unknown_key = false;
    // The topics lack a row's key, and do not get it.
    bool leaves_out_rows = false;
    // The records being sent are the sweep's own deletes.
    bool is_deleting = false;
    std::unique_ptr<Sweep> sweep;
  };

  // False if there is nothing to compare.
  bool begin(const TablePtr& table, const SnapshotJob& job);
  bool plan_keyless(const std::vector<kafka::TopicExtent>& extents, const SnapshotJob& job);
  Readiness load();
  bool warn_if_keys_are_unsure();
  void report();
  void warn_of_refusal(const kafka::ReadRefused& refusal, const TableId& id);

  const PipelineSpec& spec_;
  TableTopics& topics_;
  const RemovalPolicy& policy_;
  Publisher& publisher_;
  Log& log_;
  std::optional<Pass> pass_;
};

}  // namespace binwake::reconcile
