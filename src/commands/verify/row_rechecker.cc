#include "commands/verify/row_rechecker.h"

#include <algorithm>
#include <utility>

namespace binwake::verify {
namespace {

constexpr uint64_t kFetchedBytesMax = 16 << 20;

using Fetched = PerSide<std::map<RowId, FetchedRow>>;

// Absent if the row has changed since it was confirmed.
std::optional<Difference> take_values(const ConfirmedMismatch& row, Fetched& fetched) {
  Difference difference{.id = row.id};
  for (const Side side : {kSource, kTarget}) {
    const RowVersion& version = row.versions.at(side);
    const auto found = fetched.at(side).find(row.id);
    const bool is_there = found != fetched.at(side).end();
    if (is_there != (version.copies > 0) ||
        (is_there && found->second.checksum * version.copies != version.checksum)) {
      return std::nullopt;
    }
    if (is_there) {
      difference.cells.at(side) = std::move(found->second.cells);
    }
  }
  return difference;
}

void report(const Context& context, const ConfirmedMismatch& row, Difference difference) {
  const uint64_t on_source = row.versions[kSource].copies;
  const uint64_t on_target = row.versions[kTarget].copies;
  if (on_source != on_target) {
    difference.kind = on_source > on_target ? Difference::kMissing : Difference::kExtra;
    difference.copies = std::max(on_source, on_target) - std::min(on_source, on_target);
    context.report(difference);
    return;
  }
  const auto& [source, target] = difference.cells;
  for (size_t i = 0; i < context.plan.columns.size(); ++i) {
    if (!context.plan.columns[i].are_equal(source.at(i), target.at(i))) {
      difference.changed_columns.push_back(i);
    }
  }
  if (!difference.changed_columns.empty()) {
    context.report(difference);
  }
}

constexpr size_t kBatchRows = 10'000;
// Without a key, each recheck scans the whole table.
constexpr size_t kKeylessBatchRows = 50'000;
constexpr size_t kHistoryMax = 128;
// A row may change and change back between two rechecks, and a server logs a transaction before its
// changes are visible. So neither one passed watermark nor a brief quiet time is enough.
constexpr int kWatermarksToConfirm = 2;
constexpr Millis kQuietPeriod{1000};
// The minimum number of rechecks, even past the deadline.
constexpr int kRechecksMin = 4;
constexpr Millis kPauseMin{1};
constexpr Millis kPauseMax{100};

RowVersion version_in(const RowVersions& versions, const RowId& id) {
  const auto found = versions.find(id);
  return found == versions.end() ? RowVersion() : found->second;
}

}  // namespace

std::vector<RowId> report_differences(const Context& context,
                                      std::span<const ConfirmedMismatch> rows) {
  std::vector<RowId> resolved;
  while (!rows.empty()) {
    std::vector<RowId> ids;
    for (uint64_t bytes = 0; ids.size() < rows.size() && bytes < kFetchedBytesMax;) {
      const ConfirmedMismatch& row = rows[ids.size()];
      bytes += row.versions[kSource].bytes + row.versions[kTarget].bytes;
      ids.push_back(row.id);
    }
    Fetched fetched =
        on_both_sides([&](Side side) { return context.readers.at(side)->fetch(ids); });
    for (const ConfirmedMismatch& row : rows.first(ids.size())) {
      if (std::optional<Difference> difference = take_values(row, fetched)) {
        report(context, row, std::move(*difference));
        resolved.push_back(row.id);
      }
    }
    rows = rows.subspan(ids.size());
  }
  return resolved;
}

void RowRechecker::Mismatch::on_watermark() {
  has_watermark = true;
  earlier_history = std::exchange(history, {versions[kSource].checksum});
}

bool RowRechecker::Mismatch::update(const PerSide<RowVersion>& latest, Instant now) {
  if (std::ranges::equal(latest, versions, {}, &RowVersion::checksum, &RowVersion::checksum)) {
    return false;
  }
  if (history.size() < kHistoryMax && history.back() != latest[kSource].checksum) {
    history.push_back(latest[kSource].checksum);
  }
  versions = latest;
  changed = now;
  watermarks_passed = 0;
  has_watermark = false;
  return true;
}

bool RowRechecker::Mismatch::is_cleared() const {
  const uint64_t shown = versions[kTarget].checksum;
  return shown == versions[kSource].checksum || std::ranges::count(history, shown) > 0 ||
         std::ranges::count(earlier_history, shown) > 0;
}

void RowRechecker::add(const PerSide<RowVersions>& listings) {
  const size_t batch_rows = context_.plan.key.empty() ? kKeylessBatchRows : kBatchRows;
  const Instant listed = context_.monitor.now();
  for (const Side side : {kSource, kTarget}) {
    for (const auto& [id, version] : listings.at(side)) {
      const PerSide<RowVersion> versions = {version_in(listings[kSource], id),
                                            version_in(listings[kTarget], id)};
      const bool is_taken = side == kTarget && versions[kSource].copies > 0;
      if (!is_taken && versions[kSource].checksum != versions[kTarget].checksum) {
        mismatches_[id] = {.versions = versions, .changed = listed};
      }
      if (mismatches_.size() >= batch_rows) {
        resolve();
      }
    }
  }
}

void RowRechecker::resolve() {
  if (mismatches_.empty()) {
    return;
  }
  ReplicaMonitor& monitor = context_.monitor;
  const Instant deadline = monitor.deadline();
  std::optional<Watermark> watermark;
  Millis pause = kPauseMin;
  for (int rechecks = 1; !mismatches_.empty(); ++rechecks) {
    context_.progress.on_recheck(mismatches_.size());
    if (!watermark) {
      watermark = monitor.watermark();
      for (auto& [id, mismatch] : mismatches_) {
        mismatch.on_watermark();
      }
    }
    const bool has_passed = monitor.has_passed(*watermark);
    // Poll often while rows change, to see each value on its way from the source to the target.
    pause = recheck() ? kPauseMin : std::min(2 * pause, kPauseMax);
    if (has_passed) {
      count_passed(*watermark);
      watermark.reset();
    }
    if (mismatches_.empty()) {
      return;
    }
    if (monitor.now() >= deadline && rechecks >= kRechecksMin) {
      if (watermark && monitor.now() - watermark->since >= kQuietPeriod) {
        monitor.record_timeout(*watermark);
      }
      report_unsettled();
      return;
    }
    monitor.pause(pause);
  }
}

bool RowRechecker::recheck() {
  std::vector<RowId> ids;
  ids.reserve(mismatches_.size());
  for (const auto& [id, mismatch] : mismatches_) {
    ids.push_back(id);
  }
  // Read the target first, so that the source has already had any value that a correct target
  // shows.
  const RowVersions on_target = context_.readers[kTarget]->look_up(ids);
  const RowVersions on_source = context_.readers[kSource]->look_up(ids);
  bool has_any_changed = false;
  for (auto& [id, mismatch] : mismatches_) {
    const PerSide<RowVersion> versions = {version_in(on_source, id), version_in(on_target, id)};
    has_any_changed |= mismatch.update(versions, context_.monitor.now());
  }
  std::erase_if(mismatches_, [](const auto& entry) { return entry.second.is_cleared(); });
  return has_any_changed;
}

void RowRechecker::count_passed(const Watermark& watermark) {
  const bool is_source_idle = context_.monitor.is_source_idle(watermark, kQuietPeriod);
  const Instant now = context_.monitor.now();
  std::vector<ConfirmedMismatch> confirmed;
  for (auto& [id, mismatch] : mismatches_) {
    if (!mismatch.has_watermark) {
      continue;
    }
    ++mismatch.watermarks_passed;
    if (is_source_idle || (mismatch.watermarks_passed >= kWatermarksToConfirm &&
                           now - mismatch.changed >= kQuietPeriod)) {
      confirmed.push_back({id, mismatch.versions});
    }
  }
  for (const RowId& id : report_differences(context_, confirmed)) {
    mismatches_.erase(id);
  }
}

void RowRechecker::report_unsettled() {
  for (const auto& [id, mismatch] : mismatches_) {
    context_.report({Difference::kUnsettled, id});
  }
  mismatches_.clear();
}

}  // namespace binwake::verify
