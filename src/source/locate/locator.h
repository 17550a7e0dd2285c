#pragma once

#include <map>

#include "base/clock.h"
#include "base/error.h"
#include "base/log.h"
#include "model/point.h"
#include "source/locate/archive.h"
#include "source/stream/transaction.h"

namespace binwake::locate {

// A summary of a binlog file's first events. Times are in microseconds since the epoch.
struct FileHead {
  int64_t created = 0;
  GtidSet gtids_before;
  // The time of the first transaction in this file or a later one. INT64_MAX if there is none.
  int64_t first_commit = INT64_MAX;
  // No transaction in an earlier file has a later time. On a replica, or after a long statement,
  // the first transaction's own time may be much earlier than that.
  int64_t earlier_commits_max = INT64_MAX;

  static FileHead read(Archive& archive, size_t file);
};

// A point is not in the binlog: it is purged, in the future, or not a transaction boundary.
class NotInLog : public Error {
 public:
  using Error::Error;
};

// Resolves points to positions: a binary search over the files' first events, and then a scan.
class Locator {
 public:
  Locator(Archive& archive, const Clock& clock, Log& log, std::string spill_folder)
      : archive_(archive), clock_(clock), log_(log), spill_folder_(std::move(spill_folder)) {}

  // Throws NotInLog.
  Located locate(const Point& point);
  // Like `locate`, for a stored position. Uses the GTIDs wherever a connector would.
  Located locate_stored(const Position& position);
  // Absent where `locate_stored` would throw NotInLog.
  std::optional<Located> find_stored(const Position& position);

  Archive& archive() { return archive_; }

 private:
  // Gets each transaction and the position after it.
  using Predicate = std::function<bool(const stream::Transaction&, const FilePosition&)>;

  Located find(Now /*unused*/);
  Located find(Earliest /*unused*/);
  Located find(Time time);
  Located find(const FilePosition& place);
  Located find(const GtidSet& gtids);

  Located find_among_set_times(int64_t time, const std::function<bool(int64_t)>& is_set_time);
  void require_kept(int64_t time);
  const FileHead& head(size_t file);
  // The last file that `is_before` holds for, or else the first.
  size_t bisect(const std::function<bool(const FileHead&)>& is_before);
  // The boundary before the first transaction that `is_next` holds for, or else the end.
  Located scan(size_t file, const Predicate& is_next,
               const std::function<void(const FilePosition&)>& on_event = {});

  Archive& archive_;
  const Clock& clock_;
  Log& log_;
  std::string spill_folder_;
  // By the file's name.
  std::map<FilePosition, FileHead> heads_;
};

}  // namespace binwake::locate
