#include "source/stream/binlog_streamer.h"

#include <algorithm>

#include "source/stream/history_filter.h"

namespace binwake::stream {

using Kind = Transaction::Kind;
using Step = LogReader::Step;

BinlogStreamer::BinlogStreamer(const Context& context, ddl::Catalog& catalog,
                               ChangeListener& listener, SnapshotScheduler& scheduler,
                               const Offset& start)
    : context_(context),
      catalog_(catalog),
      listener_(listener),
      scheduler_(scheduler),
      cascades_(scheduler.cascades()),
      filter_{[this](const TableId& id) {
                return context_.options.selection.has_table(id) ||
                       (cascades_ != nullptr && cascades_->wants(id));
              },
              context.options.include_query, true,
              [&listener](const BadEvent& bad_event) { listener.skip_or_stop(bad_event); }},
      transaction_decoder_(context, catalog, listener, scheduler),
      prepared_(context),
      position_(start.resume),
      published_(start.published),
      offset_{.resume = start.resume,
              .published = start.published,
              .log = start.log,
              .partly = start.partly} {}

void BinlogStreamer::check_purged_sources() {
  if (!position_.gtids || !context_.server.has_gtids) {
    return;
  }
  const GtidSet unread = context_.server.purged.without(*position_.gtids);
  if (const GtidSet others = unread.without(context_.relevant(unread)); !others.empty()) {
    context_.log.warn(
        "the transactions {} of other sources were purged unread. They may have held DDL, so the "
        "definitions are read again",
        others.to_string());
    transaction_decoder_.forget_definitions(position_);
  }
}

bool BinlogStreamer::follow(StreamLimit limit, const std::function<void()>& on_data) {
  check_purged_sources();
  // A short timeout finds a dead link quickly. A long one follows a stall, so that a server that
  // always stalls at the same position still gets through.
  LogReader reader(context_, position_, context_.options.replica_id, filter_, offset_.log,
                   is_server_slow_ ? mysql::kLongHeartbeatGrace : mysql::kShortHeartbeatGrace);
  const FilePosition start = position_.in_log;
  const Instant since = context_.clock.now();
  reader_ = &reader;
  try {
    const bool is_at_limit = follow_with(reader, limit, on_data);
    reader_ = nullptr;
    return is_at_limit;
  } catch (...) {
    const auto age = context_.clock.now() - since - context_.options.server_heartbeat;
    is_server_slow_ = position_.in_log == start && age >= mysql::kShortHeartbeatGrace &&
                      age < 2 * mysql::kLongHeartbeatGrace;
    reader_ = nullptr;
    // A kept connection must not hold the place that each new attempt lacks.
    transaction_decoder_.idle();
    throw;
  }
}

bool BinlogStreamer::follow_with(LogReader& reader, StreamLimit& limit,
                                 const std::function<void()>& on_data) {
  using Need = SnapshotScheduler::Need;
  // The listener is told of a pause at once, and then at growing intervals.
  constexpr Millis kWaitMax{32};
  bool has_data = false;
  Millis wait{0};
  while (true) {
    context_.throw_if_stopped();
    const bool is_at_limit = limit.position && reader.has_reached(*limit.position);
    if (is_at_limit) {
      scheduler_.on_limit();
    }
    const Need need = scheduler_.advance(wait > Millis(0));
    if (need == Need::kHold) {
      return false;
    }
    const bool may_end = need == Need::kNothing;
    if (may_end && is_at_limit) {
      return true;
    }
    const Step step = reader.next(need == Need::kTime ? Millis(0) : wait);
    if (step == Step::kNothingYet) {
      wait = std::clamp(2 * wait, Millis(1), kWaitMax);
      transaction_decoder_.idle();
      if (may_end) {
        listener_.idle();
        end_if_time_has_passed(limit);
        wait = std::max(wait, listener_.idle_time_max());
      }
      // A reader that only outruns the server for a moment is not at the end.
      if (has_data && wait >= kWaitMax && reader.is_between_transactions()) {
        context_.options.metrics->record_end_of_log();
      }
      continue;
    }
    wait = Millis(0);
    if (!std::exchange(has_data, true)) {
      on_data();
    }
    if (may_end && step == Step::kTransaction && limit.epoch_micros &&
        reader.transaction().epoch_micros() >= *limit.epoch_micros) {
      return true;
    }
    process(reader, step);
  }
}

void BinlogStreamer::catch_up(const Position& until) {
  LogReader reader(context_, position_, context_.options.replica_id, filter_, offset_.log);
  while (!reader.has_reached(until)) {
    context_.throw_if_stopped();
    if (const Step step = reader.next(Millis(100)); step != Step::kNothingYet) {
      process(reader, step);
    }
  }
}

void BinlogStreamer::process(LogReader& reader, Step step) {
  if (step == Step::kTransaction) {
    Transaction& transaction = reader.transaction();
    context_.options.metrics->record_transaction(transaction.epoch_micros());
    // A dump by GTID skips transactions, so only the event says where this transaction starts.
    if (position_.in_log.file != transaction.file || position_.in_log.offset > transaction.offset) {
      position_.in_log = {transaction.file, transaction.offset};
    }
    const uint64_t revision = cascades_ != nullptr ? cascades_->revision() : 0;
    handle(transaction, reader.position());
    if (cascades_ != nullptr && cascades_->revision() != revision) {
      reader.forget_tables();
    }
  }
  move_to(reader);
}

// On a quiet server no transaction comes to show that the time has passed.
void BinlogStreamer::end_if_time_has_passed(StreamLimit& limit) const {
  if (limit.epoch_micros && !limit.position &&
      context_.clock.epoch_micros() > *limit.epoch_micros + kMicrosPerSecond) {
    mysql::Connection connection = context_.connect();
    limit.position = mysql::read_end_of_log(connection, context_.server);
  }
}

void BinlogStreamer::handle(Transaction& transaction, const Position& after) {
  // After a failover, the new server may have other transactions in between.
  const bool is_repeat = published_ && (published_->gtids && transaction.gtid
                                            ? published_->gtids->contains(*transaction.gtid)
                                            : published_->has_reached(after));
  transaction_decoder_.receive(transaction);
  scheduler_.on_transaction(transaction);
  switch (transaction.kind) {
    case Kind::kXaPrepared:
      prepared_.hold(transaction, position_);
      break;
    case Kind::kXaCommit:
      if (!is_repeat) {
        Transaction& prepared = prepared_.resolve(transaction, position_, filter_);
        transaction_decoder_.receive(prepared);
        publish(prepared, transaction.start(), after);
      }
      [[fallthrough]];
    case Kind::kXaRollback:
      prepared_.discard(transaction.xid);
      break;
    default:
      if (is_repeat) {
        transaction_decoder_.replay_ddl(transaction);
      } else if (transaction.kind == Kind::kRolledBack) {
        transaction_decoder_.check_rollback(transaction);
      } else {
        publish(transaction, transaction.start(), after);
      }
  }
}

void BinlogStreamer::publish(Transaction& transaction, const FilePosition& start,
                             const Position& after) {
  if (cascades_ != nullptr) {
    cascades_->begin_transaction();
  }
  std::function<void()> report_offset;
  if (is_counted(transaction)) {
    report_offset = [this] { listener_.advance_offset(offset_); };
    report_offset();
  }
  transaction_decoder_.publish(transaction, start, position_, after, report_offset);
  if (cascades_ != nullptr) {
    cascades_->end_transaction();
  }
  if (offset_.partly) {
    const std::optional<GtidSet> gtid = GtidSet::parse(offset_.partly->transaction);
    if (report_offset || !gtid || !after.gtids || after.gtids->contains(*gtid)) {
      offset_.partly.reset();
    }
  }
}

// Names a large transaction in the offset. The listener then counts its rows there, so that a
// checkpoint can lie inside it.
bool BinlogStreamer::is_counted(const Transaction& transaction) {
  constexpr uint64_t kCountedBytesMin = uint64_t{256} << 10;
  if (!offset_.partly && transaction.events.size() < kCountedBytesMin &&
      (cascades_ == nullptr || !cascades_->may_delete_children(transaction))) {
    return false;
  }
  const std::string name = transaction.gtid
                               ? transaction.gtid->to_string()
                               : FilePosition{transaction.file, transaction.offset}.to_string();
  if (!offset_.partly) {
    offset_.partly = {name};
  }
  // After a failover, other transactions may come before the partly published one.
  return offset_.partly->transaction == name;
}

// Positions with GTIDs and without cannot be compared on another server, nor by Debezium at all.
void BinlogStreamer::on_gtid_mode_change() {
  listener_.change_schema(context_.history.filter(changes_to_recreate(catalog_)), {}, position_);
  context_.log.info("from {} on, the offset goes by {}", position_.in_log.to_string(),
                    position_.gtids ? "GTIDs" : "file and position");
}

void BinlogStreamer::move_to(const LogReader& reader) {
  const LogIdentity* log = reader.identity();
  const bool is_new_log = log != nullptr && offset_.log != *log;
  if (reader.position() == position_ && !is_new_log) {
    return;
  }
  const bool changes_mode = reader.position().gtids.has_value() != position_.gtids.has_value();
  position_ = reader.position();
  if (changes_mode) {
    on_gtid_mode_change();
  }
  if (published_ && !position_.has_reached(*published_)) {
    return;
  }
  published_.reset();
  if (is_new_log) {
    offset_.log = *log;
  }
  if (const Position* oldest = prepared_.oldest_start()) {
    offset_.resume = *oldest;
    offset_.published = position_;
  } else {
    offset_.resume = position_;
    offset_.published.reset();
  }
  listener_.advance_offset(offset_);
  if (changes_mode && position_.gtids.has_value() != context_.server.has_gtids) {
    throw GtidModeChanged("the server's gtid_mode has changed");
  }
}

}  // namespace binwake::stream
