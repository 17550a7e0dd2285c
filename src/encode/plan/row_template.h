#pragma once

#include "encode/debezium/table_plan.h"
#include "encode/plan/record_template.h"

namespace binwake::plan {

// Fills the template with Debezium's record for events like `event`. The plan has to outlive the
// template.
void fill_row_template(RecordTemplate& record_template, const debezium::TablePlan& plan,
                       const debezium::RowEvent& event, const FormatOptions& options);

}  // namespace binwake::plan
