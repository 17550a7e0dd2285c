#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/file.h"
#include "base/log.h"
#include "model/endpoint.h"
#include "net/mysql/binary_row.h"

struct st_mysql;

namespace binwake::mysql {

class PortCheck;

// An error that the server returned for a statement or a login.
class Refusal : public Error {
 public:
  enum Code : uint16_t {
    kDatabaseDenied = 1044,
    kLoginDenied = 1045,
    kNoSuchDatabase = 1049,
    kNoSuchColumn = 1054,
    kTableDenied = 1142,
    kColumnDenied = 1143,
    kNoSuchTable = 1146,
    kLockWaitTimeout = 1205,
    kDeadlock = 1213,
    kPrivilegeDenied = 1227,
    kWrongValue = 1231,
    kBinlogUnreadable = 1236,
    kDefinitionChanged = 1412,
  };

  Refusal(unsigned code, std::string_view message) : Error("{}", message), code_(code) {}
  Refusal(unsigned code, const UserMessage& message) : Error("{}", message), code_(code) {}

  [[nodiscard]] unsigned code() const { return code_; }
  [[nodiscard]] bool is_denial() const;
  [[nodiscard]] bool is_missing_table() const;
  [[nodiscard]] bool is_read_only() const;

 private:
  unsigned code_;
};

// The most connections that a connector has open at once, with one snapshot thread.
constexpr unsigned kConnectionsNeeded = 8;

// The server, or the account, takes no more connections.
class ConnectionLimit : public TransientError {
 public:
  using TransientError::TransientError;
};

// A row as the text protocol gives it. NULL is a view with no data pointer.
using TextRow = std::span<const std::string_view>;

// A MySQL connection in utf8mb4 and UTC, with an empty sql_mode and the variables of pin_session.
// Methods throw TransientError if the connection fails, Refusal if the server returns an error, and
// Stopped once a stop is requested.
class Connection {
 public:
  // `read_timeout` limits each wait for data from the server. `log` gets a warning if the port is
  // silent at the endpoint's first login.
  Connection(const Endpoint& endpoint, Millis read_timeout, const std::stop_token& stop,
             Log* log = nullptr);

  void execute(std::string_view sql);
  // For small results. NULL reads as an empty string.
  std::vector<std::vector<std::string>> query(std::string_view sql);
  // For a query that gives no rows.
  std::vector<std::string> column_names(std::string_view sql);
  // Holds one row at a time. If `consume` throws, the connection cannot be used again.
  void stream(std::string_view sql, const std::function<void(TextRow)>& consume);

  // Like `stream`, for a SELECT, with rows for BinaryRow; sets `types` first. Returns false, having
  // read nothing, if the server will not prepare the statement.
  bool stream_binary(std::string_view sql, WireTypes& types,
                     const std::function<void(std::string_view)>& consume);

  // For raw commands, such as those of replication. A packet is valid until the next read.
  void send_command(uint8_t command, std::string_view arguments);
  std::string_view read_packet();

  // Keeps the server from sending much more than is read.
  void limit_read_ahead(int bytes) const;
  // Aborts a call that another thread is blocked in.
  void interrupt() const;

  // Of the last statement.
  [[nodiscard]] uint64_t affected_rows() const;
  [[nodiscard]] unsigned warning_count() const;

  [[nodiscard]] const Endpoint& endpoint() const { return endpoint_; }
  [[nodiscard]] bool is_mariadb() const;

 private:
  bool log_in(const Endpoint& login, Millis read_timeout, bool with_tls, PortCheck& check);
  [[noreturn]] void fail(bool is_login = false) const;

  const Endpoint& endpoint_;
  std::stop_token stop_;
  std::shared_ptr<st_mysql> handle_;
  // A duplicate of the library's descriptor. The library closes its own at any error, while other
  // threads may still call `interrupt`.
  std::optional<File> socket_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
};

// The version of the loaded libmariadb.
std::string_view library_version();

}  // namespace binwake::mysql
