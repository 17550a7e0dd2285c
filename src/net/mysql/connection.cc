#include "net/mysql/connection.h"

#include <errmsg.h>
#include <mysql.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <future>
#include <mutex>
#include <thread>

#include "model/setting_ids.h"
#include "net/mysql/connector_c.h"
#include "net/mysql/port_check.h"
#include "net/mysql/session_settings.h"

namespace binwake::mysql {
namespace {

constexpr unsigned kInsecureTransport = 3159;
constexpr unsigned kPluginNotLoaded = 1524;

// The connection limit of the server, of every account, or of this account is reached.
constexpr auto kLimitCodes = std::to_array<unsigned>({1040, 1203, 1226});

// The server is going down or offline, or it dropped or killed the session. 1047 comes from a
// Galera node that is not in its cluster at present.
constexpr auto kTransientCodes =
    std::to_array<unsigned>({1043, 1047, 1053, 1135, 1152, 1158, 1159, 1160, 1161, 1184, 1226, 1317,
                             1927, 3032, 3168, 3169, 4031});

// ProxySQL's codes for a backend that it cannot reach in time.
constexpr auto kProxyCodes = std::to_array<unsigned>({9001, 9002});

bool is_client_error(unsigned code) {
  // Newer libraries give these for a failed read or write, and for a packet that does not unpack.
  constexpr unsigned kFirstOfNetwork = 5013;
  constexpr unsigned kLastOfNetwork = 5015;
  return (code >= CR_MIN_ERROR && code <= CR_MAX_ERROR) ||
         (code >= kFirstOfNetwork && code <= kLastOfNetwork) || code == 0;
}

bool is_outage(unsigned code) {
  return is_client_error(code) || std::ranges::count(kTransientCodes, code) > 0 ||
         std::ranges::count(kProxyCodes, code) > 0;
}

[[noreturn]] void throw_login_failure(const Endpoint& endpoint, unsigned code,
                                      std::string_view message) {
  const std::string address = endpoint.address();
  if (code == Refusal::kLoginDenied) {
    throw Refusal(code, fmt::format("MySQL at {} refused the login of user {}: {}. Check the user "
                                    "name and the password, and the hosts and TLS that the "
                                    "account allows",
                                    address, endpoint.user, message));
  }
  if (code == kPluginNotLoaded) {
    // The server gives an unknown user a plugin at random, to hide which accounts exist.
    throw Refusal(code, fmt::format("MySQL at {} refused the login of user {}: {}. Check the user "
                                    "name. If it is right, give the account another plugin, with "
                                    "ALTER USER ... IDENTIFIED WITH caching_sha2_password",
                                    address, endpoint.user, message));
  }
  if (code == kInsecureTransport) {
    throw Refusal(code, UserMessage("MySQL at {} takes only TLS connections: {} Set {} to required",
                                    address, message,
                                    UserMessage("database.ssl.mode (ssl-mode in a URL)")
                                        .for_pipeline("ssl-mode in its URL")));
  }
  if (code == CR_CONNECTION_ERROR || code == CR_CONN_HOST_ERROR) {
    // The library's text has only an errno, and a stale one.
    message = "the connection was refused, or timed out";
  }
  if (code == CR_SSL_CONNECTION_ERROR) {
    throw TransientError(
        "TLS with MySQL at {} failed: {}. Check {} against the server's certificate", address,
        message, setting::kTlsModeAndTrust);
  }
  if (std::ranges::count(kLimitCodes, code) > 0) {
    throw ConnectionLimit(
        "MySQL at {} takes no more connections of user {}: {}. binwake needs up to {} at once. "
        "Close others, or raise that limit",
        address, endpoint.user, message, kConnectionsNeeded);
  }
  if (is_outage(code)) {
    throw TransientError(
        "cannot connect to MySQL at {}: {}. Check the host and the port, and that the server is up",
        address, message);
  }
  throw Refusal(code, fmt::format("MySQL at {} refused the connection: {} (error {})", address,
                                  message, code));
}

using Result = std::unique_ptr<MYSQL_RES, void (*)(MYSQL_RES*)>;

constexpr unsigned long kPacketBytesMax = (1UL << 30) + 4096;

// Preloads the auth plugins. The library loads a plugin at first use, and fails one of two logins
// that do so concurrently.
void start_library() {
  constexpr int kLoginPlugin = 2;
  mysql_library_init(0, nullptr, nullptr);
  if (MYSQL* handle = mysql_init(nullptr)) {
    for (const char* name : {"caching_sha2_password", "sha256_password", "client_ed25519",
                             "mysql_clear_password", "dialog"}) {
      mysql_client_find_plugin(handle, name, kLoginPlugin);
    }
    mysql_close(handle);
  }
}

// A CALL has one result per SELECT, and one more. The library accepts no statement until all are
// read. Returns false if any result is an error.
bool skip_further_results(MYSQL* handle) {
  while (mysql_errno(handle) == 0 && mysql_more_results(handle) != 0 &&
         mysql_next_result(handle) == 0) {
    mysql_free_result(mysql_use_result(handle));
  }
  return mysql_errno(handle) == 0;
}

// Executes a query with no parameters, and reads up to its first row. The server's column
// definitions replace `types`; MariaDB sends none if they are still as prepared.
void execute_prepared(Connection& connection, uint32_t id, WireTypes& types) {
  constexpr char kEndOfDefinitions = '\xFE';
  // The type, the flags, the decimals and a filler end a definition.
  constexpr size_t kTypeFromEnd = 6;
  std::string arguments;
  append_little(arguments, id, 4);
  append_little(arguments, CURSOR_TYPE_NO_CURSOR, 1);
  append_little(arguments, 1, 4);  // the iteration count
  connection.send_command(COM_STMT_EXECUTE, arguments);
  types.resize(Cursor(connection.read_packet()).packed());
  size_t column = 0;
  for (std::string_view packet = connection.read_packet(); packet[0] != kEndOfDefinitions;
       packet = connection.read_packet()) {
    types.at(column++) = static_cast<uint8_t>(packet.at(packet.size() - kTypeFromEnd));
  }
}

MYSQL* new_handle() {
  static std::once_flag initialised;
  std::call_once(initialised, start_library);
  MYSQL* handle = mysql_init(nullptr);
  if (handle == nullptr) {
    throw std::bad_alloc();
  }
  return handle;
}

bool offers_tls(MYSQL* handle) {
  unsigned long capabilities = 0;
  mariadb_get_infov(handle, MARIADB_CONNECTION_SERVER_CAPABILITIES, &capabilities);
  return (capabilities & CLIENT_SSL) != 0;
}

// Whether a failed login has read a first packet that is neither MySQL's greeting nor its error.
bool has_strange_greeting(MYSQL* handle) {
  constexpr unsigned kClassicProtocol = 10;
  const unsigned protocol = mysql_get_proto_info(handle);
  return protocol != 0 && protocol != kClassicProtocol;
}

// TCP keepalive: a restarted host answers a probe with a reset, which ends a blocked read.
void enable_keepalive(int socket) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof(value));
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 2);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 2);
  set(IPPROTO_TCP, TCP_KEEPCNT, 15);
}

// The library counts the milliseconds in an int.
unsigned whole_seconds(Millis duration) {
  constexpr int64_t kSecondsMax = INT32_MAX / 1000;
  return static_cast<unsigned>(
      std::min<int64_t>(std::chrono::ceil<std::chrono::seconds>(duration).count(), kSecondsMax));
}

}  // namespace

bool Refusal::is_denial() const {
  return code_ == kDatabaseDenied || code_ == kLoginDenied || code_ == kTableDenied ||
         code_ == kColumnDenied || code_ == kPrivilegeDenied;
}

bool Refusal::is_missing_table() const {
  return code_ == kNoSuchTable || code_ == kNoSuchDatabase;
}

bool Refusal::is_read_only() const {
  constexpr unsigned kOptionPrevents = 1290;
  // By innodb_read_only, and by Group Replication on a member that has lost its group.
  constexpr auto kOthers = std::to_array<unsigned>({1836, 1874, 3100, 3101});
  return code_ == kOptionPrevents ? std::string_view(what()).find("read-only") != std::string::npos
                                  : std::ranges::count(kOthers, code_) > 0;
}

Connection::Connection(const Endpoint& endpoint, Millis read_timeout, const std::stop_token& stop,
                       Log* log)
    : endpoint_(endpoint), stop_(stop) {
  Endpoint login = endpoint;
  if (endpoint.read_login_again) {
    endpoint.read_login_again(login);
  }
  PortCheck check(endpoint, log);
  // The library's own fallback from TLS would send the password in the clear.
  bool is_in = log_in(login, read_timeout, endpoint.ssl_mode != SslMode::kDisabled, check);
  if (!is_in && has_strange_greeting(handle_.get())) {
    check.after_strange_greeting(stop);
  }
  if (!is_in && endpoint.ssl_mode == SslMode::kPreferred && !offers_tls(handle_.get()) &&
      mysql_errno(handle_.get()) == CR_SSL_CONNECTION_ERROR) {
    is_in = log_in(login, read_timeout, false, check);
  }
  if (!is_in) {
    fail(true);
  }
  socket_.emplace(File::duplicate(static_cast<int>(mysql_get_socket(handle_.get()))));
  on_stop_.emplace(stop, [this] { interrupt(); });
  enable_keepalive(socket_->descriptor());
  *endpoint.has_logged_in = true;
  const std::string identity = server_identity(pin_session(*this));
  // A name or a proxy may lead each connection to another server.
  if (!endpoint.required_uuid.empty() && identity != endpoint.required_uuid) {
    throw TransientError("another server now answers at {}", endpoint.address());
  }
  for (const std::string& statement : endpoint.initial_statements) {
    execute(statement);
    pin_session(*this);
  }
}

// Connects on a separate thread, so that a stop need not wait for a host that never answers.
bool Connection::log_in(const Endpoint& login, Millis read_timeout, bool with_tls,
                        PortCheck& check) {
  handle_.reset(new_handle(), mysql_close);
  MYSQL* handle = handle_.get();
  const auto set = [&](mysql_option option, const auto& value) {
    mysql_optionsv(handle, option, &value);
  };
  set(MYSQL_OPT_PROTOCOL, unsigned{MYSQL_PROTOCOL_TCP});
  set(MYSQL_OPT_LOCAL_INFILE, 0U);
  set(MYSQL_OPT_MAX_ALLOWED_PACKET, kPacketBytesMax);
  set(MYSQL_OPT_CONNECT_TIMEOUT, whole_seconds(login.connect_timeout));
  set(MYSQL_OPT_READ_TIMEOUT, whole_seconds(read_timeout));
  set(MYSQL_OPT_WRITE_TIMEOUT, whole_seconds(read_timeout));
  mysql_optionsv(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
  mysql_optionsv(handle, MYSQL_OPT_CONNECT_ATTR_ADD, "program_name", "binwake");

  std::packaged_task<bool()> attempt(
      [owner = handle_, login, with_tls] { return connect_handle(owner.get(), login, with_tls); });
  std::future<bool> connected = attempt.get_future();
  std::thread(std::move(attempt)).detach();
  while (connected.wait_for(Millis(20)) != std::future_status::ready) {
    if (stop_.stop_requested()) {
      throw Stopped();
    }
    check.while_waiting();
  }
  return connected.get();
}

void Connection::execute(std::string_view sql) {
  stream(sql, [](TextRow /*unused*/) {});
}

std::vector<std::vector<std::string>> Connection::query(std::string_view sql) {
  std::vector<std::vector<std::string>> rows;
  stream(sql, [&](TextRow row) { rows.emplace_back(row.begin(), row.end()); });
  return rows;
}

std::vector<std::string> Connection::column_names(std::string_view sql) {
  MYSQL* handle = handle_.get();
  if (mysql_real_query(handle, sql.data(), sql.size()) != 0) {
    fail();
  }
  const Result result(mysql_store_result(handle), mysql_free_result);
  if (!result) {
    fail();
  }
  std::vector<std::string> names;
  while (const MYSQL_FIELD* field = mysql_fetch_field(result.get())) {
    names.emplace_back(field->name, field->name_length);
  }
  return names;
}

uint64_t Connection::affected_rows() const {
  return mysql_affected_rows(handle_.get());
}

unsigned Connection::warning_count() const {
  return mysql_warning_count(handle_.get());
}

bool Connection::is_mariadb() const {
  return mariadb_connection(handle_.get()) != 0;
}

void Connection::stream(std::string_view sql, const std::function<void(TextRow)>& consume) {
  MYSQL* handle = handle_.get();
  if (mysql_real_query(handle, sql.data(), sql.size()) != 0) {
    fail();
  }
  const Result result(mysql_use_result(handle), mysql_free_result);
  std::vector<std::string_view> cells(result ? mysql_num_fields(result.get()) : 0);
  try {
    while (MYSQL_ROW row = result ? mysql_fetch_row(result.get()) : nullptr) {
      const unsigned long* sizes = mysql_fetch_lengths(result.get());
      for (size_t i = 0; i < cells.size(); ++i) {
        cells[i] = row[i] == nullptr ? std::string_view() : std::string_view(row[i], sizes[i]);
      }
      consume(cells);
    }
  } catch (...) {
    // Freeing the result would otherwise read the rest of it.
    interrupt();
    throw;
  }
  if (!skip_further_results(handle)) {
    fail();
  }
}

bool Connection::stream_binary(std::string_view sql, WireTypes& types,
                               const std::function<void(std::string_view)>& consume) {
  MYSQL* handle = handle_.get();
  const std::unique_ptr<MYSQL_STMT, my_bool (*)(MYSQL_STMT*)> statement(mysql_stmt_init(handle),
                                                                        mysql_stmt_close);
  if (!statement || mysql_stmt_prepare(statement.get(), sql.data(), sql.size()) != 0 ||
      mysql_stmt_param_count(statement.get()) != 0) {
    return false;
  }
  types.clear();
  for (const MYSQL_FIELD& field : std::span(mariadb_stmt_fetch_fields(statement.get()),
                                            mysql_stmt_field_count(statement.get()))) {
    types.push_back(static_cast<uint8_t>(field.type));
  }
  execute_prepared(*this, statement_id(statement.get()), types);
  for (std::string_view packet = read_packet(); packet[0] == 0; packet = read_packet()) {
    try {
      consume(packet.substr(1));
    } catch (...) {
      interrupt();
      throw;
    }
  }
  return true;
}

void Connection::send_command(uint8_t command, std::string_view arguments) {
  if (!send_raw_command(handle_.get(), command, arguments)) {
    fail();
  }
}

std::string_view Connection::read_packet() {
  const unsigned long size = mysql_net_read_packet(handle_.get());
  if (size == 0 || size > kPacketBytesMax) {
    fail();
  }
  return {last_packet(handle_.get()), size};
}

void Connection::limit_read_ahead(int bytes) const {
  setsockopt(socket_->descriptor(), SOL_SOCKET, SO_RCVBUF, &bytes, sizeof(bytes));
}

void Connection::interrupt() const {
  shutdown(socket_->descriptor(), SHUT_RDWR);
}

void Connection::fail(bool is_login) const {
  if (stop_.stop_requested()) {
    throw Stopped();
  }
  const unsigned code = mysql_errno(handle_.get());
  const std::string_view message = mysql_error(handle_.get());
  if (is_login) {
    try {
      throw_login_failure(endpoint_, code, message);
    } catch (const Refusal& refusal) {
      if (*endpoint_.has_logged_in) {
        throw TransientError("{}", refusal.message());
      }
      throw;
    }
  }
  if (is_outage(code)) {
    throw TransientError("lost the connection to MySQL at {}: {}", endpoint_.address(), message);
  }
  throw Refusal(code,
                fmt::format("MySQL at {} says: {} (error {})", endpoint_.address(), message, code));
}

std::string_view library_version() {
  return mysql_get_client_info();
}

}  // namespace binwake::mysql
