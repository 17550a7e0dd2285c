#include "commands/apply/record_skips.h"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/text.h"
#include "model/calendar.h"

namespace binwake::apply {
namespace {

constexpr std::string_view kPlacePrefix = "the record at offset ";

std::optional<int64_t> offset_of_place(std::string_view place) {
  place.remove_prefix(std::min(kPlacePrefix.size(), place.size()));
  return parse_number<int64_t>(place.substr(0, place.find(' ')));
}

}  // namespace

std::string RecordPlace::to_string() const {
  // A foreign record may have any timestamp.
  constexpr int64_t kYear10000Millis = 253'402'300'800'000;
  return fmt::format("{}{} in {}, written at {}", kPlacePrefix, offset, partition,
                     iso_time(std::clamp<int64_t>(epoch_millis, 0, kYear10000Millis - 1) * 1000));
}

RecordSkips::RecordSkips(engine::StateStore& store, ConnectorMetrics& metrics, Log& log)
    : store_(store), metrics_(metrics), skips_(tolerated_, log) {
  // `offsets skip` allows only the last stop, so a stop at an earlier place has to be noted again.
  std::optional<SkipNote> last_stop;
  const auto restore = [&](const HistoryRecord& record) {
    const SkipNote& note = record.skip;
    const std::optional<int64_t> offset = offset_of_place(note.place);
    last_stop = note.state == SkipNote::State::kBlocked ? std::optional(note) : std::nullopt;
    if (offset && note.fault && !last_stop) {
      skips_.restore(note);
      allowed_[note.place] = note;
      allowed_offsets_.insert(*offset);
    }
  };
  store.read_history(restore, [](const ColumnNote& /*note*/) {});
  if (last_stop) {
    skips_.restore(*last_stop);
  }
}

bool RecordSkips::skip_if_allowed(const RecordPlace& place) {
  const auto found =
      allowed_offsets_.contains(place.offset) ? allowed_.find(place.to_string()) : allowed_.end();
  if (found == allowed_.end()) {
    return false;
  }
  const std::scoped_lock lock(mutex_);
  // A note after that of a stop would hide the stop.
  if (has_stopped_) {
    throw Stopped();
  }
  const SkipNote& note = found->second;
  skips_.skip_or_stop(
      {.place = note.place, .cause = Error(note.fault.value_or(Fault()), "{}", note.cause)}, store_,
      {});
  metrics_.record_skip();
  return true;
}

void RecordSkips::stop_at(const RecordPlace& place, BadEvent::Kind kind, const Error& cause) {
  const std::scoped_lock lock(mutex_);
  // Only the first writer's record is reported, and so only that is noted.
  if (std::exchange(has_stopped_, true)) {
    throw Stopped();
  }
  skips_.skip_or_stop({kind, place.to_string(), cause}, store_, {});
  throw std::logic_error("a record that may be skipped was read");
}

uint64_t RejectionTracker::rows_per_commit(const TableId& table) const {
  const auto found = tables_.find(table);
  return found == tables_.end() ? kRowsPerCommitMax : found->second.rows_per_commit;
}

void RejectionTracker::restart_after(const replica::RowRejected& rejected) {
  constexpr uint64_t kRowsInSmallBatch = 256;
  Search& search = tables_[rejected.table()];
  const bool is_first_size = search.rows_per_commit == kRowsPerCommitMax;
  if (is_first_size && rejected.cause() == replica::RowRejected::Cause::kConflict) {
    if (std::exchange(search.conflict, rejected.what()) != rejected.what()) {
      search.retries = 0;
    }
    if (search.retries++ < conflict_retries_) {
      throw RestartNeeded(
          "a row of table {} conflicts with the target's rows, perhaps only because a partition is "
          "late",
          rejected.table().to_string());
    }
  }
  if (search.rows_per_commit > 1) {
    search.rows_per_commit = is_first_size ? kRowsInSmallBatch : 1;
    throw RestartNeeded("{}. Smaller batches will show which record has that row", rejected.what());
  }
}

}  // namespace binwake::apply
