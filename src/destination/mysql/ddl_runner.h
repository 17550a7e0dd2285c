#pragma once

#include <optional>
#include <string>
#include <vector>

#include "destination/mysql/checkpoint_table.h"
#include "destination/replica/schema_step.h"

namespace binwake::replica {

// Runs each DDL statement once. DDL cannot share a transaction with the position, so the
// definitions that it will change are stored first. After a crash, they show whether the statement
// ran.
class DdlRunner {
 public:
  DdlRunner(Session& control, CheckpointTable& checkpoints, Log& log)
      : control_(control), checkpoints_(checkpoints), log_(log) {}

  bool has_run(const SchemaStep& step, const std::vector<TableId>& tables);
  // Whether an earlier run started the step, and did not see it rejected.
  bool was_begun(const SchemaStep& step);
  void run_once(const SchemaStep& step, const std::string& sql, const std::vector<TableId>& tables,
                const ddl::Dialect& dialect);
  // For an idempotent statement.
  void run(const SchemaStep& step, const std::string& sql, const ddl::Dialect& dialect = {});

 private:
  std::string definitions_of(const std::vector<TableId>& tables);
  void store_marker(const SchemaStep& step, std::string_view definitions);
  void enter_session(const SchemaStep& step, const std::string& sql, const ddl::Dialect& dialect);
  // If `is_explicit` is absent, the target's default applies.
  void set_timestamp_mode(std::optional<bool> is_explicit, bool is_needed);

  Session& control_;
  CheckpointTable& checkpoints_;
  Log& log_;
};

}  // namespace binwake::replica
