#include "destination/mysql/session.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace binwake::replica {
namespace {

// An ALTER may take days. TCP keepalive detects a dead host.
constexpr Millis kReadTimeout = std::chrono::hours(24 * 20);
constexpr std::string_view kNonStrictMode = "NO_AUTO_VALUE_ON_ZERO,ALLOW_INVALID_DATES";

// Deprecations, and a statement that is unsafe for statement-based logging. Any other warning may
// mean that a value was changed.
constexpr auto kHarmlessWarnings = std::to_array<unsigned>({1287, 1592, 1681, 3719});

template <typename Call>
auto as_delivery(const Call& call) {
  try {
    return call();
  } catch (const TransientError& error) {
    throw Outage("{}", error.message());
  } catch (const mysql::Refusal& refusal) {
    if (refusal.is_read_only()) {
      throw TargetReadOnly("{}. The target has to be writable", refusal.message());
    }
    if (refusal.code() == mysql::Refusal::kDeadlock ||
        refusal.code() == mysql::Refusal::kLockWaitTimeout) {
      throw Outage("{}", refusal.message());
    }
    throw_refusal(refusal.code(), refusal.what());
  }
}

}  // namespace

void throw_refusal(unsigned code, std::string_view message) {
  try {
    throw mysql::Refusal(code, message);
  } catch (const mysql::Refusal&) {
    std::throw_with_nested(DeliveryError("{}", message));
  }
}

std::optional<mysql::Refusal> refusal_of(const std::function<void()>& call) {
  try {
    call();
    return std::nullopt;
  } catch (const DeliveryError& error) {
    try {
      std::rethrow_if_nested(error);
    } catch (const mysql::Refusal& refusal) {
      return refusal;
    }
    throw;
  }
}

Session::Session(const Endpoint& endpoint, const std::stop_token& stop) {
  as_delivery([&] {
    connection_.emplace(endpoint, kReadTimeout, stop);
    server_ = mysql::Server::read(*connection_);
  });
  const auto settings =
      query(
          "SELECT @@max_allowed_packet, @@binlog_format, (SELECT transactions FROM "
          "information_schema.engines WHERE engine = @@default_storage_engine)")
          .at(0);
  packet_bytes_max_ = parse_number<size_t>(settings.at(0)).value_or(0);
  execute(fmt::format(
      "SET foreign_key_checks = 0, unique_checks = 1, wait_timeout = {0}, net_read_timeout = {0}, "
      "net_write_timeout = {0}",
      kDeadSessionTimeout.count()));
  // Without gap locks, writers do not block each other. Statement-based logging forbids this level.
  if (settings.at(1) != "STATEMENT") {
    execute("SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED");
  }
  // A table created without an ENGINE must be transactional, to commit together with the position.
  if (settings.at(2) == "NO") {
    execute("SET default_storage_engine = InnoDB");
  }
  if (!server_.is_mariadb && server_.version_number >= 80030) {
    // A generated primary key would conflict with a primary key that the source adds later.
    try_set("sql_generate_invisible_primary_key = OFF");
  }
  restore_mode();
  keepalive_ = std::jthread(std::bind_front(&Session::keep_alive, this));
}

bool Session::try_set(std::string_view setting) {
  const auto refusal = refusal_of([&] { execute(fmt::format("SET {}", setting)); });
  if (refusal && refusal->code() != mysql::Refusal::kPrivilegeDenied) {
    throw_refusal(refusal->code(), refusal->what());
  }
  return !refusal;
}

void Session::keep_alive(const std::stop_token& stop) {
  Clock clock;
  while (true) {
    clock.sleep(kDeadSessionTimeout / 5, stop);
    if (stop.stop_requested()) {
      return;
    }
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock.owns_lock()) {
      continue;
    }
    try {
      // On a dead connection the reply never comes.
      const std::stop_callback on_end(stop, [this] { connection_->interrupt(); });
      as_delivery([&] { connection_->execute("DO 0"); });
    } catch (const std::exception&) {
      keepalive_error_ = std::current_exception();
      return;
    }
  }
}

Rows Session::query(std::string_view sql) {
  const std::scoped_lock lock(mutex_);
  if (keepalive_error_) {
    std::rethrow_exception(keepalive_error_);
  }
  return as_delivery([&] { return connection_->query(sql); });
}

void Session::restore_mode() {
  execute(fmt::format("SET sql_mode = '{},STRICT_ALL_TABLES'", kNonStrictMode));
}

uint64_t Session::write(std::string_view sql) {
  return write_checked(sql, 0);
}

uint64_t Session::write(std::string_view sql, size_t invalid_labels) {
  if (invalid_labels == 0) {
    return write(sql);
  }
  execute(fmt::format("SET sql_mode = '{}'", kNonStrictMode));
  uint64_t rows = 0;
  const auto refusal = refusal_of([&] { rows = write_checked(sql, invalid_labels); });
  restore_mode();
  if (refusal) {
    throw_refusal(refusal->code(), refusal->what());
  }
  return rows;
}

uint64_t Session::write_checked(std::string_view sql, size_t invalid_labels) {
  if (sql.size() + 2 > packet_bytes_max_) {
    throw_refusal(0, fmt::format("a statement of {} is over the target's max_allowed_packet",
                                 rough_size(sql.size())));
  }
  // No other statement may come between this one and its warnings.
  const std::scoped_lock lock(mutex_);
  if (!std::exchange(is_in_transaction_, true)) {
    execute("BEGIN");
  }
  execute(sql);
  const uint64_t rows = connection_->affected_rows();
  const unsigned count = connection_->warning_count();
  if (count == 0) {
    return rows;
  }
  const Rows warnings = query("SHOW WARNINGS");
  for (const auto& warning : warnings) {
    const unsigned code = parse_number<unsigned>(warning.at(1)).value_or(0);
    if (code == kDataTruncated && invalid_labels > 0) {
      --invalid_labels;
    } else if (std::ranges::count(kHarmlessWarnings, code) == 0) {
      throw_refusal(0, fmt::format("MySQL at {} warns: {} (warning {})",
                                   connection_->endpoint().address(), warning.at(2), code));
    }
  }
  if (warnings.size() < count) {
    throw_refusal(0, "the target has more warnings than its max_error_count lets it show");
  }
  return rows;
}

void Session::commit() {
  if (std::exchange(is_in_transaction_, false)) {
    execute("COMMIT");
  }
}

std::optional<std::string> Session::show_create(const TableId& id) {
  std::optional<std::string> sql;
  const auto refusal =
      refusal_of([&] { sql = query("SHOW CREATE TABLE " + id.to_sql()).at(0).at(1); });
  if (refusal && !refusal->is_missing_table()) {
    throw_refusal(refusal->code(), refusal->what());
  }
  return sql;
}

std::optional<std::string> Session::charset_of(const std::string& database) {
  const Rows rows = query(
      "SELECT default_character_set_name FROM information_schema.schemata WHERE schema_name = " +
      quote_string(database));
  return rows.empty() ? std::nullopt : std::optional(rows[0].at(0));
}

bool Session::has_rows(const TableId& id) {
  return show_create(id) && !query(fmt::format("SELECT 1 FROM {} LIMIT 1", id.to_sql())).empty();
}

}  // namespace binwake::replica
