#pragma once

#include "worker/coordinator.h"

namespace binwake::worker {

// Keeps the status records of this worker's connectors true. It writes whatever the board does not
// show, so it also mends what was lost, or written late by an earlier worker.
class StatusWriter {
 public:
  StatusWriter(const Board& board, Coordinator& coordinator)
      : board_(board), coordinator_(coordinator) {}

  void write(const std::string& name, const Card& card, const std::optional<State>& connector,
             const std::optional<State>& task);
  // For a connector that has been deleted.
  void erase(const std::string& name, const Card& card);
  // To be called before each round.
  void forget_old_posts();

 private:
  void post(const Record& record);

  const Board& board_;
  Coordinator& coordinator_;
  // What is on its way to the board, by key.
  std::map<std::string, std::pair<std::optional<std::string>, Instant>> posted_;
};

}  // namespace binwake::worker
