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
  enum Kind : uint8_t { kMissing, kExtra, kChanged, kUnsettled };
  static constexpr std::array<std::string_view, 4> kNames = {"missing", "extra", "changed",
                                                             "unsettled"};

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

enum class Verdict : uint8_t { kEqual, kUnsettled, kFailed, kDifferent };

std::string_view name_of(Verdict verdict);

struct TableOutcome {
  PerSide<TableId> ids;
  PerSide<uint64_t> rows{};
  // By Difference::Kind.
  std::array<uint64_t, Difference::kNames.size()> differences{};
  bool is_missing = false;
  std::vector<std::string> missing_columns;
  // Why the comparison did not finish.
  std::string failure;

  [[nodiscard]] Verdict verdict() const;
};

struct Summary {
  // By Verdict.
  std::array<uint64_t, 4> tables{};
  uint64_t source_rows = 0;

  [[nodiscard]] uint64_t count(Verdict verdict) const {
    return tables.at(static_cast<size_t>(verdict));
  }
  [[nodiscard]] uint64_t all_tables() const;
  [[nodiscard]] Verdict verdict() const;
};

// Receives each difference as it is found, so that none is kept in memory.
class Listener : public Polymorphic {
 public:
  virtual void on_difference(const Plan& plan, const Difference& difference) = 0;
  virtual void on_table(const TableOutcome& outcome) = 0;
  virtual void on_end(const Summary& summary) = 0;
};

}  // namespace binwake::verify
