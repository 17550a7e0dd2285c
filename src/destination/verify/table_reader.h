#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "destination/verify/plan.h"

namespace binwake::verify {

// The values of a row's key. Without a key, two checksums of the whole row.
using RowId = std::vector<std::string>;

// The row, or the identical rows, that one side holds under a RowId.
struct RowVersion {
  // The sum over all copies, so 0 for a missing row.
  uint64_t checksum = 0;
  uint64_t copies = 0;
  // The approximate size of one copy.
  uint64_t bytes = 0;
};

using RowVersions = std::map<RowId, RowVersion>;

struct Row {
  uint64_t checksum = 0;
  // One cell for each of the plan's columns. On the target, the kept columns follow.
  std::vector<Cell> cells;
};

// The count and the order-independent checksum of a set of rows.
struct Digest {
  uint64_t rows = 0;
  std::string checksum;

  bool operator==(const Digest&) const = default;
};

// Which rows a query reads: the SQL that follows the table's name.
using Scope = std::string;

// Runs the queries for one side of a table. The server computes all checksums.
class TableReader {
 public:
  TableReader(mysql::Connection& connection, const Plan& plan, Side side);

  // The next three methods need Plan::order. An empty bound is open.
  [[nodiscard]] Scope range(const KeyBound& lower, const KeyBound& upper) const;
  // The key of the last of the `rows` rows after `lower`. Empty if fewer rows remain.
  [[nodiscard]] KeyBound bound_after(const KeyBound& lower, uint64_t rows) const;
  [[nodiscard]] Digest digest(const Scope& scope) const;

  // Needs no order: a checksum of the key assigns each row to a bucket.
  [[nodiscard]] std::map<std::string, Digest> digest_buckets() const;
  // Splits the rows in `buckets` into `slices` parts, and selects one part.
  [[nodiscard]] Scope slice_of(std::span<const std::string> buckets, uint64_t slice,
                               uint64_t slices) const;

  [[nodiscard]] RowVersions list(const Scope& scope) const;
  // The next two methods may also return rows whose keys are equal only under the collation.
  [[nodiscard]] RowVersions look_up(std::span<const RowId> ids) const;
  [[nodiscard]] std::map<RowId, Row> fetch(std::span<const RowId> ids) const;

 private:
  using Consume = std::function<void(RowId id, uint64_t checksum, mysql::TextRow rest)>;

  void select(const std::string& items, const Scope& scope, const Consume& consume) const;
  [[nodiscard]] std::vector<Scope> scopes_of(std::span<const RowId> ids) const;
  [[nodiscard]] std::string condition_for(std::span<const RowId> ids) const;
  [[nodiscard]] std::string digest_items() const;

  mysql::Connection& connection_;
  const Plan& plan_;
  Side side_;
  // SQL fragments.
  std::string table_;
  std::string checksum_;
  std::string bucket_hash_;
  std::string bytes_;
};

// A condition for the row with this key, under the column's collation.
std::string key_condition(const Plan& plan, Side side, const RowId& id);

}  // namespace binwake::verify
