#pragma once

#include <string>

#include "binlog/event.h"
#include "binlog/table_map.h"
#include "format/json_tree.h"

namespace binwake::inspect {

std::string type_name(binlog::EventType type);

// What an event other than a table map or rows says, as named fields.
format::Json describe_event(const binlog::Event& event);
// All that the event holds: each field of a column is there only if the log has it.
format::Json describe_metadata(const binlog::TableMap& map);

}  // namespace binwake::inspect
