#include "source/stream/context.h"

#include "base/error.h"
#include "base/unicode.h"
#include "model/charset.h"
#include "model/position.h"
#include "net/mysql/connection.h"

namespace binwake::stream {
namespace {

ddl::StatementContext plain_statement_context(const mysql::Server& server, std::string database) {
  return {
      .database = server.folds_table_names ? fold_name(database) : std::move(database),
      .server_charset = server.charset,
      .dialect = {.server_version = server.version_number, .is_mariadb = server.is_mariadb},
      .fold_table_names = server.folds_table_names,
  };
}

}  // namespace

ddl::StatementContext logged_statement_context(const mysql::Server& server,
                                               const binlog::Event& event,
                                               const binlog::QueryEvent& query) {
  constexpr uint32_t kMariaDbExplicitDefaults = 1U << 24;
  ddl::StatementContext context = plain_statement_context(server, valid_utf8(query.database));
  context.is_logged = true;
  context.session = {event.server_id, query.thread};
  context.is_thread_specific = event.is_thread_specific();
  if (const Charset* charset = Charset::of_collation(query.connection_collation)) {
    context.connection_charset = charset->name();
  }
  context.dialect.set_sql_mode(query.sql_mode);
  context.dialect.explicit_timestamp_defaults =
      server.is_mariadb
          ? (query.session_flags & kMariaDbExplicitDefaults) != 0
          : query.explicit_timestamp_defaults.value_or(server.version_number >= 80000);
  // MariaDB does not log a CREATE TABLE that did nothing.
  context.took_effect = query.changed_dictionary || server.is_mariadb;
  if (const Charset* charset = Charset::of_collation(query.server_collation)) {
    context.server_charset = charset->name();
  }
  return context;
}

mysql::Connection Context::connect() const {
  return {options.endpoint, kQuerySilenceMax, stop, &log};
}

void Context::throw_if_stopped() const {
  if (stop.stop_requested()) {
    throw Stopped();
  }
}

ddl::StatementContext Context::statement_context(std::string database) const {
  return plain_statement_context(server, std::move(database));
}

void load_log_order(mysql::Connection& connection) {
  LogOrder order;
  try {
    for (const mysql::LogFile& file : mysql::read_log_files(connection)) {
      order.add(file.name);
    }
  } catch (const mysql::Refusal&) {
    return;  // the checks name the missing log or privilege
  }
  LogOrder::of_this_thread() = std::move(order);
}

void LookupConnection::use(const std::function<void(mysql::Connection&)>& lookup) {
  close_if_unused();
  std::unique_ptr<mysql::Connection> connection = std::move(kept_);
  if (std::exchange(server_uuid_, context_.server.uuid) != context_.server.uuid || !connection) {
    connection = std::make_unique<mysql::Connection>(
        context_.options.endpoint, Context::kQuerySilenceMax, context_.stop, &context_.log);
  }
  lookup(*connection);
  kept_ = std::move(connection);
  kept_since_ = context_.clock.now();
}

void LookupConnection::close_if_unused() {
  // Short enough that no server has closed the connection for being idle.
  constexpr Millis kKeptFor{500};
  if (kept_ && context_.clock.now() - kept_since_ > kKeptFor) {
    kept_.reset();
  }
}

}  // namespace binwake::stream
