#pragma once

#include <stop_token>

#include "base/clock.h"
#include "base/log.h"
#include "binlog/control_events.h"
#include "capture/options.h"
#include "model/change.h"
#include "mysql/server.h"
#include "schema/tokens.h"

namespace binwake::capture {

// What all parts of one source share.
struct Context {
  const Options& options;
  Clock& clock;
  Log& log;
  std::stop_token stop;
  // As of the latest connection.
  mysql::Server server;

  // For short queries.
  static constexpr Millis kQuerySilenceMax{30'000};
  [[nodiscard]] mysql::Connection connect() const;
  void throw_if_stopped() const;

  // How to read a statement that the server wrote itself, and one from the log.
  [[nodiscard]] schema::StatementContext statement_context(std::string database) const;
  [[nodiscard]] schema::StatementContext statement_context(const binlog::QueryEvent& query) const;
  // Whether the history and the schema change topic take this change.
  [[nodiscard]] bool records(const SchemaChange& change) const;
};

}  // namespace binwake::capture
