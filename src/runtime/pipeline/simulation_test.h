#pragma once

#include "engine/pipeline.h"
#include "runtime/pipeline/delivery_checker_test.h"
#include "runtime/pipeline/destination_harness_test.h"
#include "runtime/pipeline/simulated_source_test.h"

namespace binwake::pipeline::simulation {

using MakeHarness = std::function<std::unique_ptr<DestinationHarness>(Random&, FaultInjector&)>;

// One seeded run: the real engine between a simulated source and a destination. Process follows
// process, each from what the one before has stored, until one gets to the end.
class Simulation {
 public:
  Simulation(const Workload& workload, const MakeHarness& make_harness, uint64_t seed,
             Coverage& coverage)
      : workload_(workload),
        coverage_(coverage),
        random_(seed),
        faults_(random_, coverage),
        database_(workload, random_),
        harness_(make_harness(random_, faults_)),
        checker_(workload, database_, harness_->is_transactional()) {
    log_.set_level(Log::Level::kError);
    options_.format.topic_prefix = "p";
    options_.format.key.with_schema = options_.format.value.with_schema = false;
    options_.format.transaction_metadata = random_.one_in(4);
    options_.heartbeat_interval = Millis(random_.one_in(2) ? 700 : 0);
    options_.batch_records_max = random_.between(1, 5);
    options_.keeps_lease = random_.one_in(2);
    if (harness_->is_transactional()) {
      options_.transaction_timeout = Millis(3000);
    }
  }

  // Throws Violation.
  void run() {
    for (unsigned restarts = 0; !run_process(); ++restarts) {
      if (restarts == FaultInjector::kFaultsMax) {
        throw Violation("the pipeline does not finish, though nothing fails any more: {}",
                        last_failure_);
      }
      if (random_.one_in(2)) {
        harness_->cut_power();
      }
    }
    harness_->cut_power();
    const auto destination = harness_->open(options_, clock_, log_);
    engine::Pipeline pipeline(options_, *destination, log_);
    checker_.check_complete(restore_and_check(pipeline, *destination));
  }

 private:
  StoredState restore_and_check(engine::Pipeline& pipeline, engine::Destination& destination) {
    engine::StateStore& store = *pipeline.open();
    const std::optional<engine::Checkpoint> checkpoint = store.load_checkpoint();
    StoredState state{.output = harness_->read_output()};
    if (checkpoint) {
      state.offset = checkpoint->offset;
    }
    const auto restore = [&](const HistoryRecord& record) {
      destination.restore(record);
      if (record.role == HistoryRole::kNote) {
        state.notes.push_back(record.note);
      } else {
        state.ddl_positions.insert(DatabaseModel::from_position(record.position));
      }
    };
    store.read_history(restore, [&](const ColumnNote& note) { destination.restore_note(note); });
    destination.start(checkpoint);
    checker_.check(state);
    return state;
  }

  void record_coverage(const Offset& offset) {
    if (offset.partly) {
      ++coverage_["resume inside a transaction"];
    }
    if (!offset.snapshots.empty() && !offset.snapshots.front().after.empty()) {
      ++coverage_["resume inside a table"];
    }
  }

  // Returns whether it got to the end.
  bool run_process() {
    const auto destination = harness_->open(options_, clock_, log_);
    engine::Pipeline pipeline(options_, *destination, log_);
    pipeline.start_workers(random_.below(3), clock_);
    const StoredState state = restore_and_check(pipeline, *destination);
    record_coverage(state.offset.value_or(Offset()));
    SimulatedSource source({workload_, database_, random_, clock_, faults_}, pipeline, state.offset,
                           state.notes);
    try {
      return pipeline.run([&] { source.run(); });
    } catch (const Crash&) {
      return false;
    } catch (const DeliveryError& error) {
      last_failure_ = error.what();
      return false;
    }
  }

  const Workload& workload_;
  Coverage& coverage_;
  Random random_;
  FaultInjector faults_;
  DatabaseModel database_;
  std::unique_ptr<DestinationHarness> harness_;
  DeliveryChecker checker_;
  SimulatedClock clock_;
  Log log_;
  std::string last_failure_;
  PipelineSpec options_;
};

}  // namespace binwake::pipeline::simulation
