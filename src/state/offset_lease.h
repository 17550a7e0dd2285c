#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "base/clock.h"
#include "state/stores.h"

namespace binwake::state {

constexpr Millis kLeaseTime{15'000};

// An offset store wrapper that keeps a lease in the stored offset, so that nobody moves the offset
// while the connector runs. The lease needs no extra topic, group or ACL.
class LeasedOffsets : public OffsetStore {
 public:
  // Unless `renews_itself`, the caller must store the offset often enough to renew the lease.
  LeasedOffsets(std::shared_ptr<OffsetStore> store, Clock& clock, bool renews_itself);
  ~LeasedOffsets() override;

  std::optional<std::string> load_offset(const std::string& key) override;
  // Throws if the offset was moved after the lease had expired.
  void store_offset(const std::string& key, const std::string& value) override;
  void erase_offset(const std::string& key) override;
  [[nodiscard]] std::string place() const override { return store_->place(); }

 private:
  void renew_loop(const std::stop_token& stop);
  void renew_if_due();
  [[nodiscard]] Millis now() const;
  [[nodiscard]] bool may_have_expired() const;
  bool is_still_ours();

  std::shared_ptr<OffsetStore> store_;
  Clock& clock_;
  std::mutex mutex_;
  std::string key_;                    // guarded by mutex_
  std::optional<std::string> offset_;  // guarded by mutex_
  Millis expiry_{0};                   // guarded by mutex_
  bool is_lost_ = false;               // guarded by mutex_
  // A separate thread, because the connector's thread may block on the source or the sink.
  std::jthread renewer_;
};

}  // namespace binwake::state
