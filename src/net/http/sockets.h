#pragma once

#include <sys/socket.h>

#include <map>
#include <mutex>
#include <optional>
#include <thread>

#include "base/clock.h"
#include "model/http_options.h"

namespace binwake::http {

// The resolved address of a listener. Throws UsageError if the host does not resolve.
class ListeningAddress {
 public:
  explicit ListeningAddress(const Listener& listener);

  [[nodiscard]] bool is_loopback() const;
  // Returns a listening socket, which the caller has to close. Throws Error.
  [[nodiscard]] int open() const;

 private:
  std::string url_;
  sockaddr_storage address_{};
  socklen_t size_ = 0;
};

// Tracks one listener's connections, so that slow clients cannot keep others out. Shuts down a
// connection whose request is overdue, and the longest idle connection when a new client needs
// room. Thread-safe.
class ConnectionReaper {
 public:
  ConnectionReaper() : thread_([this](const std::stop_token& stop) { close_overdue(stop); }) {}

  void admit(int socket);
  // The request is complete, and its handler is running.
  void begin_work(int socket);
  // The response is being sent, and the client may then send another request.
  void end_work(int socket);
  void await_request(int socket);
  // Before the socket is closed.
  void release(int socket);

 private:
  struct Wait {
    Instant since;
    std::optional<Instant> deadline;
  };

  void set(int socket, const std::optional<Wait>& wait);
  void close_overdue(const std::stop_token& stop);

  Clock clock_;
  std::mutex mutex_;
  // By socket, without the sockets that were shut down. Absent while a handler runs. Guarded by
  // mutex_.
  std::map<int, std::optional<Wait>> connections_;
  std::jthread thread_;
};

}  // namespace binwake::http
