#pragma once

#include <string>
#include <vector>

#include "base/noncopyable.h"
#include "destination/verify/table_reader.h"

namespace binwake::verify {

// The value is formatted by ColumnPair::show.
struct NamedCell {
  std::string name;
  Cell value;
};

// A row that differs between the source and the target.
struct Difference {
  // A kUnsettled row may be equal: it kept changing, or the replica did not catch up.
  // The later kinds are only a topic's: rows that it lacks because of retention, or because no
  // snapshot has published them, and rows that it keeps on purpose.
  enum Kind : uint8_t { kMissing, kExtra, kChanged, kUnsettled, kTrimmed, kUnpublished, kKept };
  static constexpr std::array<std::string_view, 7> kNames = {
      "missing", "extra", "changed", "unsettled", "trimmed", "unpublished", "kept"};

  Kind kind = kChanged;
  RowId id;
  // Above 1 only in a table with no key.
  uint64_t copies = 1;
  // Empty for a side that lacks the row, and for an unsettled row.
  PerSide<std::vector<Cell>> cells;
  // Indexes into the plan's columns.
  std::vector<size_t> changed_columns;

  // The row's key, or all its values if the table has no key. Uses the source's column names.
  [[nodiscard]] std::vector<NamedCell> identify(const Plan& plan) const;
  [[nodiscard]] std::vector<std::string> changed_names(const Plan& plan) const;
};

// A difference as a report names it.
struct RowReport {
  TableId table;
  Difference::Kind kind = Difference::kChanged;
  std::vector<NamedCell> key;
  std::vector<std::string> changed_columns;
  uint64_t copies = 1;
};

// A kPartial table differs from its topic only in ways that retention or the config explain.
enum class Verdict : uint8_t { kEqual, kPartial, kUnsettled, kFailed, kDifferent };

std::string_view name_of(Verdict verdict);

struct TopicOutcome {
  std::vector<std::string> names;
  // Sentences that explain the counts.
  std::vector<std::string> notes;
  // A snapshot of the table would repair the topics.
  bool needs_snapshot = false;
  bool is_connector_stopped = false;
};

struct TableOutcome {
  PerSide<TableId> ids;
  PerSide<uint64_t> rows{};
  // By Difference::Kind.
  std::array<uint64_t, Difference::kNames.size()> differences{};
  bool is_missing = false;
  std::vector<std::string> missing_columns;
  // Why the comparison did not finish.
  std::string failure;
  // Absent if the target is a replica.
  std::optional<TopicOutcome> topics;

  [[nodiscard]] Verdict verdict() const;
};

struct Summary {
  // By Verdict.
  std::array<uint64_t, 5> tables{};
  uint64_t source_rows = 0;

  void add(const TableOutcome& outcome);
  [[nodiscard]] uint64_t count(Verdict verdict) const {
    return tables.at(static_cast<size_t>(verdict));
  }
  [[nodiscard]] uint64_t all_tables() const;
  [[nodiscard]] Verdict verdict() const;
};

// Receives each difference as it is found, so that none is kept in memory.
class Listener : public Polymorphic {
 public:
  // For a replica's row. Calls `on_row`, unless it is overridden.
  virtual void on_difference(const Plan& plan, const Difference& difference);
  virtual void on_row(const RowReport& row) = 0;
  virtual void on_table(const TableOutcome& outcome) = 0;
  virtual void on_end(const Summary& summary) = 0;
};

}  // namespace binwake::verify
