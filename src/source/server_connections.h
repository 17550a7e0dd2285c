#pragma once

#include "source/stream/context.h"
#include "source/stream/continuity.h"

namespace binwake::source {

// Selects one of the configured servers, and pins every later connection to that server.
class ServerSelector {
 public:
  // The selector updates `endpoint`, which is the context's, and `context.server`.
  ServerSelector(Endpoint& endpoint, stream::Context& context)
      : endpoint_(endpoint), context_(context) {}

  // Connects to the first server that answers and passes the checks, starting with the current.
  void connect();
  // Fails over if the current server cannot resume from `offset`. Throws TransientError while a
  // server is behind or unreachable. Returns the gap if no server will ever be able to.
  std::optional<stream::Gap> select_for(const Offset& offset);

  // For the queries before a snapshot or a stream, which would otherwise each cost a login.
  mysql::Connection& connection();
  void close() { connection_.reset(); }

 private:
  [[nodiscard]] size_t count() const {
    return std::max<size_t>(context_.options.addresses.size(), 1);
  }
  void connect_to(size_t index);
  void log_connection();

  Endpoint& endpoint_;
  stream::Context& context_;
  std::optional<mysql::Connection> connection_;
  size_t current_ = 0;
  // The duration of the latest login.
  std::optional<Millis> login_time_;
  uint64_t attempts_ = 0;
  std::string announced_;
};

// Fits a source's snapshot threads to the connections that the server allows its account.
class ConnectionBudget {
 public:
  // `threads` refers to the context's options.
  ConnectionBudget(const stream::Context& context, size_t& threads)
      : context_(context), threads_(threads) {}

  // Call after each login. Throws Error if the account's limit is too low for even one thread.
  void check_limit(mysql::Connection& connection);
  // Call when the server refuses a connection because of a limit.
  void on_refusal();

 private:
  void use_threads(size_t threads);

  const stream::Context& context_;
  size_t& threads_;
  // Set by a refusal with only one thread, until the next `check_limit`.
  bool is_short_ = false;
  // Such refusals in a row, with no other client on the account.
  int lone_refusals_ = 0;
  Instant last_refusal_;
};

// Runs heartbeat.action.query on the server that is being read. A failure is only a warning.
class HeartbeatQuery {
 public:
  HeartbeatQuery(const std::string& sql, const Endpoint& current, Log& log,
                 const std::stop_token& stop)
      : sql_(sql), current_(current), log_(log), stop_(stop) {}

  void run();

 private:
  const std::string& sql_;
  const Endpoint& current_;
  Log& log_;
  std::stop_token stop_;
  Endpoint connected_;
  std::optional<mysql::Connection> connection_;
};

}  // namespace binwake::source
