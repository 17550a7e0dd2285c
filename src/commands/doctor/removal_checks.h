#pragma once

#include <span>
#include <stop_token>

#include "config/connector_config.h"
#include "destination/replica/check.h"
#include "source/stream/context.h"

// Checks of what a connector will do when rows leave a table without a row event.
namespace binwake::doctor {

// Says at which DDL the connector will stop and ask for ddl.removed.rows. `is_inherited` is whether
// Debezium or an earlier binwake has published its first records.
void check_removed_rows(const config::DoctorConfig& config, bool is_inherited,
                        const stream::Context& context, mysql::Connection& connection,
                        Checks& checks);

// Checks that the connector may read its tables' topics, and can publish a TRUNCATE to each.
void check_table_topics(const config::DoctorConfig& config, const Selection& selection,
                        std::span<const TablePtr> tables, Log& log, const std::stop_token& stop,
                        Checks& checks);

}  // namespace binwake::doctor
