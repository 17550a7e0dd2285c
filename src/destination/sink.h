#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "destination/reconcile/topic_access.h"
#include "destination/topic_limits.h"
#include "engine/destination.h"
#include "model/connector_metrics.h"
#include "model/record.h"
#include "state/stores.h"

namespace binwake::destination {

// Ordered output for record batches, which counts their acknowledgements. Throws DeliveryError.
class Sink {
 public:
  Sink() = default;
  Sink(const Sink&) = delete;
  Sink& operator=(const Sink&) = delete;
  virtual ~Sink() = default;

  // Takes the batch's contents and leaves it empty. Waits while too much is unacknowledged.
  virtual void send(RecordBatch& batch) = 0;
  // Processes pending acknowledgements and failures, without blocking.
  virtual void poll() = 0;
  // Sends what is being held back to fill a request, without waiting for acknowledgements.
  virtual void send_lingering() {}
  // Waits until all that was sent is acknowledged, or until a pipe's reader has stopped reading.
  virtual void drain() = 0;

  // How many batches, from the first on, are fully acknowledged. Still valid after a failure.
  [[nodiscard]] virtual uint64_t acknowledged() const = 0;
  [[nodiscard]] virtual QueueMetrics queue() const { return {}; }
  // Makes what is acknowledged survive a crash of this machine.
  virtual void sync() {}
  // Null for a sink that takes any record.
  virtual SinkTopics* topics() { return nullptr; }
};

// A connector's sink, stores and signal channels. Without stores, the connector keeps no state and
// waits for no acknowledgement.
struct Outputs {
  std::unique_ptr<Sink> sink;
  std::shared_ptr<state::OffsetStore> offsets;
  std::shared_ptr<state::HistoryStore> history;
  std::vector<std::unique_ptr<engine::SignalChannel>> signals;
  // Null if what the sink has written cannot be read back.
  std::shared_ptr<const reconcile::TopicAccess> topics;
};

}  // namespace binwake::destination
