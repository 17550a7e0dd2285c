#pragma once

#include "base/clock.h"
#include "model/kafka_options.h"

namespace binwake::kafka {

// Decides when to flush requests that are not full. librdkafka's own linger is set long, as a
// backstop, because its thread spins while a record past that linger waits behind a request.
class Linger {
 public:
  // Takes over linger.ms, and replaces it in the client's settings.
  explicit Linger(SinkOptions& options);

  // A flush or an acknowledgement shows that records are moving.
  void on_progress(Instant now);
  void on_sent(size_t records, size_t bytes);

  [[nodiscard]] bool has_half_the_queue_waiting() const;
  // Call while the queue is full. Records spread over many partitions fill no request, so the queue
  // stalls. After a stall, this returns true for a while.
  bool needs_flush(Instant now);
  [[nodiscard]] bool has_passed_since(Instant sent, Instant now) const;

 private:
  const SinkOptions& options_;
  Millis wanted_{0};
  Instant last_progress_;
  Instant flushing_until_;
  size_t records_since_ = 0;
  size_t bytes_since_ = 0;
};

}  // namespace binwake::kafka
