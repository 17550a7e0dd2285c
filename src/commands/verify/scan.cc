#include "commands/verify/scan.h"

#include <algorithm>

#include "commands/verify/row_rechecker.h"

namespace binwake::verify {
namespace {

// Each listing of buckets scans the whole table, so it returns many rows at once.
constexpr uint64_t kSliceRows = 100'000;

void count_rows(const Context& context, const PerSide<Digest>& digests) {
  context.outcome.rows[kSource] += digests[kSource].rows;
  context.outcome.rows[kTarget] += digests[kTarget].rows;
  context.progress.count_rows(digests[kSource].rows);
}

void scan_ranges(const Context& context, RowRechecker& rechecker) {
  const auto& readers = context.readers;
  const uint64_t chunk_rows = context.options.chunk_rows;
  // The side with more rows picks the chunk bounds, so that neither side's chunk is too large to
  // list.
  Side chunking_side = kSource;
  for (KeyBound lower;;) {
    const KeyBound upper = readers.at(chunking_side)->bound_after(lower, chunk_rows);
    const KeyRange range{lower, upper};
    const PerSide<Digest> digests =
        on_both_sides([&](Side side) { return readers.at(side)->digest(range); });
    const Side other = chunking_side == kSource ? kTarget : kSource;
    if (digests.at(other).rows > 2 * std::max(chunk_rows, digests.at(chunking_side).rows)) {
      chunking_side = other;
      continue;
    }
    count_rows(context, digests);
    if (digests[kSource] != digests[kTarget]) {
      rechecker.add(on_both_sides([&](Side side) { return readers.at(side)->list(range); }));
    }
    if (upper.empty()) {
      return;
    }
    lower = upper;
  }
}

void scan_buckets(const Context& context, RowRechecker& rechecker) {
  const auto& readers = context.readers;
  auto digests = on_both_sides([&](Side side) { return readers.at(side)->digest_buckets(); });
  for (const auto& [bucket, digest] : digests[kTarget]) {
    digests[kSource].try_emplace(bucket);
  }
  std::vector<uint64_t> differing;
  uint64_t rows = 0;
  for (const auto& [bucket, on_source] : digests[kSource]) {
    const Digest& on_target = digests[kTarget][bucket];
    count_rows(context, {on_source, on_target});
    if (on_source != on_target) {
      differing.push_back(bucket);
      rows += std::max(on_source.rows, on_target.rows);
    }
  }
  const uint64_t slices = (rows + kSliceRows - 1) / kSliceRows;
  for (uint64_t slice = 0; slice < slices; ++slice) {
    rechecker.add(on_both_sides(
        [&](Side side) { return readers.at(side)->list(BucketSlice{differing, slice, slices}); }));
  }
}

}  // namespace

void scan_table(const Context& context) {
  RowRechecker rechecker(context);
  if (context.plan.sorts_alike && std::ranges::all_of(context.readers, &TableReader::has_order)) {
    scan_ranges(context, rechecker);
  } else {
    scan_buckets(context, rechecker);
  }
  rechecker.resolve();
}

}  // namespace binwake::verify
