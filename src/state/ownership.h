#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "state/stores.h"

namespace binwake::state {

// Each instance that claims a connector gets the next epoch, and stamps its history records with
// it. Kafka cannot fence those records, so readers ignore any that follow a record of a later
// epoch.

// 0 for an unstamped record.
uint64_t epoch_of(std::string_view record);

// Whether this is the first record of an epoch. The claim cannot start the epoch: the previous
// instance may commit until it is fenced, and its records must count.
bool is_epoch_start(std::string_view record, const std::string& topic_prefix);

// Decides which instance owns a connector: the last to claim it. Kafka's fencing cannot decide
// that, because each producer start fences the other instance, and a timeout looks the same.
class Ownership {
 public:
  explicit Ownership(const std::string& topic_prefix);

  // The first call writes the claim. Later calls throw Fenced if another instance has claimed
  // since.
  void verify(HistoryStore& history);
  // Call after fencing and a second `verify`. Returns a history that stamps each appended record
  // with this instance's epoch.
  [[nodiscard]] std::shared_ptr<HistoryStore> begin_epoch(
      std::shared_ptr<HistoryStore> history) const;

 private:
  // Claims are stored in the history under another connector's name, so all readers skip them.
  std::string topic_prefix_;
  std::string source_;
  std::string claim_;
  bool has_claimed_ = false;
  uint64_t epoch_ = 0;
};

}  // namespace binwake::state
