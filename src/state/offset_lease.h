#pragma once

#include <mutex>
#include <thread>

#include "base/clock.h"
#include "state/stores.h"

namespace binwake::state {

constexpr Millis kLeaseTime{15'000};

// A lease in the stored offset, so that nobody moves the offset while the connector runs. It needs
// no extra topic, group or ACL. Its holder writes the offset only through it.
class OffsetLease {
 public:
  // Reads the offset, and leases it if there is one. Unless `renews_itself`, the caller must store
  // the offset often enough to renew the lease.
  OffsetLease(OffsetStore& store, std::string key, Clock& clock, bool renews_itself);
  ~OffsetLease();

  // As last read or stored, without the lease.
  [[nodiscard]] std::optional<std::string> offset();
  // Throws if the offset was moved after the lease had expired.
  void write(const std::string& value);

 private:
  void renew_loop(const std::stop_token& stop);
  void renew_if_due();
  [[nodiscard]] Millis now() const;
  [[nodiscard]] bool may_have_expired() const;
  bool is_still_ours();

  OffsetStore& store_;
  const std::string key_;
  Clock& clock_;
  std::mutex mutex_;
  std::optional<std::string> offset_;  // guarded by mutex_
  Millis expiry_{0};                   // guarded by mutex_
  bool is_lost_ = false;               // guarded by mutex_
  // A separate thread, because the connector's thread may block on the source or the sink.
  std::jthread renewer_;
};

}  // namespace binwake::state
