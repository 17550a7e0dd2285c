#pragma once

#include <map>
#include <memory>
#include <set>

#include "commands/apply/history_applier.h"
#include "commands/apply/image_reader.h"
#include "commands/apply/loss_checks.h"
#include "commands/apply/topic.h"
#include "engine/pipeline.h"

namespace binwake::apply {

// Turns events into typed changes for one of the destination's writers, on one thread at a time. It
// commits rows and their topics' progress in the same transaction.
class ApplyWorker {
 public:
  // What all workers share. Nothing in it changes while any of them runs.
  struct Context {
    const TopicSource& topic_source;
    const PipelineSpec& pipeline;
    const replica::Spec& spec;
    const HistoryApplier& history;
    const RejectionTracker& rejections;
    Log& log;
  };

  // One definition, and how its rows go to the target.
  struct TablePlan {
    TablePtr table;
    replica::TableTraits traits;
    replica::CascadeRole cascades;
    // By column: the replica needs its values.
    std::vector<bool> is_taken;
    // The columns that get a blank, so that their fields need not be read.
    std::vector<size_t> blank_columns;
    // The target has to cascade through this table's rows, so cascaded deletes are left to it.
    bool is_left_to_cascades = false;
    std::map<std::pair<Producer, const LossyForms*>, AmbiguityCheck> checks;

    // Makes those columns present in `row`, unless it is empty.
    [[nodiscard]] Row with_blanks(std::span<Value> row) const;
  };

  ApplyWorker(const Context& context, std::shared_ptr<replica::ReplicaDestination> destination,
              const std::stop_token& stop)
      : context_(context),
        destination_(std::move(destination)),
        pipeline_(context.pipeline, *destination_, context.log, stop),
        state_(pipeline_.open()) {}

  [[nodiscard]] const Context& context() const { return context_; }
  engine::StateStore& state() { return *state_; }
  [[nodiscard]] uint64_t rows() const { return destination_->records_made(); }

  TablePlan& plan_of(const TablePtr& table);
  // Call after DDL.
  void forget_tables() { plans_.clear(); }
  // This worker owns the topic until the next `finish`.
  void adopt(DataTopic& topic) { topics_.insert(&topic); }

  // `before` and `after` are the same event, except for the delete and insert of a changed key.
  void write(TablePlan& plan, const Event& before, const Event& after, replica::WriteMode mode);
  // Deletes the row that a derived record or a snapshot's row names, if the target has it. That
  // does not cascade: the key may only have changed, and each child has its own record.
  void erase(const TablePlan& plan, const Event& event);
  // Commits what came before it.
  void truncate(const TablePtr& table, const Event& event);
  // Empties the table in the open transaction.
  void delete_all(const TablePtr& table, const Event& event);

  [[nodiscard]] bool is_commit_due() const { return uncommitted_rows_ >= rows_per_commit_; }
  void commit();
  void finish();

 private:
  [[nodiscard]] bool is_left_to_cascades(const replica::CascadeRole& role) const;
  [[nodiscard]] const FormsNote* forms_of(const Event& event) const;
  void send(const TablePtr& table, const RowChange& change, const Origin& origin,
            replica::WriteMode mode);

  Context context_;
  std::shared_ptr<replica::ReplicaDestination> destination_;
  engine::Pipeline pipeline_;
  engine::StateStore* state_;
  std::set<DataTopic*> topics_;
  std::map<const Table*, TablePlan> plans_;
  ImageReader before_{context_.topic_source.format.types};
  ImageReader after_{context_.topic_source.format.types};
  // These three count from the last commit.
  uint64_t uncommitted_rows_ = 0;
  uint64_t rows_per_commit_ = RejectionTracker::kRowsPerCommitMax;
  int64_t source_epoch_micros_ = 0;
};

}  // namespace binwake::apply
