#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "base/error.h"
#include "base/log.h"
#include "destination/mysql/options.h"
#include "model/table.h"
#include "net/mysql/connection.h"
#include "net/mysql/server.h"

namespace binwake::replica {

// The target is read-only, perhaps briefly, as during a switchover.
class TargetReadOnly : public Outage {
 public:
  using Outage::Outage;
};

// A statement that the target refuses, or whose value it changes, throws a DeliveryError with a
// mysql::Refusal nested in it. `refusal_of` runs `call`, and returns that refusal, if any.
[[noreturn]] void throw_refusal(unsigned code, std::string_view message);
std::optional<mysql::Refusal> refusal_of(const std::function<void()>& call);

constexpr unsigned kDuplicateEntry = 1062;
constexpr unsigned kDataTruncated = 1265;

using Rows = std::vector<std::vector<std::string>>;

// How long the target keeps a session and its locks after the connection has silently died.
constexpr std::chrono::seconds kDeadSessionTimeout{15};

// A connection to the target, in strict mode and without foreign key checks. It throws only
// DeliveryError, so that a calling source never mistakes a failure for its own. A keepalive thread
// pings the server.
class Session {
 public:
  Session(const Endpoint& endpoint, const std::stop_token& stop);

  Rows query(std::string_view sql);
  void execute(std::string_view sql) { query(sql); }

  // Runs in the open transaction, or opens one. Returns the number of affected rows.
  uint64_t write(std::string_view sql);
  // Like `write`, for a statement with `invalid_labels` invalid ENUM values, which need non-strict
  // mode.
  uint64_t write(std::string_view sql, size_t invalid_labels);
  void commit();
  void restore_mode();
  // Returns false if the user lacks the privilege for this `name = value`.
  bool try_set(std::string_view setting);

  // The next two methods return nothing if the table or the database does not exist.
  std::optional<std::string> show_create(const TableId& id);
  std::optional<std::string> charset_of(const std::string& database);
  // False if the table does not exist.
  bool has_rows(const TableId& id);

  [[nodiscard]] const mysql::Server& server() const { return server_; }

 private:
  uint64_t write_checked(std::string_view sql, size_t invalid_labels);
  void keep_alive(const std::stop_token& stop);

  std::recursive_mutex mutex_;
  std::optional<mysql::Connection> connection_;  // guarded by mutex_
  // The keepalive's error, for the next query: Galera reports a rollback only once. Guarded by
  // mutex_.
  std::exception_ptr keepalive_error_;
  mysql::Server server_;
  size_t packet_bytes_max_ = 0;
  bool is_in_transaction_ = false;
  std::jthread keepalive_;
};

}  // namespace binwake::replica
