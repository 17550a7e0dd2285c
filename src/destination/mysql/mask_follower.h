#pragma once

#include "destination/mysql/checkpoint_table.h"
#include "destination/replica/masks.h"
#include "destination/replica/schema_step.h"

namespace binwake::replica {

// Keeps a replica's masks in force through DDL and restarts. SchemaFollower owns it. Invariant: the
// target's record has a masked column before the target has that column, or a row of it.
class MaskFollower {
 public:
  MaskFollower(const Options& options, Session& control, CheckpointTable& checkpoints, Log& log);

  // For a first apply, whose earlier attempts have written no row.
  void start_anew();
  // Call before a table's rows. Throws if a column has lost its mask. It changes nothing for a
  // definition that it has had, so then any writer may call it.
  void protect(const Table& table);
  // Call before a step runs. `old` is null unless the step changes a known table.
  void follow(const SchemaStep& step, const ParsedDdl& parsed, const Table* old);
  // Throws if the step gives its table something that a mask cannot go with. Writes nothing.
  void check(const SchemaStep& step, const ParsedDdl& parsed) const;

 private:
  // Returns the source's names of the columns that the record did not have.
  std::vector<std::string> record(const Table& table);
  // For a column that the target may already have, with rows and foreign keys.
  void check_change_of_mask(const Table& table, const Column& column) const;
  void check_old_rows(const ParsedDdl& parsed, const Table& old, const Table& table) const;
  [[nodiscard]] bool is_recorded(const Table& table, const std::string& column) const;
  void store();

  const Options& options_;
  Session& control_;
  CheckpointTable& checkpoints_;
  Log& log_;
  MaskedColumns recorded_;
  bool is_first_apply_ = false;
};

}  // namespace binwake::replica
