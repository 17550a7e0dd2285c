#pragma once

#include "base/log.h"
#include "commands/verify/listener.h"
#include "commands/verify_topics/compared_table.h"
#include "commands/verify_topics/expected_records.h"

namespace binwake::verify {

// Reports each row that differs, with the cause where the config or the topic shows one. Returns
// the table's outcome.
TableOutcome report_rows(ComparedTable& table, const PipelineSpec& connector,
                         const ExpectedRecords& expected, Listener& listener, const Log& log);

}  // namespace binwake::verify
