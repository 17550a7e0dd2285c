#pragma once

#include <optional>
#include <string>

#include "base/log.h"
#include "commands/verify/verifier.h"
#include "destination/verify/reader.h"

namespace binwake::verify {

// A point in the source's log that the target has to reach.
struct Watermark {
  // The end of the log. Absent if the source has no binlog, or this user may not read its position.
  std::optional<Position> end;
  // When the log was first seen to end there.
  Instant since;
};

// Tells when the target has applied everything that the source had at a watermark.
class ReplicaMonitor {
 public:
  ReplicaMonitor(MysqlSession& source, Reader& target, const Options& options, Clock& clock,
                 Log& log, std::stop_token stop);

  // A watermark that covers all that has been read from the source so far.
  Watermark watermark();
  [[nodiscard]] bool has_passed(const Watermark& watermark) const;
  // Whether the source has logged nothing since the watermark, and for at least `duration`.
  bool is_source_idle(const Watermark& watermark, Millis duration);

  // The deadline of a wait that starts now. After a timeout, the deadline is immediate until the
  // replica has passed the watermark that it missed.
  Instant deadline();
  void record_timeout(const Watermark& watermark);
  // Waits until the target passes a new watermark, or until the deadline.
  void catch_up();

  [[nodiscard]] Instant now() const { return clock_.now(); }
  void pause(Millis duration);

 private:
  [[nodiscard]] Millis assumed_lag() const;

  mysql::Connection& source_;
  const mysql::Server& server_;
  const Options& options_;
  Clock& clock_;
  Log& log_;
  std::stop_token stop_;
  Watermark latest_;
  std::optional<ReplicaPosition> position_;
  std::optional<Watermark> missed_;
};

}  // namespace binwake::verify
