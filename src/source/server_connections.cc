#include "source/server_connections.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "model/setting_ids.h"
#include "net/mysql/connection.h"
#include "source/stream/checks.h"

namespace binwake::source {
namespace {

// A binlog dump does not count: one of ours lingers until the server's next heartbeat.
bool has_other_clients(mysql::Connection& connection) {
  return !connection
              .query(
                  "SELECT 1 FROM information_schema.processlist WHERE id <> CONNECTION_ID() AND "
                  "user = SUBSTRING_INDEX(USER(), '@', 1) AND command NOT LIKE 'Binlog Dump%'")
              .empty();
}

}  // namespace

mysql::Connection& ServerSelector::connection() {
  if (!connection_) {
    connection_.emplace(endpoint_, stream::Context::kQuerySilenceMax, context_.stop);
  }
  return *connection_;
}

void ServerSelector::connect_to(size_t index) {
  // Connect with a short timeout, to notice soon when a silent host returns. Use the full timeout
  // now and then, for a host that is only slow.
  constexpr uint64_t kAttemptsPerFullTimeout = 19;
  close();
  current_ = index;
  if (count() > 1) {
    endpoint_.host = context_.options.addresses[index].host;
    endpoint_.port = context_.options.addresses[index].port;
  }
  endpoint_.required_uuid.clear();
  Endpoint trial = endpoint_;
  if (login_time_ && ++attempts_ % kAttemptsPerFullTimeout != 0) {
    trial.connect_timeout = std::min(trial.connect_timeout, Millis(1500) + (4 * *login_time_));
  }
  const Instant started = context_.clock.now();
  mysql::Connection first(trial, stream::Context::kQuerySilenceMax, context_.stop, &context_.log);
  login_time_ = std::chrono::duration_cast<Millis>(context_.clock.now() - started);
  context_.server = mysql::Server::read(first);
  endpoint_.required_uuid = context_.server.uuid;
  stream::check_server(context_, first);
  stream::load_log_order(first);
}

void ServerSelector::log_connection() {
  const mysql::Server& server = context_.server;
  const std::string text = fmt::format("connected to MySQL {} at {}, GTIDs {}", server.version,
                                       endpoint_.address(), server.has_gtids ? "on" : "off");
  if (std::exchange(announced_, text + server.uuid) != text + server.uuid) {
    context_.log.info("{}", text);
    context_.options.metrics->record_server(endpoint_.address());
  }
}

void ServerSelector::connect() {
  std::vector<UserMessage> problems;
  bool is_transient = false;
  for (size_t tried = 0, first = current_; tried < count(); ++tried) {
    try {
      connect_to((first + tried) % count());
      log_connection();
      return;
    } catch (const Error& error) {
      problems.push_back(error.message());
      is_transient = is_transient || error.recovery() == Recovery::kReconnect;
    }
  }
  current_ = (current_ + 1) % count();
  UserMessage all = problems.at(0);
  for (const UserMessage& problem : std::span(problems).subspan(1)) {
    all = UserMessage("{}{}{}", all, is_transient ? "; " : "\n", problem);
  }
  if (is_transient) {
    throw TransientError("{}", all);
  }
  throw Error("{}", all);
}

std::optional<stream::Gap> ServerSelector::select_for(const Offset& offset) {
  std::optional<stream::Gap> gap = stream::find_gap(context_, connection(), offset);
  if (!gap) {
    return std::nullopt;
  }
  const size_t first = current_;
  bool is_transient = gap->kind == stream::Gap::Kind::kBehind;
  std::vector<std::string> problems = {
      count() == 1 ? gap->reason : fmt::format("at {}, {}", endpoint_.address(), gap->reason)};
  for (size_t tried = 1; tried < count(); ++tried) {
    try {
      connect_to((first + tried) % count());
      const std::optional<stream::Gap> other = stream::find_gap(context_, connection(), offset);
      if (!other) {
        log_connection();
        return std::nullopt;
      }
      is_transient = is_transient || other->kind == stream::Gap::Kind::kBehind;
      problems.push_back(fmt::format("at {}, {}", endpoint_.address(), other->reason));
    } catch (const Error& error) {
      is_transient = is_transient || error.recovery() == Recovery::kReconnect;
      problems.push_back(context_.log.text("{}", error.message()));
    }
  }
  gap->reason = join(problems, "; ");
  if (is_transient) {
    throw TransientError("waiting for a server that can resume from {}: {}",
                         offset.resume.to_string(), gap->reason);
  }
  if (count() > 1) {
    connect_to(first);
  }
  return gap;
}

void ConnectionBudget::check_limit(mysql::Connection& connection) {
  constexpr size_t kBesideReaders = 3;
  constexpr int kRefusalsMax = 6;
  const size_t limit = context_.server.connections_max;
  if (limit > 0) {
    use_threads(limit - std::min(limit, kBesideReaders));
  }
  if (!std::exchange(is_short_, false) || limit == 0 || limit >= mysql::kConnectionsNeeded) {
    return;
  }
  lone_refusals_ = has_other_clients(connection) ? 0 : lone_refusals_ + 1;
  if (lone_refusals_ >= kRefusalsMax) {
    throw Error(
        "user {0} may have only {1}, and binwake needs up to {2} at once: run ALTER USER {3} WITH "
        "MAX_USER_CONNECTIONS {2}",
        context_.options.endpoint.user, counted(limit, "connection"), mysql::kConnectionsNeeded,
        mysql::read_account(connection));
  }
}

void ConnectionBudget::on_refusal() {
  constexpr Millis kForgottenAfter{30'000};
  const Instant now = context_.clock.now();
  if (now - std::exchange(last_refusal_, now) > kForgottenAfter) {
    lone_refusals_ = 0;
  }
  is_short_ = threads_ == 1;
  use_threads(threads_ / 2);
}

void ConnectionBudget::use_threads(size_t threads) {
  if (threads = std::max<size_t>(threads, 1); threads < threads_) {
    threads_ = threads;
    context_.log.info("the server allows few connections, so snapshots use {}",
                      counted(threads, "thread"));
  }
}

void HeartbeatQuery::run() {
  // The stream waits meanwhile.
  constexpr Millis kTimeout{3000};
  // Empty while the source is between two servers.
  if (current_.required_uuid.empty()) {
    return;
  }
  try {
    if (!connection_ || connected_.required_uuid != current_.required_uuid) {
      connection_.reset();
      connected_ = current_;
      connected_.connect_timeout = kTimeout;
      connection_.emplace(connected_, kTimeout, stop_);
      connection_->execute(
          "SET sql_mode = DEFAULT, time_zone = DEFAULT, lock_wait_timeout = 1, "
          "innodb_lock_wait_timeout = 1");
    }
    connection_->execute(sql_);
  } catch (const Error& error) {
    connection_.reset();
    // Connect only.
    log_.warn_once("{} failed, and is tried again at each beat: {}", setting::kHeartbeatQuery,
                   error.message());
  }
}

}  // namespace binwake::source
