#include "source/stream/transaction_assembler.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "base/unicode.h"
#include "model/charset.h"
#include "model/setting_ids.h"
#include "model/table.h"
#include "net/mysql/server.h"
#include "source/binlog/compression.h"
#include "source/binlog/control_events.h"
#include "source/binlog/row_decoder.h"
#include "source/binlog/table_map.h"

namespace binwake::stream {
namespace {

// The server quotes a name as the session's sql_mode and sql_quote_show_create say.
std::string unquoted_name(std::string_view text) {
  if (text.size() < 2 || (text.front() != '`' && text.front() != '"')) {
    return std::string(text);
  }
  return unescape_sql_string(text.substr(1, text.size() - 2), text.front(), false);
}

using binlog::Event;
using Kind = Transaction::Kind;
using enum binlog::EventType;

constexpr size_t kRememberedNamesMax = 100'000;

std::optional<std::string_view> after(std::string_view text, std::string_view prefix) {
  return text.starts_with(prefix) ? std::optional(text.substr(prefix.size())) : std::nullopt;
}

bool carries_no_data(const Event& event) {
  constexpr std::array kWithoutData = {kStop,        kRotate,    kPreviousGtids,      kHeartbeat,
                                       kHeartbeatV2, kIgnorable, kTransactionContext, kViewChange,
                                       kCheckpoint,  kGtidList,  kStartEncryption};
  // The statement that these prepare is checked when it arrives.
  constexpr std::array kBeforeStatement = {kIntVar,      kRand,           kUserVar,
                                           kAppendBlock, kBeginLoadQuery, kDeleteFile};
  return std::ranges::count(kWithoutData, event.type) > 0 ||
         std::ranges::count(kBeforeStatement, event.type) > 0 || event.is_ignorable();
}

}  // namespace

void Savepoints::set_server_version(const std::string& version) {
  constexpr uint32_t kAccentsCountSince = 110500;
  const mysql::Server server = mysql::Server::of_version(version);
  tells_accents_apart_ = server.is_mariadb && server.version_number >= kAccentsCountSince;
}

void Savepoints::set(std::string_view name, Place place) {
  places_[key_of(unquoted_name(name))] = place;
}

Savepoints::Place Savepoints::find(std::string_view name) const {
  auto found = places_.find(key_of(unquoted_name(name)));
  // Early releases of 5.7 put backticks around this name without doubling those inside it.
  if (found == places_.end() && name.size() > 2) {
    found = places_.find(key_of(name.substr(1, name.size() - 2)));
  }
  if (found == places_.end()) {
    throw Error(
        "a transaction rolls back to the savepoint {}, which it has not set, so nothing shows "
        "which of its rows were committed. Take a new snapshot with {}",
        valid_utf8(name), setting::kNewSnapshot);
  }
  return found->second;
}

std::u16string Savepoints::key_of(std::string_view name) const {
  return tells_accents_apart_ ? to_utf16(fold_name(name)) : general_ci_key(name);
}

bool TransactionAssembler::add(const Event& event, const std::string& file) {
  switch (event.type) {
    case kGtid:
    case kTaggedGtid:
    case kAnonymousGtid:
    case kDomainGtid:
      return add_gtid(event, file);
    case kQuery:
    case kExecuteLoadQuery:
      return add_query(event, file);
    case kTransactionPayload:
      return add_payload(event, file);
    case kFormatDescription:
      savepoints_.set_server_version(binlog::server_version(event));
      if (binlog::marks_server_start(event)) {
        drop_unfinished();
        transaction_.follows_server_start = true;
        seen_tables_.clear();
      }
      return false;
    case kTableMap:
      add_table_map(event);
      return false;
    case kRowsQuery:
    case kAnnotateRows:
      if (filter_.row_queries && state_ == State::kInside) {
        transaction_.events.append(event);
      }
      return false;
    case kXid:
      require_inside();
      return finish(Kind::kCommitted, event);
    case kXaPrepare: {
      require_inside();
      const auto prepare = binlog::XaPrepareEvent::parse(event);
      transaction_.xid = prepare.xid;
      return finish(prepare.one_phase ? Kind::kCommitted : Kind::kXaPrepared, event);
    }
    case kIncident: {
      const bool stands_alone = state_ != State::kInside;
      if (stands_alone) {
        start(event, file);
      }
      transaction_.events.append(event);
      return stands_alone && finish(Kind::kStatement, event);
    }
    default:
      break;
  }
  if (binlog::is_rows_event(event.type)) {
    add_rows(event);
  } else if (binlog::is_compressed_event(event.type)) {
    return add(binlog::expand_event(event, expanded_), file);
  } else if (!carries_no_data(event)) {
    const auto cause = [&] {
      return Error(Fault{"unknown_event"},
                   "an event of the unknown type {} may carry data. A newer binwake may read it",
                   static_cast<int>(event.type));
    };
    if (!filter_.on_unknown_event) {
      throw cause();
    }
    filter_.on_unknown_event(
        {BadEvent::Kind::kUndecodable, FilePosition{file, event.offset}.to_string(), cause()});
  }
  return false;
}

void TransactionAssembler::reset_for(const Event& event) {
  transaction_.first_offset = event.offset;
  transaction_.gtid.reset();
  transaction_.thread.reset();
  transaction_.commit_epoch_micros = 0;
  transaction_.events.truncate(0);
  statements_end_ = 0;
  savepoints_.clear();
  mapped_tables_.clear();
  transaction_.deleted_from.clear();
  transaction_.updated.clear();
  state_ = State::kAfterGtid;
}

bool TransactionAssembler::add_gtid(const Event& event, const std::string& file) {
  if (state_ != State::kOutside) {
    throw Error("damaged data: a transaction starts before the one before it has ended");
  }
  reset_for(event);
  binlog::GtidEvent gtid = binlog::GtidEvent::parse(event);
  transaction_.gtid = std::move(gtid.gtid);
  transaction_.commit_epoch_micros = gtid.commit_epoch_micros;
  if (gtid.is_begin) {
    start(event, file);
  }
  return false;
}

void TransactionAssembler::start(const Event& event, const std::string& file) {
  if (state_ == State::kOutside) {
    reset_for(event);
  }
  transaction_.file = file;
  transaction_.offset = event.offset;
  transaction_.server_id = event.server_id;
  transaction_.begin_epoch_seconds = event.epoch_seconds;
  state_ = State::kInside;
}

bool TransactionAssembler::finish(Kind kind, const Event& event) {
  transaction_.kind = kind;
  transaction_.end_epoch_seconds = event.epoch_seconds;
  state_ = State::kOutside;
  return true;
}

void TransactionAssembler::require_inside() const {
  if (state_ != State::kInside) {
    throw Error(
        "this is the middle of a transaction. Start where one begins: SHOW BINLOG EVENTS lists "
        "those places as Gtid or Anonymous_Gtid");
  }
}

bool TransactionAssembler::add_query(const Event& event, const std::string& file) {
  const auto query = binlog::QueryEvent::parse(event);
  if (state_ == State::kInside) {
    return add_query_inside(event, query.text);
  }
  start(event, file);
  transaction_.thread = query.thread;
  if (query.text == "BEGIN" || query.text.starts_with("XA START ")) {
    return false;
  }
  const auto committed = after(query.text, "XA COMMIT ");
  if (const auto xid = committed ? committed : after(query.text, "XA ROLLBACK ")) {
    transaction_.xid = *xid;
    return finish(committed ? Kind::kXaCommit : Kind::kXaRollback, event);
  }
  transaction_.events.append(event);
  return finish(Kind::kStatement, event);
}

bool TransactionAssembler::add_query_inside(const Event& event, std::string_view text) {
  if (text == "COMMIT") {
    return finish(Kind::kCommitted, event);
  }
  if (text == "ROLLBACK") {
    undo({});
    return finish(Kind::kRolledBack, event);
  }
  if (const auto name = after(text, "SAVEPOINT ")) {
    savepoints_.set(*name, {transaction_.events.size(), event.offset});
  } else if (const auto target = after(text, "ROLLBACK TO ")) {
    undo(savepoints_.find(*target));
  } else if (!text.starts_with("XA END ")) {
    transaction_.events.append(event);
    statements_end_ = transaction_.events.size();
  }
  return false;
}

void TransactionAssembler::undo(const Savepoints::Place& savepoint) {
  Spool& events = transaction_.events;
  if (statements_end_ <= savepoint.held_bytes) {
    events.truncate(savepoint.held_bytes);
    return;
  }
  events.replay([&](Event event) {
    if ((event.type == kQuery || event.type == kExecuteLoadQuery) &&
        event.offset > savepoint.offset) {
      event.flags |= Transaction::kUndoneFlag;
      undone_.append(event);
    }
  });
  events.truncate(savepoint.held_bytes);
  undone_.replay([&](const Event& event) { events.append(event); });
  undone_.truncate(0);
  statements_end_ = events.size();
}

bool TransactionAssembler::add_payload(const Event& event, const std::string& file) {
  bool is_complete = false;
  binlog::unpack_payload(event, [&](const Event& inner) {
    if (is_complete) {
      throw Error("damaged data: a compressed transaction holds more than a transaction");
    }
    is_complete = add(inner, file);
  });
  return is_complete;
}

void TransactionAssembler::add_table_map(const Event& event) {
  require_inside();
  const auto head = binlog::TableMapHead::parse(event.body);
  auto known = seen_tables_.find(head.names);
  if (known == seen_tables_.end()) {
    if (seen_tables_.size() >= kRememberedNamesMax) {
      seen_tables_.clear();
    }
    const TableId id = head.id();
    known = seen_tables_.emplace(head.names, SeenTable{filter_.table(id), hash_of(id)}).first;
  }
  SeenTable& table = known->second;
  std::erase_if(mapped_tables_, [&](const SeenTable& each) { return each.number == head.number; });
  mapped_tables_.push_back({table.is_wanted, table.hash, head.number});
  if (!table.is_wanted) {
    return;
  }
  transaction_.events.append(event);
  if (std::exchange(table.number, head.number) != head.number) [[unlikely]] {
    transaction_.new_table_maps[known->first] = event.body;
  }
}

void TransactionAssembler::add_rows(const Event& event) {
  // The server ends a statement that changed nothing with an event for this table.
  constexpr uint64_t kNoTable = 0xFFFF'FFFF'FFFF;
  require_inside();
  const uint64_t number = binlog::RowsEvent::table_number_of(event);
  const auto found = std::find_if(mapped_tables_.rbegin(), mapped_tables_.rend(),
                                  [&](const SeenTable& each) { return each.number == number; });
  if (found == mapped_tables_.rend()) {
    if (number != kNoTable) {
      throw Error("damaged data: rows of table number {}, which no table map names", number);
    }
    return;
  }
  if (found->is_wanted && filter_.rows) {
    transaction_.events.append(event);
  }
  if (event.type != kWriteRows && event.type != kWriteRowsV1) {
    const bool deletes = event.type == kDeleteRows || event.type == kDeleteRowsV1;
    std::vector<size_t>& hashes = deletes ? transaction_.deleted_from : transaction_.updated;
    if (std::ranges::find(hashes, found->hash) == hashes.end()) {
      hashes.push_back(found->hash);
    }
  }
}

}  // namespace binwake::stream
