#include "source/snapshot/single_pass_reader.h"

#include "source/snapshot/read_consistency.h"
#include "source/stream/log_reader.h"

namespace binwake::snapshot {
namespace {

constexpr int kAttemptsWithoutLocks = 30;

}  // namespace

std::optional<FilePosition> SinglePassReader::prepare() {
  if (low_) {
    return std::nullopt;
  }
  reader_.close_view();
  // Let the stream catch up first: a view that waited for a lagging stream would block DDL.
  if (attempts_++ == 0) {
    return read_high_watermark(context_, reader_.connection());
  }
  FilePosition high = open_view();
  if (is_exact_ || !low_) {
    return high;
  }
  // Records with keys converge: the stream repeats, after the read, what the read already shows.
  if (has_ddl_before(high)) {
    low_.reset();
    return high;
  }
  return std::nullopt;
}

FilePosition SinglePassReader::open_view() {
  const TableId& id = query_->table->id;
  std::optional<ChunkReader> locker;
  if (attempts_ > kAttemptsWithoutLocks && !may_lock_) {
    context_.log.warn_once(
        "table {} has to be read in one pass, which waits for a moment in which it does not change",
        id.to_string());
  }
  if (attempts_ <= kAttemptsWithoutLocks || !may_lock_) {
    low_ = await_low_watermark(context_, reader_.connection(), streamer_.offset().furthest().gtids,
                               Millis(20));
  } else {
    context_.log.warn_once(
        "table {} cannot be read in chunks and is never at rest, so its writers wait while it is "
        "scanned once in share mode",
        id.to_string());
    locker.emplace(context_).open_view();
    locker->connection().execute(fmt::format("SELECT SUM(1) FROM {} USE INDEX (){}", id.to_sql(),
                                             share_mode_clause(context_.server)));
  }
  reader_.open_view();
  reader_.lock_metadata(id);
  FilePosition high = read_high_watermark(context_, reader_.connection());
  if (locker) {
    locker->close_view();
    low_ = Position{high};
  }
  return high;
}

bool SinglePassReader::has_ddl_before(const FilePosition& high) const {
  bool has_ddl = false;
  stream::scan_statements(
      context_, streamer_.position(), {high}, [&](const auto& statement, const auto&, const auto&) {
        has_ddl = has_ddl || is_among(tables_invalidated_by(statement), query_->table->id);
      });
  return has_ddl;
}

void SinglePassReader::on_change(std::string_view gtid_text) {
  if (!low_) {
    return;
  }
  const std::optional<GtidSet> gtid = gtid_text.empty() ? std::nullopt : GtidSet::parse(gtid_text);
  const bool is_in_view = low_->gtids ? gtid && low_->gtids->contains(*gtid)
                                      : streamer_.position().in_log < low_->in_log;
  if (!is_in_view) {
    low_.reset();
  }
}

void SinglePassReader::read(Throttle& throttle, const ChunkReader::BlockConsumer& consume) {
  reader_.read_blocks({.query = query_}, {}, throttle, context_.stop, consume);
}

}  // namespace binwake::snapshot
