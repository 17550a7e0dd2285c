#pragma once

#include <condition_variable>
#include <exception>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/noncopyable.h"
#include "model/endpoint.h"
#include "model/position.h"
#include "net/mysql/connection.h"

namespace binwake::mysql {

// How long a heartbeat may be overdue.
constexpr Millis kShortHeartbeatGrace{3000};
constexpr Millis kLongHeartbeatGrace{14'000};

struct DumpRequest {
  // The server sends the transactions that this set lacks. Without a set, it sends from `start` on.
  std::optional<GtidSet> gtids;
  FilePosition start;
  // With 0, the dump stops at the end of the binlog, and displaces no replica.
  uint32_t replica_id = 0;
  bool is_mariadb = false;
  // When a heartbeat is this late, the connection counts as lost.
  Millis heartbeat_grace = kLongHeartbeatGrace;
  // How often an idle server sends a heartbeat.
  Millis heartbeat = kDefaultHeartbeat;
};

// After this call, the connection delivers only events.
void request_dump(Connection& connection, const DumpRequest& request);
// The next event, valid until the next read. Empty at the end of the dump.
std::string_view read_event(Connection& connection);

// Reader of a binlog dump. Its own thread reads ahead by a bounded number of bytes.
class BinlogStream : NonCopyable {
 public:
  BinlogStream(const Endpoint& endpoint, const DumpRequest& request, const std::stop_token& stop);
  ~BinlogStream();

  // The next event, valid until the next call. Empty if no event arrives within `wait`. A failure
  // is thrown only after the events that preceded it.
  std::string_view next(Millis wait);
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  void read_ahead(bool may_end);
  bool enqueue(std::string_view event);
  void refill(Millis wait);

  Connection connection_;
  Buffer taken_;
  Cursor unread_;
  bool has_ended_ = false;

  std::mutex mutex_;
  std::condition_variable changed_;
  Buffer arrived_;              // guarded by mutex_
  bool reader_done_ = false;    // guarded by mutex_
  bool closing_ = false;        // guarded by mutex_
  std::exception_ptr failure_;  // guarded by mutex_
  std::thread reader_;
};

}  // namespace binwake::mysql
