#pragma once

#include <string>

#include "format/struct_plan.h"
#include "model/record.h"
#include "model/selection.h"

namespace binwake::format {

// All that is constant in the records of one version of a table.
struct TablePlan {
  TablePlan(TablePtr definition, const Topic& destination, const Selection& selection,
            const Options& options, Log& log);

  TablePtr table;
  const Topic& topic;
  std::string database_json;
  std::string table_json;
  // Both are empty for a table whose records have no key.
  StructPlan key;
  StructPlan key_in_header;
  StructPlan row;
  Wrapper key_wrapper;
  Wrapper value_wrapper;
};

}  // namespace binwake::format
