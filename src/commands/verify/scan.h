#pragma once

#include <future>

#include "commands/verify/listener.h"
#include "commands/verify/progress.h"
#include "commands/verify/replica_monitor.h"

namespace binwake::verify {

// Runs `work` for both servers concurrently.
template <typename Work>
auto on_both_sides(const Work& work) {
  auto of_target = std::async(std::launch::async, work, kTarget);
  auto of_source = work(kSource);
  return PerSide<decltype(of_source)>{std::move(of_source), of_target.get()};
}

// The state that all steps of one table's comparison share.
struct Context {
  const Options& options;
  const Plan& plan;
  PerSide<std::unique_ptr<TableReader>> readers;
  ReplicaMonitor& monitor;
  Progress& progress;
  Listener& listener;
  TableOutcome& outcome;

  void report(const Difference& difference) const {
    outcome.differences.at(difference.kind) += difference.copies;
    listener.on_difference(plan, difference);
  }
};

// Compares all rows of a table, and reports those that differ.
void scan_table(const Context& context);

}  // namespace binwake::verify
