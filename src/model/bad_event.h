#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/error.h"

namespace binwake {

// One event, or one row, that cannot be published.
struct BadEvent {
  enum class Kind : uint8_t {
    kMissingRows,  // an incident, or a change that was logged as a statement
    kUndecodable,
    kUnknownDefinition,
    kUnreadDdl,
    kUnwritable,
    kTooLarge,
  };

  Kind kind = Kind::kMissingRows;
  std::string place;
  // Its message includes what the user should do next.
  Error cause;
};

// Thrown to stop at a bad event. The message is complete, so callers add nothing to it.
class Blocked : public Error {
 public:
  using Error::Error;
};

// Thrown for a row that the settings cannot publish exactly. It cannot be skipped: the message
// names the column, and the setting that can carry its value. The caller adds the row's position.
class ValueRefused : public Blocked {
 public:
  using Blocked::Blocked;
};

// The history's record of a bad event.
struct SkipNote {
  enum class State : uint8_t { kBlocked, kAllowed, kSkipped };

  State state = State::kBlocked;
  std::string place;
  std::string cause;
  // Absent in a note that an earlier release has stored.
  std::optional<Fault> fault;
};

}  // namespace binwake
