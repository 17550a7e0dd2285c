#include "capture/log_reader.h"

#include "mysql/failure.h"

namespace binwake::capture {
namespace {

mysql::DumpRequest dump_request(const mysql::Server& server, const Position& from, bool by_gtid,
                                uint32_t replica_id) {
  mysql::DumpRequest request{std::nullopt, from.in_log, replica_id, server.is_mariadb};
  if (by_gtid) {
    request.gtids = from.gtids;
  } else if (request.start.offset > UINT32_MAX) {
    // The request has only 32 bits for it.
    request.start.offset = kFirstEventOffset;
  }
  return request;
}

[[noreturn]] void explain(const mysql::Refusal& refusal, const Position& position) {
  const std::string_view message = refusal.what();
  if (message.find("same server_uuid/server_id") != std::string_view::npos) {
    throw Error(
        "another reader has connected to MySQL with the same database.server.id. Stop that one, or "
        "give each its own id");
  }
  if (refusal.code() == mysql::Refusal::kBinlogUnreadable) {
    throw Error(
        "cannot read the binlog from {}. {}. Check that a transaction starts there, and that "
        "SHOW BINARY LOGS still lists the file",
        position.to_string(), message);
  }
  throw mysql::Refusal(refusal);
}

}  // namespace

LogReader::LogReader(const Context& context, Position from, uint32_t replica_id, Interest interest)
    : context_(context),
      by_gtid_(context.server.has_gtids && from.gtids),
      position_(std::move(from)),
      skip_until_(by_gtid_ ? FilePosition() : position_.in_log),
      boundary_(skip_until_),
      stream_(context.options.endpoint,
              dump_request(context.server, position_, by_gtid_, replica_id), context.stop),
      tracker_(skip_until_),
      assembler_(std::move(interest), context.options.spill_folder) {}

LogReader::Step LogReader::next(Millis wait) {
  while (true) {
    std::string_view bytes;
    try {
      bytes = stream_.next(wait);
    } catch (const mysql::Refusal& refusal) {
      explain(refusal, position_);
    }
    if (bytes.empty()) {
      return stream_.has_ended() ? Step::kEnd : Step::kNothingYet;
    }
    if (const auto step = take(bytes)) {
      return *step;
    }
  }
}

std::optional<LogReader::Step> LogReader::take(std::string_view bytes) {
  uint64_t offset = tracker_.position().offset;
  try {
    binlog::Event event = parser_.parse(bytes);
    tracker_.place(event);
    offset = event.offset;
    if (skip_until_.offset > UINT32_MAX && tracker_.position() <= skip_until_) {
      return std::nullopt;
    }
    if (assembler_.add(event, tracker_.position().file)) {
      pass_transaction();
      return Step::kTransaction;
    }
    if (!assembler_.is_between_transactions()) {
      return std::nullopt;
    }
    pass_other(event);
    return Step::kMoved;
  } catch (const Error& error) {
    throw Error("cannot go past {}:{}: {}", tracker_.position().file, offset, error.what());
  }
}

void LogReader::pass_transaction() {
  const Transaction& transaction = assembler_.transaction();
  position_.in_log = boundary_ = tracker_.position();
  position_.epoch_seconds = transaction.end_epoch_seconds;
  position_.server_id = transaction.server_id;
  if (position_.gtids && transaction.gtid) {
    position_.gtids->add(*transaction.gtid);
  } else if (!by_gtid_) {
    // A set cannot name a transaction that has no GTID.
    position_.gtids.reset();
  }
}

void LogReader::pass_other(const binlog::Event& event) {
  boundary_ = tracker_.position();
  position_.in_log = std::max(position_.in_log, boundary_);
  const bool lists_gtids =
      event.type == binlog::EventType::kPreviousGtids || event.type == binlog::EventType::kGtidList;
  if (lists_gtids && context_.server.has_gtids && !position_.gtids) {
    position_.gtids = binlog::gtids_before_file(event);
    // Those that came with a restored dump are in no file.
    position_.gtids->add(context_.server.purged);
  }
}

bool LogReader::has_reached(const Position& target) const {
  return (!target.in_log.file.empty() && boundary_ >= target.in_log) ||
         (by_gtid_ && target.gtids && position_.gtids->contains(*target.gtids));
}

void scan_log(const Context& context, const Position& from, const Position& until,
              Interest interest, const std::function<void(Transaction&, const Position&)>& visit) {
  constexpr Millis kWait{1000};
  if (from.in_log == until.in_log) {
    return;
  }
  LogReader reader(context, from, 0, std::move(interest));
  while (!reader.has_reached(until)) {
    context.throw_if_stopped();
    const LogReader::Step step = reader.next(kWait);
    if (step == LogReader::Step::kEnd) {
      throw TransientError("MySQL ended the stream before {}", until.to_string());
    }
    if (step == LogReader::Step::kTransaction) {
      visit(reader.transaction(), reader.position());
    }
  }
}

}  // namespace binwake::capture
