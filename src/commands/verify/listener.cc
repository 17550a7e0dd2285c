#include "commands/verify/listener.h"

#include <numeric>

namespace binwake::verify {

std::vector<NamedCell> Difference::identify(const Plan& plan) const {
  std::vector<NamedCell> named;
  const auto add = [&](const ColumnPair& column, const Cell& cell) {
    named.push_back({column.field(kSource).column.name, column.show(cell)});
  };
  for (size_t i = 0; i < plan.key.size(); ++i) {
    add(plan.columns[plan.key[i]], id.at(i));
  }
  if (plan.key.empty() && kind != kUnsettled) {
    for (size_t i = 0; i < plan.columns.size(); ++i) {
      add(plan.columns[i], cells.at(kind == kExtra ? kTarget : kSource).at(i));
    }
  }
  return named;
}

std::vector<std::string> Difference::changed_names(const Plan& plan) const {
  std::vector<std::string> names;
  names.reserve(changed_columns.size());
  for (const size_t index : changed_columns) {
    names.push_back(plan.columns[index].field(kSource).column.name);
  }
  return names;
}

std::string_view name_of(Verdict verdict) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"equal", "partial", "unsettled", "failed", "different"});
  return kNames.at(static_cast<size_t>(verdict));
}

Verdict TableOutcome::verdict() const {
  const uint64_t rows_that_differ = differences[Difference::kMissing] +
                                    differences[Difference::kExtra] +
                                    differences[Difference::kChanged];
  if (!failure.empty()) {
    return Verdict::kFailed;
  }
  if (is_missing || !missing_columns.empty() || rows_that_differ > 0) {
    return Verdict::kDifferent;
  }
  if (differences[Difference::kUnsettled] > 0) {
    return Verdict::kUnsettled;
  }
  return differences == decltype(differences){} ? Verdict::kEqual : Verdict::kPartial;
}

void Summary::add(const TableOutcome& outcome) {
  ++tables.at(static_cast<size_t>(outcome.verdict()));
  source_rows += outcome.rows[kSource];
}

uint64_t Summary::all_tables() const {
  return std::accumulate(tables.begin(), tables.end(), uint64_t{0});
}

Verdict Summary::verdict() const {
  for (const Verdict each :
       {Verdict::kDifferent, Verdict::kFailed, Verdict::kUnsettled, Verdict::kPartial}) {
    if (count(each) > 0) {
      return each;
    }
  }
  return Verdict::kEqual;
}

void Listener::on_difference(const Plan& plan, const Difference& difference) {
  on_row({plan.tables[kSource].id, difference.kind, difference.identify(plan),
          difference.changed_names(plan), difference.copies});
}

}  // namespace binwake::verify
