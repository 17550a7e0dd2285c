#pragma once

#include <array>
#include <map>
#include <vector>

#include "model/change.h"
#include "runtime/pipeline/fault_injector_test.h"

namespace binwake::pipeline::simulation {

// What a run's database does.
struct Workload {
  size_t transactions = 12;
  bool has_large_transactions = false;
  bool has_reconnects = false;
  // With a snapshot, the tables have rows that the binlog does not show.
  std::optional<SnapshotKind> snapshot;
};

// Each table has the columns (id, version). No two writes have the same version.
constexpr std::array<std::string_view, 2> kTableNames = {"a", "b"};

inline TableId table_id(size_t table) {
  return {"d", std::string(kTableNames.at(table))};
}

struct RowKey {
  size_t table = 0;
  int64_t id = 0;

  auto operator<=>(const RowKey&) const = default;
};

// The version of each row.
using Rows = std::map<RowKey, int64_t>;

// A change, or a snapshot's row. A version of 0 stands for no row.
struct Event {
  Operation operation = Operation::kRead;
  RowKey key;
  int64_t before = 0;
  int64_t after = 0;

  auto operator<=>(const Event&) const = default;

  void apply_to(Rows& rows) const {
    if (operation == Operation::kDelete) {
      rows.erase(key);
    } else {
      rows[key] = after;
    }
  }
  [[nodiscard]] std::string to_string() const {
    return fmt::format("{} of {}/{} ({} to {})", static_cast<char>(operation),
                       kTableNames.at(key.table), key.id, before, after);
  }
};

// The truth that a run is judged by: a binlog, and the rows at each position in it. A position is
// a number of transactions.
class DatabaseModel {
 public:
  struct Change {
    Event event;
    // Its number among its transaction's rows of that table, from 1.
    uint64_t row_number = 0;
  };

  struct Transaction {
    // Its stretch of `changes()`.
    size_t begin = 0;
    size_t end = 0;
    bool is_ddl = false;
    bool is_large = false;
  };

  DatabaseModel(const Workload& workload, Random& random) {
    Rows rows;
    for (size_t i = workload.snapshot ? random.below(2 * kIdMax) : 0; i > 0; --i) {
      rows[{random.below(kTableNames.size()), random_id(random)}] = ++version_;
    }
    rows_.push_back(rows);
    while (transactions_.size() < workload.transactions) {
      Transaction transaction{.begin = changes_.size(), .is_ddl = random.one_in(10)};
      if (!transaction.is_ddl) {
        transaction.is_large = workload.has_large_transactions && random.one_in(3);
        add_changes(transaction.is_large, rows, random);
      }
      transaction.end = changes_.size();
      transactions_.push_back(transaction);
      rows_.push_back(rows);
    }
  }

  [[nodiscard]] const std::vector<Change>& changes() const { return changes_; }
  [[nodiscard]] const std::vector<Transaction>& transactions() const { return transactions_; }
  [[nodiscard]] size_t end() const { return transactions_.size(); }
  [[nodiscard]] const Rows& rows_at(size_t position) const { return rows_.at(position); }

  static Position to_position(size_t position) {
    return {{"binlog.000001", kFirstEventOffset + position}};
  }
  static size_t from_position(const Position& position) {
    return position.in_log.offset - kFirstEventOffset;
  }

 private:
  // Few, so that changes and chunks meet on the same rows.
  static constexpr size_t kIdMax = 9;

  static int64_t random_id(Random& random) {
    return static_cast<int64_t>(random.between(1, kIdMax));
  }

  void add_changes(bool is_large, Rows& rows, Random& random) {
    std::array<uint64_t, kTableNames.size()> row_numbers{};
    size_t table = random.below(kTableNames.size());
    for (size_t i = is_large ? random.between(5, 12) : random.below(4); i > 0; --i) {
      table = random.one_in(3) ? random.below(kTableNames.size()) : table;
      Event event{Operation::kCreate, {table, random_id(random)}, 0, ++version_};
      if (const auto row = rows.find(event.key); row != rows.end()) {
        event.before = row->second;
        event.operation = random.one_in(3) ? Operation::kDelete : Operation::kUpdate;
        event.after = event.operation == Operation::kDelete ? 0 : event.after;
      }
      event.apply_to(rows);
      changes_.push_back({event, ++row_numbers.at(table)});
    }
  }

  std::vector<Change> changes_;
  std::vector<Transaction> transactions_;
  std::vector<Rows> rows_;
  int64_t version_ = 0;
};

}  // namespace binwake::pipeline::simulation
