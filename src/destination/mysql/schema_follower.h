#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "destination/mysql/ddl_runner.h"
#include "destination/mysql/ddl_text.h"
#include "destination/mysql/mask_follower.h"
#include "destination/mysql/table_claims.h"

namespace binwake::replica {

// Tracks the source's table definitions, and applies its DDL to the target.
class SchemaFollower {
 public:
  SchemaFollower(const Options& options, Session& control, CheckpointTable& checkpoints, Log& log);

  [[nodiscard]] const std::map<TableId, TablePtr>& tables() const { return tables_; }

  // The checks of a first apply, which write nothing. `ids` are the selected tables. `definitions`
  // holds those whose columns are known, and each must fit its target table if that exists.
  void check_start(std::span<const TableId> ids, std::span<const TablePtr> definitions);
  // Runs those checks, and only then creates the state tables and claims `ids`.
  void start(std::span<const TableId> ids, std::span<const TablePtr> definitions);
  // Call after the last `restore`, in a run that resumes from a stored position.
  void resume();
  // Call before a table's rows or its TRUNCATE. Throws if the unclaimed target table has rows.
  void claim(const TableId& id) { claims_.claim(id); }
  // Like `claim`, for one of `tables`. Creates the table first if it is new to the filters.
  void claim_or_create(const TablePtr& table);

  MaskFollower& masks() { return masks_; }

  void follow(const SchemaStep& step);
  // Tracks a step that an earlier run has applied, without running it.
  void restore(const SchemaStep& step);
  [[nodiscard]] ddl::Dialect dialect() const;

 private:
  struct Database {
    std::string charset;
    std::string collation;

    [[nodiscard]] std::string to_sql() const;
  };

  [[nodiscard]] ParsedDdl read(const SchemaStep& step) const;
  void follow_database(const SchemaStep& step, const ddl::DatabaseStatement& statement);
  void drop_database(const SchemaStep& step, const std::string& name);
  void ensure_database(const SchemaStep& step, const std::string& source, const std::string& name);
  void follow_table(const SchemaStep& step, const ParsedDdl& parsed);
  void create(const SchemaStep& step, const ParsedDdl& parsed);
  void alter(const SchemaStep& step, const ParsedDdl& parsed);
  void check_added_values(const SchemaStep& step, const ParsedDdl& parsed) const;
  void check_existing_column(const Table& source, const std::string& name, const Table& target,
                             size_t target_index) const;
  std::string rewritten(const SchemaStep& step, const ParsedDdl& parsed);
  void require_distinct_target(const TableId& id) const;
  // Whether to run the step. Throws if the DDL policy is to stop.
  [[nodiscard]] bool may_run(const SchemaStep& step) const;
  void require_drop_allowed(const SchemaStep& step, const std::string& what) const;

  const Options& options_;
  Session& control_;
  CheckpointTable& checkpoints_;
  Log& log_;
  DdlRunner runner_;
  TableClaims claims_;
  MaskFollower masks_;
  std::map<TableId, TablePtr> tables_;
  // The CREATE statements of unclaimed tables that have had no DDL since.
  std::map<TableId, SchemaStep> creations_;
  // A database is created on the target together with its first table.
  std::map<std::string, Database> databases_;
};

}  // namespace binwake::replica
