#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/noncopyable.h"
#include "destination/verify/plan.h"
#include "model/snapshot_job.h"
#include "model/value.h"

namespace binwake::verify {

// The values of a row's key. Without a key, checksums of the whole row.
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

struct FetchedRow {
  uint64_t checksum = 0;
  // One cell for each of the plan's columns. On the target, the kept columns may follow.
  std::vector<Cell> cells;
};

// The count and the order-independent checksum of a set of rows.
struct Digest {
  uint64_t rows = 0;
  uint64_t checksum = 0;

  bool operator==(const Digest&) const = default;
};

// The rows with lower < key <= upper. An empty bound is open.
struct KeyRange {
  KeyBound lower;
  KeyBound upper;
};

// A hash of each row's key, modulo this, is the row's bucket.
constexpr uint64_t kBuckets = 4096;

// Of the rows in `buckets`, which are sorted, those whose hash / kBuckets % slices is `slice`.
struct BucketSlice {
  std::span<const uint64_t> buckets;
  uint64_t slice = 0;
  uint64_t slices = 1;
};

// Which rows are read. For ids, a reader may add rows whose keys are equal under its collation.
using Scope = std::variant<KeyRange, BucketSlice, std::span<const RowId>>;

// Reads the checksums of one side of a table. Those of the two sides have to be made in the same
// way. Its methods run on any thread, one at a time.
class TableReader : public Polymorphic {
 public:
  explicit TableReader(const Plan& plan) : plan_(plan) {}

  // Whether it takes a KeyRange with bounds, given Plan::sorts_alike.
  [[nodiscard]] virtual bool has_order() const = 0;
  // The key of the last of the `rows` rows after `lower`. Empty if fewer rows remain.
  [[nodiscard]] virtual KeyBound bound_after(const KeyBound& lower, uint64_t rows) const = 0;

  // The next two methods visit each row, unless a reader has its server add the checksums up.
  [[nodiscard]] virtual Digest digest(const KeyRange& range) const;
  [[nodiscard]] virtual std::map<uint64_t, Digest> digest_buckets() const;

  [[nodiscard]] RowVersions list(const Scope& scope) const;
  [[nodiscard]] RowVersions look_up(std::span<const RowId> ids) const;
  [[nodiscard]] std::map<RowId, FetchedRow> fetch(std::span<const RowId> ids) const;

 protected:
  using Visit = std::function<void(RowId id, uint64_t bytes, FetchedRow row)>;
  static constexpr size_t kCellOverheadBytes = 64;

  // Without `needs_cells`, it may leave the cells out.
  virtual void visit(const Scope& scope, bool needs_cells, const Visit& consume) const = 0;
  // For checksums that binwake computes: the result takes the cells of a row, and passes the row on
  // if it is in `scope`. The caller selects by range and by key; it need not by any hash.
  [[nodiscard]] std::function<void(std::vector<Cell>)> hash_rows(const Scope& scope,
                                                                 const Visit& consume) const;
  [[nodiscard]] const Plan& plan() const { return plan_; }

 private:
  const Plan& plan_;
};

// The base for a target that is not MySQL. It only has to give rows as the Values that it was
// given, one for each of the plan's columns. A key's values, in a RowId or a KeyBound, are text as
// MySQL prints it.
class ValueReader : public TableReader {
 public:
  using TableReader::TableReader;

  // Only integers sort alike on every server.
  [[nodiscard]] bool has_order() const override;

 protected:
  using ConsumeRow = std::function<void(Row)>;

  // The rows may come in any order.
  virtual void read_range(const KeyRange& range, const ConsumeRow& consume) const = 0;
  virtual void read_keys(std::span<const RowId> keys, const ConsumeRow& consume) const = 0;

 private:
  void visit(const Scope& scope, bool needs_cells, const Visit& consume) const override;
};

}  // namespace binwake::verify
