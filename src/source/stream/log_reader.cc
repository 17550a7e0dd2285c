#include "source/stream/log_reader.h"

#include <algorithm>

#include "base/text.h"
#include "model/setting_ids.h"
#include "model/sql_string.h"
#include "source/binlog/control_events.h"
#include "source/ddl/parser.h"

namespace binwake::stream {
namespace {

[[noreturn]] void throw_explained(const mysql::Refusal& refusal, const Position& position) {
  const std::string_view message = refusal.what();
  if (message.find("same server_uuid/server_id") != std::string_view::npos) {
    const UserMessage of_pipeline =
        UserMessage(
            "replica id. If that is this same pipeline, run only one of the two. If it is another "
            "reader, give one of them another {}",
            setting::kReplicaId)
            .or_else("replica id. Start again, which picks another");
    throw Fenced("another reader has connected to MySQL with the same {}",
                 UserMessage("{}. Stop that one, or give each its own id", setting::kReplicaId)
                     .for_pipeline(of_pipeline));
  }
  if (refusal.code() == mysql::Refusal::kBinlogUnreadable) {
    throw UnreadableLog(
        "cannot read the binlog from {}. {}. Check that a transaction starts there, and that "
        "SHOW BINARY LOGS still lists the file",
        position.to_string(), message);
  }
  throw mysql::Refusal(refusal);
}

}  // namespace

LogReader::LogReader(const Context& context, Position from, uint32_t replica_id, EventFilter filter,
                     const std::optional<LogIdentity>& log, Millis heartbeat_grace)
    : context_(context),
      replica_id_(replica_id),
      silence_max_(heartbeat_grace),
      by_gtid_(context.server.has_gtids && from.gtids),
      is_own_position_(log && context.server.is(log->server) && log->file == from.in_log.file),
      is_foreign_position_(log && !context.server.is(log->server)),
      position_(std::move(from)),
      tracker_(FilePosition()),
      assembler_(std::move(filter), context.options.spill_folder) {
  if (by_gtid_) {
    const GtidSet& purged = context.server.purged;
    position_.gtids->add(purged.without(context.relevant(purged)));
  }
  open(by_gtid_ ? FilePosition() : position_.in_log);
}

void LogReader::open(const FilePosition& start) {
  mysql::DumpRequest request{by_gtid_ ? position_.gtids : std::nullopt,
                             start,
                             replica_id_,
                             context_.server.is_mariadb,
                             silence_max_,
                             context_.options.server_heartbeat};
  if (request.start.offset > UINT32_MAX) {
    // The request has only 32 bits for it.
    request.start.offset = kFirstEventOffset;
  }
  skip_until_ = boundary_ = start;
  parser_ = {};
  tracker_ = binlog::LogTracker(start);
  stream_.emplace(context_.options.endpoint, request, context_.stop);
}

LogReader::Step LogReader::next(Millis wait) {
  // A large transaction may take minutes to arrive.
  constexpr uint64_t kEventsPerLivenessReport = 256;
  while (true) {
    if (++events_ % kEventsPerLivenessReport == 0 && replica_id_ != 0) {
      context_.options.metrics->record_activity();
    }
    std::string_view bytes;
    try {
      bytes = stream_->next(wait);
    } catch (const mysql::Refusal& refusal) {
      if (!work_around_gtid_mode(refusal)) {
        throw_explained(refusal, position_);
      }
      continue;
    }
    if (bytes.empty()) {
      return stream_->has_ended() ? Step::kEnd : Step::kNothingYet;
    }
    if (const auto step = process(bytes)) {
      return *step;
    }
  }
}

// A server sends no transaction whose GTID, or lack of one, does not fit its present gtid_mode. But
// it judges only the GTID event, so a dump that starts behind that event gets the transaction.
bool LogReader::work_around_gtid_mode(const mysql::Refusal& refusal) {
  static const Pattern about_the_mode(
      "(?s).*(AUTO_POSITION.*GTID_MODE|Cannot replicate (anonymous|GTID)).*");
  if (!about_the_mode.matches(refusal.what()) || !assembler_.is_between_transactions()) {
    return false;
  }
  if (by_gtid_) {
    const bool position_holds =
        is_own_position_ || replica_id_ == 0 || boundary_ == position_.in_log;
    if (!position_holds || position_.in_log.file.empty()) {
      return false;
    }
    by_gtid_ = false;
    open(position_.in_log);
    return true;
  }
  if (!connection_) {
    connection_.emplace(context_.options.endpoint, Context::kQuerySilenceMax, context_.stop);
  }
  const auto events = connection_->query(fmt::format(
      "SHOW BINLOG EVENTS IN {} FROM {} LIMIT 1", quote_string(boundary_.file), boundary_.offset));
  if (events.empty() || events[0].at(2).find("Gtid") == std::string::npos) {
    return false;
  }
  context_.log.warn_once(
      "the log has transactions from before a change of gtid_mode, which the server sends only one "
      "to a connection. A permissive gtid_mode until they are read is much faster");
  // Only the low 32 bits of End_log_pos are reliable.
  const auto end = static_cast<uint32_t>(parse_number<uint64_t>(events[0].at(4)).value_or(0));
  open({boundary_.file, boundary_.offset + static_cast<uint32_t>(end - boundary_.offset)});
  return true;
}

// A dump by GTID starts in the last possible file, and so skips files that have no GTIDs.
bool LogReader::has_skipped_files() const {
  if (!by_gtid_ || !is_own_position_ || context_.server.is_mariadb || !boundary_.file.empty() ||
      tracker_.position() <= position_.in_log) {
    return false;
  }
  mysql::Connection connection = context_.connect();
  return std::ranges::count(mysql::read_log_files(connection), position_.in_log.file,
                            &mysql::LogFile::name) > 0;
}

// Each change of gtid_mode starts a new file.
bool LogReader::has_only_gtids_ahead() const {
  if (context_.server.has_gtids && !has_seen_anonymous_) {
    return true;
  }
  if (replica_id_ == 0) {
    return false;
  }
  mysql::Connection connection = context_.connect();
  const mysql::Server server = mysql::Server::read(connection);
  return server.has_gtids &&
         mysql::read_end_of_log(connection, server, false).in_log.file == boundary_.file;
}

// MariaDB clears the server-start mark while a dump by GTID is still skipping some domain's
// transactions. A dump by file shows the mark.
bool LogReader::follows_server_start(const binlog::Event& description) const {
  if (!by_gtid_ || !context_.server.is_mariadb) {
    return binlog::marks_server_start(description);
  }
  mysql::Connection connection = context_.connect();
  mysql::request_dump(connection,
                      {.start = {tracker_.position().file, kFirstEventOffset}, .is_mariadb = true});
  binlog::EventParser parser;
  for (auto bytes = mysql::read_event(connection); !bytes.empty();
       bytes = mysql::read_event(connection)) {
    const binlog::Event event = parser.parse(bytes);
    if (event.type == binlog::EventType::kFormatDescription) {
      return binlog::marks_server_start(event);
    }
  }
  throw TransientError("MySQL ended the stream before the head of {}", tracker_.position().file);
}

std::optional<LogReader::Step> LogReader::process(std::string_view bytes) {
  uint64_t offset = tracker_.position().offset;
  try {
    binlog::Event event = parser_.parse(bytes);
    tracker_.place(event);
    offset = event.offset;
    if (event.type == binlog::EventType::kFormatDescription) {
      identity_ = {context_.server.uuid, tracker_.position().file, event.epoch_seconds};
      if (!assembler_.is_between_transactions() && follows_server_start(event)) {
        assembler_.drop_unfinished();
        context_.log.warn_once(
            "the server crashed while it logged the transaction after {}. Like a replica, binwake "
            "takes it as rolled back. If that was a power cut with sync_binlog other than 1, take "
            "a snapshot",
            boundary_.to_string());
      }
    } else if (has_skipped_files()) {
      by_gtid_ = false;
      open(position_.in_log);
      return std::nullopt;
    }
    if (skip_until_.offset > UINT32_MAX && tracker_.position() <= skip_until_) {
      return std::nullopt;
    }
    if (assembler_.add(event, tracker_.position().file)) {
      return advance_past_transaction();
    }
    if (!assembler_.is_between_transactions()) {
      return std::nullopt;
    }
    advance_past_event(event);
    return Step::kMoved;
  } catch (const Error&) {
    rethrow_at({tracker_.position().file, offset});
  }
}

LogReader::Step LogReader::advance_past_transaction() {
  const Transaction& transaction = assembler_.transaction();
  position_.in_log = boundary_ = tracker_.position();
  // Read earlier, on another server.
  if (!by_gtid_ && position_.gtids && transaction.gtid && !transaction.gtid->domain &&
      position_.gtids->contains(*transaction.gtid)) {
    return Step::kMoved;
  }
  position_.epoch_seconds = transaction.end_epoch_seconds;
  position_.server_id = transaction.server_id;
  if (position_.gtids && transaction.gtid) {
    position_.gtids->add(*transaction.gtid);
  } else if (!by_gtid_) {
    // A set cannot name a transaction that has no GTID.
    position_.gtids.reset();
  }
  has_seen_anonymous_ = has_seen_anonymous_ || !transaction.gtid;
  return Step::kTransaction;
}

void LogReader::advance_past_event(const binlog::Event& event) {
  boundary_ = tracker_.position();
  position_.in_log = is_foreign_position_ ? boundary_ : std::max(position_.in_log, boundary_);
  const bool lists_gtids =
      event.type == binlog::EventType::kPreviousGtids || event.type == binlog::EventType::kGtidList;
  if (lists_gtids && !position_.gtids && has_only_gtids_ahead()) {
    position_.gtids = binlog::gtids_before_file(event);
    // The GTIDs of a restored dump are in no file.
    position_.gtids->add(context_.server.purged);
  }
}

bool LogReader::has_reached(const Position& target) const {
  return (!target.in_log.file.empty() && boundary_ >= target.in_log) ||
         (by_gtid_ && target.gtids && position_.gtids->contains(*target.gtids) &&
          (!is_own_position_ || target.in_log.file.empty()));
}

void scan_log(const Context& context, const Position& from, const Position& until,
              EventFilter filter, const std::function<void(Transaction&, const Position&)>& visit,
              const std::function<bool()>& is_done) {
  constexpr Millis kWait{1000};
  if (from.in_log == until.in_log) {
    return;
  }
  LogReader reader(context, from, 0, std::move(filter));
  while (!reader.has_reached(until) && !(is_done && is_done())) {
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

LoggedStatement LoggedStatement::parse(const Context& context, const Transaction& transaction,
                                       const binlog::Event& event) {
  LoggedStatement logged{binlog::QueryEvent::parse(event)};
  logged.session = logged_statement_context(context.server, event, logged.query);
  logged.session.is_in_transaction = transaction.kind != Transaction::Kind::kStatement;
  logged.statement = ddl::parse_statement(logged.query.effective_text(), logged.session);
  return logged;
}

void visit_statements(
    const Context& context, Transaction& transaction, ddl::TemporaryTables& temporaries,
    const std::function<void(const ddl::Statement&, const ddl::StatementContext&)>& visit) {
  if (std::exchange(transaction.follows_server_start, false)) {
    temporaries.clear();
  }
  transaction.events.replay([&](const binlog::Event& event) {
    if (event.type != binlog::EventType::kQuery) {
      return;
    }
    LoggedStatement logged = LoggedStatement::parse(context, transaction, event);
    temporaries.follow(logged.statement, logged.session);
    if (!Transaction::is_undone(event)) {
      visit(logged.statement, logged.session);
    }
  });
}

void scan_statements(const Context& context, const Position& from, const Position& until,
                     const StatementVisitor& visit, ddl::TemporaryTables* temporaries,
                     const std::function<bool()>& is_done) {
  ddl::TemporaryTables own;
  const auto read = [&](Transaction& transaction, const Position& after) {
    visit_statements(
        context, transaction, temporaries != nullptr ? *temporaries : own,
        [&](const auto& statement, const auto& session) { visit(statement, session, after); });
  };
  scan_log(context, from, until, {}, read, is_done);
}

}  // namespace binwake::stream
