#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/noncopyable.h"

namespace binwake::state {

// A connector's stored state. A write is durable when it returns; a failure is a DeliveryError.

class OffsetStore : public Polymorphic {
 public:
  // Changes nothing that is stored.
  virtual std::optional<std::string> load_offset(const std::string& key) = 0;
  virtual void store_offset(const std::string& key, const std::string& value) = 0;
  // Returns whether the offset was stored within `timeout`.
  virtual bool try_store_offset(const std::string& key, const std::string& value,
                                Millis /*timeout*/) {
    store_offset(key, value);
    return true;
  }
  virtual void erase_offset(const std::string& key) = 0;
  // The store's location, for messages.
  [[nodiscard]] virtual std::string place() const = 0;
};

class HistoryStore : public Polymorphic {
 public:
  // Reads all records, in append order.
  virtual void read_history(const std::function<void(std::string_view)>& consume) = 0;
  // Reads the records that any writer has appended since the last read, without waiting for more.
  virtual void read_new_history(const std::function<void(std::string_view)>& consume) = 0;
  virtual void append_history(std::span<const std::string> records) = 0;
  [[nodiscard]] virtual std::string place() const = 0;
};

}  // namespace binwake::state
