#pragma once

#include <map>

#include "destination/mysql/row_writer.h"
#include "destination/mysql/target_state.h"
#include "destination/replica/replica_destination.h"
#include "destination/replica/schema_step.h"
#include "model/source_options.h"

namespace binwake::replica {

// The destination of `apply` on MySQL. It commits rows, history and positions in one transaction of
// the target, which holds many of the source's and ends only between two of them.
class MysqlDestination : public ReplicaDestination {
  struct Shared;

 public:
  // Connects to the target, and takes the name's lock there. It writes nothing.
  MysqlDestination(const Options& options, const SourceOptions& source, const Clock& clock,
                   Log& log, const std::stop_token& stop);
  MysqlDestination(std::shared_ptr<Shared> shared, const Clock& clock, Log& log,
                   const std::stop_token& stop);

  // Throws wherever an apply of these tables from a server would refuse to start. Writes nothing.
  void check_start(std::span<const TablePtr> tables);

  Connections open(engine::DestinationContext& /*context*/) override { return {state_}; }
  void restore(const HistoryRecord& record) override;
  void start(const std::optional<engine::Checkpoint>& checkpoint) override;
  void check_tables(const engine::Tables& tables) override;

  void begin_transaction(const Origin& /*origin*/) override { is_inside_transaction_ = true; }
  void end_transaction(const Origin& /*origin*/) override { is_inside_transaction_ = false; }
  void begin_rows(const TablePtr& table, const Origin& origin) override;
  size_t write(const RowChange& change) override;
  void truncate(const TablePtr& table, const Origin& origin) override;
  void change_schema(std::span<const SchemaChange> changes, const Origin& origin,
                     const Position& position) override;

  void advance(const Offset& offset, bool is_urgent) override;
  [[nodiscard]] const Offset& latest_offset() const override { return latest_offset_; }
  void idle() override;
  bool commit() override;

  [[nodiscard]] uint64_t records_made() const override { return rows_; }
  void report_empty_table(const TablePtr& table) override;

  std::unique_ptr<ReplicaDestination> open_writer() override;
  [[nodiscard]] std::optional<std::string> load_position(const std::string& name) const override;
  void set_position(const std::string& name, const std::string& value) override;
  [[nodiscard]] std::string state_place() const override;
  void start_anew(std::span<const TableId> ids, std::span<const TablePtr> definitions,
                  const std::optional<GtidSet>& gtids) override;
  void ensure_tables(std::span<const TablePtr> definitions) override;
  void change_recorded_schema(std::span<const SchemaChange> changes,
                              const RecordedStatement& statement) override;
  TableTraits traits_of(const TablePtr& table) override;
  CascadeRole cascade_role_of(const TableId& id) override;
  [[nodiscard]] ddl::Dialect dialect() const override;
  void set_write_mode(WriteMode mode) override { given_mode_ = mode; }

 private:
  // Forgets what the writer has read of the target, if any DDL has run since.
  void refresh_writer();
  // `step` has what all the changes share.
  void follow(std::span<const SchemaChange> changes, SchemaStep step);
  void check_first_snapshot(std::span<const SchemaChange> changes);
  [[nodiscard]] std::optional<std::string> read_full_definition(const SchemaChange& change) const;
  void check_for_loop(const TableId& id) const;
  std::string check_request(const TableId& id);
  // Does nothing inside a transaction of the source.
  void commit_at_boundary();
  [[nodiscard]] bool has_uncommitted_changes() const;
  [[nodiscard]] bool is_commit_due() const { return clock_.now() - last_commit_ >= Millis(1000); }

  std::shared_ptr<Shared> shared_;
  const Options& options_;
  ConnectorMetrics& metrics_;
  const Clock& clock_;
  Log& log_;
  std::stop_token stop_;
  RowWriter writer_;
  std::shared_ptr<TargetState> state_;
  uint64_t schema_version_ = 0;
  // The target has passed the checks of a first apply, in this run or an earlier one.
  bool has_started_ = false;

  // Of the rows that are passing.
  TablePtr source_table_;
  // Null if the table is left out.
  TableWriter* table_ = nullptr;
  FilePosition place_;
  WriteMode given_mode_;
  WriteMode mode_;
  std::map<TableId, KeylessPass> passes_;
  // Nothing marks the first row of such a pass, but the source is idle before it starts one again.
  bool is_pass_unmarked_ = false;
  // An earlier run has had the first rows of the table that the snapshot goes on with.
  bool is_inside_table_ = false;

  bool is_inside_transaction_ = false;
  // Empty before the first offset.
  Offset latest_offset_;
  // These three count from the last commit.
  bool has_written_ = false;
  bool has_moved_ = false;
  bool has_set_position_ = false;
  Instant last_commit_ = clock_.now();
  uint64_t rows_ = 0;
};

}  // namespace binwake::replica
