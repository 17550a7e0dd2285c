#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/log.h"
#include "model/format_options.h"
#include "model/naming.h"
#include "model/selection.h"

namespace binwake::replica {

struct Spec;

// A way in which the target may come to differ from the source. Each has a name for --accept.
enum class Risk : uint8_t {
  kNullAsDefault,
  kZeroDates,
  kEarlyYears,
  kBooleans,
  kRoundedNumbers,
  kLossyTimes,
  kTriggers,
  kNoTransactions,
  kAddedColumns,
  kMissedChanges,
  kNewSnapshot,
  kPartialSnapshot,
  kCascades,
  kUnknownColumns,
  kSameServer,
};

std::optional<Risk> risk_named(std::string_view name);
// All names, separated by commas.
std::string risk_names();

// Throws DeliveryError, or warns once if the spec accepts the risk. `text` gives the cause and
// the fix, and the error adds the flag.
void report_risk(const Spec& spec, Log& log, Risk risk, std::string_view text);

// For a first apply of the tables `ids`, with those of their definitions that are known. A mistyped
// name would let a column be copied that was to be left out.
void check_skipped_columns(const Spec& spec, std::span<const TableId> ids,
                           std::span<const TablePtr> definitions, Log& log);

enum class DdlPolicy : uint8_t { kApply, kSkip, kStop };

// What a replica holds and how it follows its source, whatever the kind of the target.
struct Spec {
  // The key of the stored position, so that one target can follow many sources.
  std::string name;
  std::string state_database = "binwake";
  Naming naming;
  Selection selection;
  // Narrows the selection.
  NameFilter only_tables;
  // The replica's own column rules. Each follows its column through the selection's lineage.
  std::vector<Pattern> skipped_columns;
  std::vector<ColumnRule> masks;
  // These columns inherit no rule, and may lose a mask that they had.
  std::vector<Pattern> unmasked_columns;
  // Each matches the written names of rules that need not match a column yet.
  std::vector<Pattern> pending_rules;
  DdlPolicy ddl = DdlPolicy::kApply;
  bool allows_drop = false;
  // Tables that already have rows on the target may be written to.
  bool allows_overwrite = false;
  // The positions of DDL statements that the operator has handled manually.
  std::set<std::string> skipped_ddl;
  // These risks only warn. Any other risk stops the run.
  std::set<Risk> accepted_risks;
  // Also refuse a connector that skips TRUNCATE.
  bool is_strict = false;
  // The command line that lets this apply skip the event that it has stopped at. It has no secret.
  std::string skip_command = "binwake offsets skip";

  [[nodiscard]] bool has_database(const std::string& database) const;
  [[nodiscard]] bool has_table(const TableId& id) const;
  // The column's name on the target, or empty if it is left out. `column` may be a former column of
  // `table`.
  [[nodiscard]] std::string column_of(const Table& table, const std::string& column) const;
  // The skipped column whose values `column` has got through DDL. Absent if there is none, or if an
  // option decides on `column` itself.
  [[nodiscard]] std::optional<ColumnId> skipped_origin_of(const ColumnId& column) const;
  // Whether the column is skipped, by its own name or by an origin's.
  [[nodiscard]] bool skips(const ColumnId& column) const;
  // The mask of the column or of an origin. Null for none.
  [[nodiscard]] const ColumnRule* mask_of(const ColumnId& column) const;
  // Null too for a name that is no column of `table`, or one that is left out.
  [[nodiscard]] const ColumnRule* mask_of(const Table& table, const std::string& column) const;
  // Whether --rename-column also keeps a column from inheriting a skip. It never lifts a mask.
  [[nodiscard]] bool renames_lift_skips() const { return masks.empty(); }
  [[nodiscard]] bool is_pending(const Pattern& rule) const {
    return matches_any(pending_rules, rule.written());
  }
};

}  // namespace binwake::replica
