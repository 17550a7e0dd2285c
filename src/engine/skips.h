#pragma once

#include <map>
#include <set>

#include "base/log.h"
#include "engine/state_store.h"

namespace binwake::engine {

// Decides at each bad event between a skip and a stop, and keeps the record of both.
class Skips {
 public:
  Skips(const std::set<BadEvent::Kind>& tolerated, Log& log) : tolerated_(tolerated), log_(log) {}

  // Takes the history's notes in order.
  void restore(const SkipNote& note);
  // Returns for a skip, and throws Blocked for a stop.
  void skip_or_stop(const BadEvent& bad_event, StateStore& store, const Position& position);
  [[nodiscard]] bool is_skipped(const std::string& place, const Fault& fault) const;

 private:
  const std::set<BadEvent::Kind>& tolerated_;
  Log& log_;
  // By place and fault, since a place comes again on another server.
  std::map<std::pair<std::string, Fault>, SkipNote::State> states_;
  uint64_t count_ = 0;
};

}  // namespace binwake::engine
