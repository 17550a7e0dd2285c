#include "source/stream/prepared_transactions.h"

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "model/setting_ids.h"
#include "source/stream/log_reader.h"

namespace binwake::stream {

void PreparedTransactions::hold(Transaction& transaction, const Position& before) {
  discard(transaction.xid);
  held_.push_back({std::exchange(transaction, Transaction(context_.options.spill_folder)), before});
  held_.back().transaction.events.shrink();
  held_.back().transaction.follows_server_start = false;
}

void PreparedTransactions::discard(const std::string& xid) {
  std::erase_if(held_, [&](const Held& each) { return each.transaction.xid == xid; });
}

Transaction& PreparedTransactions::resolve(const Transaction& commit, const Position& before,
                                           const EventFilter& filter) {
  const auto is_it = [&](const Held& each) { return each.transaction.xid == commit.xid; };
  if (std::ranges::none_of(held_, is_it) && !search_earlier_log(commit.xid, before, filter)) {
    throw Error(
        "cannot go past {}:{}: it commits the XA transaction {}, whose rows were logged at its "
        "PREPARE, in a file that the server has purged. Take a new snapshot with {}",
        commit.file, commit.offset, commit.xid, setting::kNewSnapshot);
  }
  Transaction& prepared = std::ranges::find_if(held_, is_it)->transaction;
  prepared.gtid = commit.gtid;
  prepared.commit_epoch_micros = commit.commit_epoch_micros;
  prepared.end_epoch_seconds = commit.end_epoch_seconds;
  return prepared;
}

bool PreparedTransactions::search_earlier_log(const std::string& xid, const Position& before,
                                              const EventFilter& filter) {
  context_.log.info("searching the earlier binlog for the XA transaction {}", xid);
  mysql::Connection connection = context_.connect();
  const std::vector<mysql::LogFile> files = mysql::read_log_files(connection);
  bool is_found = false;
  for (const mysql::LogFile& file : std::views::reverse(files)) {
    const FilePosition start{file.name, kFirstEventOffset};
    if (is_found || start >= before.in_log) {
      continue;
    }
    // An XID may be reused, so the last PREPARE counts.
    const FilePosition end = std::min(FilePosition{file.name, file.size}, before.in_log);
    scan_log(context_, {start}, {end}, filter, [&](Transaction& each, const Position& /*after*/) {
      if (each.kind == Transaction::Kind::kXaPrepared && each.xid == xid) {
        hold(each, before);
        is_found = true;
      }
    });
  }
  return is_found;
}

const Position* PreparedTransactions::oldest_start() const {
  return held_.empty() ? nullptr : &held_.front().before;
}

}  // namespace binwake::stream
