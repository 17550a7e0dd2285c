#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/column_notes.h"
#include "model/encoding_spec.h"
#include "model/history_record.h"
#include "runtime/pipeline/capture_guard.h"
#include "source/ddl/catalog.h"
#include "source/stream/context.h"

namespace binwake::pipeline {

// Returns `selection` with the config's masks and transforms, and a new lineage if they need one.
Selection with_column_rules(Selection selection, const FormatOptions& format,
                            const EncodingSpec& encoding = {});

// Startup check of a connector's column rules. It builds the lineage that lets a rule follow its
// column through DDL, and finds the rules that match no column. For a pipeline, it also runs
// the checks of CaptureGuard.
class ColumnRules {
 public:
  // One expression of a mask, a hash, a truncation or a column filter.
  struct Rule {
    std::string setting;
    Pattern pattern;
    // The expression as the config has it. `a.b.(c|d)` is checked as the two rules `a.b.c` and
    // `a.b.d`.
    std::string written;
    // As a pipeline's user gives it.
    std::string flag;
  };
  struct Finding {
    // Names the rule, in words that " matches" can follow. Empty for a problem of CaptureGuard's.
    std::string subject;
    // The current columns that match or inherit the rule.
    std::vector<std::string> columns;
    // Why the rule prevents a start. Empty if it does not.
    std::string problem;
  };
  // Where the stream resumes.
  struct Start {
    // Absent for a first start, and after a reset.
    std::optional<Offset> offset;
    // The server no longer has the log from there.
    bool has_gap = false;
  };

  // A connector's selection has to come from with_column_rules.
  ColumnRules(const stream::Context& context, const FormatOptions& format);
  // The guard refers to this object's members.
  ColumnRules(const ColumnRules&) = delete;
  ColumnRules& operator=(const ColumnRules&) = delete;

  // Otherwise there is nothing to check, and the history need not be read.
  [[nodiscard]] bool is_active() const { return lineage_ != nullptr; }
  // Null for a Debezium connector.
  CaptureGuard* guard() { return guard_ ? &*guard_ : nullptr; }

  // Call these with the history's records, in order.
  void restore(const HistoryRecord& record);
  void restore(const ColumnNote& note);

  // Takes the definitions from a stream that is already running.
  void restore(const ddl::Catalog& catalog) { latest_ = catalog.tables(); }
  // Call if the connector's history, and so its lineage, has been lost.
  void on_history_lost() { has_lost_history_ = true; }

  // Reads the current columns, and the DDL in any part of the log that the rules have not seen.
  std::vector<Finding> examine(mysql::Connection& connection, const Start& start);
  // The same, but throws Error for a problem. Returns the history's new note, if it has changed.
  std::optional<RulesNote> require_valid(mysql::Connection& connection, const Start& start);
  // Reads the DDL between the last check and a new snapshot's position.
  void follow_until(const Position& snapshot);

 private:
  using ColumnNames = std::map<TableId, std::vector<std::string>>;

  std::vector<Finding> examine_columns(mysql::Connection& connection, const Start& start);
  [[nodiscard]] std::vector<Finding> match_rules(const std::vector<ColumnId>& current) const;
  [[nodiscard]] std::string subject_of(const Rule& rule) const;
  void record_matches(const Table& table);
  // Returns false if a part of the log that the stream has missed cannot be read.
  bool read_unseen_ddl(mysql::Connection& connection, const Start& start, bool must_look_ahead);
  void scan(const Position& from, const Position& until, bool is_ahead);
  [[nodiscard]] bool has_lost_hidden_column(const ColumnNames& current) const;
  [[nodiscard]] bool has_possible_copy(const ColumnNames& current) const;
  void guess_unseen_ddl(const ColumnNames& current, bool has_missed_ddl);
  std::vector<ColumnId> read_columns(mysql::Connection& connection);
  [[nodiscard]] std::string problem_of(const Rule& rule, const std::vector<ColumnId>& current,
                                       bool has_missed_ddl) const;
  [[nodiscard]] std::vector<std::string> expressions() const;

  const stream::Context& context_;
  const FormatOptions& format_;
  // The context's. A pipeline that hides nothing gets a lineage here, for its last run's masks.
  Selection selection_;
  std::optional<CaptureGuard> guard_;
  // Null for a connector that hides no column. Then this class does nothing.
  Lineage* lineage_;
  std::vector<Rule> rules_;
  // The expressions that have matched a column at some time.
  std::set<std::string> matched_;
  // Each table's latest definition in the history.
  std::map<TableId, TablePtr> latest_;
  // The definitions from an offset move. They apply once the rules have seen the log up to it.
  std::map<TableId, TablePtr> moved_to_;
  // The tables with DDL in the log since the definitions above.
  std::set<TableId> altered_;
  // The server's columns at the last check, as tables that have only names.
  std::map<TableId, TablePtr> current_;
  // The end of the log before the first check that no snapshot has followed yet.
  std::optional<Position> checked_at_;
  bool has_offset_ = false;
  bool has_lost_history_ = false;
  RulesNote noted_;
  // Whether the offset has been moved since noted_, and the offset before the first such move.
  bool is_moved_ = false;
  std::optional<std::string> offset_before_move_;
};

}  // namespace binwake::pipeline
