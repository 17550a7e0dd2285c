#pragma once

#include <span>

#include "base/error.h"
#include "base/noncopyable.h"
#include "net/kafka/producer.h"

namespace binwake::kafka {

// A transaction failed, or its outcome is unknown. Only a new producer and the stored offset can
// tell which.
class Uncommitted : public RestartNeeded {
 public:
  using RestartNeeded::RestartNeeded;
};

// The transactions of one producer.
class Transactions : NonCopyable {
 public:
  Transactions(Client& client, Millis timeout) : client_(client), timeout_(timeout) {}
  ~Transactions();

  // Fences every earlier producer with this id, and ends that producer's open transaction.
  void start(const std::stop_token& stop);
  void begin_if_none();
  void commit();
  // Call this after records have failed. Throws DeliveryError if the cause is a missing ACL, which
  // delivery reports do not show and a new producer does not fix.
  void throw_if_refused();
  [[nodiscard]] bool is_open() const { return is_open_; }

 private:
  Client& client_;
  Millis timeout_;
  bool is_open_ = false;
  bool is_committing_ = false;
};

struct KeyValue {
  std::string key;
  // Absent for a tombstone.
  std::optional<std::string> value;
};

// Transactional producer that fences all earlier ones with its transactional id. If a write
// succeeds, no other producer with that id has written since this one was constructed.
class FencedProducer {
 public:
  // Stops waiting for Kafka once `stop` is requested.
  FencedProducer(const ClientSettings& settings, const std::string& transactional_id, Log& log,
                 const std::stop_token& stop);

  // Writes atomically to partition 0. Returns the offset after the last record. Throws Uncommitted.
  int64_t write(const std::string& topic, std::span<const KeyValue> records);

 private:
  int64_t end_ = 0;
  Producer producer_;
  Transactions transactions_;
};

}  // namespace binwake::kafka
