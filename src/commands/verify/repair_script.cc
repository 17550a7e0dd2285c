#include "commands/verify/repair_script.h"

#include <algorithm>
#include <utility>

namespace binwake::verify {
namespace {

// For the columns that `is_wanted` picks: the source's value, or the target's in an extra column.
template <typename Predicate>
Assignments assign(const Plan& plan, const Difference& difference, const Predicate& is_wanted) {
  Assignments assignments;
  const std::vector<Cell>& on_target = difference.cells[kTarget];
  const size_t compared = plan.columns.size();
  for (size_t i = 0; i < std::max(compared, on_target.size()); ++i) {
    const ColumnPair& column = i < compared ? plan.columns[i] : plan.kept_columns.at(i - compared);
    if (const Field& field = column.field(kTarget); !field.is_generated && is_wanted(i, field)) {
      assignments.push_back(
          {&column, i < compared ? &difference.cells[kSource].at(i) : &on_target[i]});
    }
  }
  return assignments;
}

// Empty if only generated columns differ.
std::string update_statement(const RepairDialect& dialect, const Plan& plan,
                             const Difference& difference) {
  const auto is_changed = [&](size_t index, const Field& /*field*/) {
    return std::ranges::count(difference.changed_columns, index) > 0;
  };
  // Assign ON UPDATE columns too, or the server would set them to the time of the repair.
  const auto is_touched = [&](size_t index, const Field& field) {
    return is_changed(index, field) || field.is_set_on_update;
  };
  return assign(plan, difference, is_changed).empty()
             ? ""
             : dialect.update(plan, assign(plan, difference, is_touched), difference.id);
}

bool may_collide(const Plan& plan, const Difference& difference) {
  return std::ranges::any_of(difference.changed_columns, [&](size_t index) {
    return plan.tables[kTarget].may_be_unique(plan.columns[index].field(kTarget).column.name);
  });
}

}  // namespace

RepairScript::RepairScript(RepairDialect dialect, Write write, std::string spill_folder)
    : dialect_(std::move(dialect)),
      write_(std::move(write)),
      spill_folder_(std::move(spill_folder)) {}

void RepairScript::add(const Plan& plan, const Difference& difference) {
  if (difference.kind == Difference::kUnsettled) {
    return;
  }
  if (difference.kind == Difference::kChanged && !may_collide(plan, difference)) {
    write(update_statement(dialect_, plan, difference));
    return;
  }
  if (difference.kind != Difference::kMissing) {
    write(dialect_.remove(plan, difference.id, difference.cells[kTarget], difference.copies));
  }
  if (difference.kind != Difference::kExtra) {
    const auto all = [&](size_t index, const Field& /*field*/) {
      // For a missing row, the target's row is a duplicate in a keyless table. Its extra columns
      // may be unique, so they are not copied.
      return index < plan.columns.size() || difference.kind == Difference::kChanged;
    };
    const std::string insert = dialect_.insert(plan, assign(plan, difference, all));
    for (uint64_t i = 0; i < difference.copies; ++i) {
      defer(insert);
    }
  }
}

void RepairScript::end_table() {
  constexpr size_t kPieceBytes = 1 << 20;
  if (!deferred_) {
    return;
  }
  deferred_->seek(0);
  Buffer piece;
  do {
    piece.clear();
    deferred_->read(piece, kPieceBytes);
    write(piece.view());
  } while (!piece.empty());
  deferred_.reset();
}

void RepairScript::commit() {
  if (has_begun_) {
    write_(dialect_.commit);
  }
}

void RepairScript::write(std::string_view statement) {
  if (!statement.empty() && !std::exchange(has_begun_, true)) {
    write_(dialect_.begin);
  }
  write_(statement);
}

void RepairScript::defer(std::string_view statement) {
  if (!deferred_) {
    deferred_ = File::anonymous(spill_folder_);
  }
  deferred_->write(statement);
}

}  // namespace binwake::verify
