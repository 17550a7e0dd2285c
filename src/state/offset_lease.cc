#include "state/offset_lease.h"

#include "base/error.h"
#include "state/stored_state.h"

namespace binwake::state {
namespace {

constexpr Millis kRenewalPeriod = kLeaseTime / 3;
constexpr Millis kWriteTimeout{2000};

}  // namespace

OffsetLease::OffsetLease(OffsetStore& store, std::string key, Clock& clock, bool renews_itself)
    : store_(store), key_(std::move(key)), clock_(clock) {
  if (const std::optional<std::string> stored = store_.load_offset(key_)) {
    write(with_lease(*stored, 0));
  }
  if (renews_itself) {
    renewer_ = std::jthread([this](const std::stop_token& stop) { renew_loop(stop); });
  }
}

OffsetLease::~OffsetLease() {
  renewer_ = {};
  try {
    if (offset_ && !is_lost_ && !may_have_expired()) {
      store_.try_store_offset(key_, *offset_, kWriteTimeout);
    }
  } catch (const Error&) {
    return;  // the lease expires by itself
  }
}

std::optional<std::string> OffsetLease::offset() {
  const std::scoped_lock lock(mutex_);
  return offset_;
}

void OffsetLease::write(const std::string& value) {
  const std::scoped_lock lock(mutex_);
  if (!is_still_ours()) {
    throw DeliveryError(
        "the offset in {} was changed while this process was stalled. Start it again to resume "
        "from that offset",
        store_.place());
  }
  const Millis expiry = now() + kLeaseTime;
  // If the write fails, the stored offset is unknown, so it must not be renewed.
  offset_.reset();
  store_.store_offset(key_, with_lease(value, expiry.count()));
  offset_ = value;
  expiry_ = expiry;
}

void OffsetLease::renew_loop(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    try {
      renew_if_due();
    } catch (const std::exception&) {
      // The next checkpoint hits the same failure, and reports it.
      clock_.sleep(kRenewalPeriod, stop);
    }
    clock_.sleep(Millis(500), stop);
  }
}

void OffsetLease::renew_if_due() {
  const std::scoped_lock lock(mutex_);
  if (!offset_ || now() < expiry_ - kLeaseTime + kRenewalPeriod || !is_still_ours()) {
    return;
  }
  const Millis expiry = now() + kLeaseTime;
  if (store_.try_store_offset(key_, with_lease(*offset_, expiry.count()), kWriteTimeout)) {
    expiry_ = expiry;
  }
}

Millis OffsetLease::now() const {
  return Millis(clock_.epoch_millis());
}

bool OffsetLease::may_have_expired() const {
  return now() + kWriteTimeout >= expiry_;
}

bool OffsetLease::is_still_ours() {
  if (offset_ && !is_lost_ && may_have_expired()) {
    is_lost_ = with_lease(store_.load_offset(key_).value_or(""), 0) != *offset_;
  }
  return !is_lost_;
}

}  // namespace binwake::state
