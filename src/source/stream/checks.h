#pragma once

#include <optional>
#include <string>

#include "source/stream/context.h"

namespace binwake::stream {

// Warns of tables that the filters ask for and that this user may be unable to see. Throws where a
// grant is certainly missing.
void check_coverage(const Context& context, mysql::Connection& connection);

// check_coverage without the warnings.
void require_named_tables(const Context& context, mysql::Connection& connection);

// Throws one Error that names every wrong setting and missing grant.
void check_server(const Context& context, mysql::Connection& connection);

// Whether the server is a replica that does not log the changes it applies.
bool is_replica_without_log(const Context& context, mysql::Connection& connection);
// The captured databases that binlog-do-db or binlog-ignore-db keeps out of the log.
std::vector<std::string> find_unlogged_databases(const Context& context,
                                                 mysql::Connection& connection);

// Why snapshot.mode cannot resume from the stored state, if it cannot.
std::optional<UserMessage> find_start_problem(const StartPoint& start, bool has_offset,
                                              bool has_unfinished_snapshot);

// Those of SELECT, REPLICATION SLAVE and REPLICATION CLIENT that the user lacks.
std::vector<std::string> find_missing_grants(const Context& context, mysql::Connection& connection);

}  // namespace binwake::stream
