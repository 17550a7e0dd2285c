#pragma once

#include <functional>

#include "model/bad_event.h"
#include "model/position.h"
#include "net/mysql/binlog_stream.h"
#include "net/mysql/connection.h"
#include "source/binlog/event.h"
#include "source/ddl/temporary_tables.h"
#include "source/stream/context.h"
#include "source/stream/transaction.h"
#include "source/stream/transaction_assembler.h"

namespace binwake::stream {

// Call in a catch block. Adds the event's position to an Error that the event caused. A lost
// connection, a failed delivery and a stop at a bad event are rethrown unchanged.
[[noreturn]] inline void rethrow_at(const FilePosition& event) {
  try {
    throw;
  } catch (const TransientError&) {
    throw;
  } catch (const DeliveryError&) {
    throw;
  } catch (const Blocked&) {
    throw;
  } catch (const Error& error) {
    throw Error("cannot go past {}: {}", event.to_string(), error.message());
  }
}

// The server refuses to send its log from a position.
class UnreadableLog : public Error {
 public:
  using Error::Error;
};

// Reads whole transactions over one connection, and keeps the position after the latest.
class LogReader {
 public:
  enum class Step : uint8_t {
    kTransaction,
    kMoved,  // past events outside any transaction
    kNothingYet,
    kEnd,
  };

  // With `replica_id` 0 the reader stops at the end of the log. `log` identifies the log that
  // `from` was read in, if that is known.
  LogReader(const Context& context, Position from, uint32_t replica_id, EventFilter filter,
            const std::optional<LogIdentity>& log = {},
            Millis heartbeat_grace = mysql::kLongHeartbeatGrace);

  Step next(Millis wait);
  Transaction& transaction() { return assembler_.transaction(); }
  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] bool is_between_transactions() const {
    return assembler_.is_between_transactions();
  }
  void forget_tables() { assembler_.forget_tables(); }
  // `target` is a position on this server.
  [[nodiscard]] bool has_reached(const Position& target) const;

  // The identity of the position's file. Null until the reader has reached the position.
  [[nodiscard]] const LogIdentity* identity() const {
    return boundary_ == position_.in_log && identity_.file == boundary_.file ? &identity_ : nullptr;
  }

 private:
  void open(const FilePosition& start);
  bool work_around_gtid_mode(const mysql::Refusal& refusal);
  [[nodiscard]] bool has_skipped_files() const;
  [[nodiscard]] bool has_only_gtids_ahead() const;
  [[nodiscard]] bool follows_server_start(const binlog::Event& description) const;
  std::optional<Step> process(std::string_view bytes);
  Step advance_past_transaction();
  void advance_past_event(const binlog::Event& event);

  const Context& context_;
  uint32_t replica_id_;
  Millis silence_max_;
  bool by_gtid_;
  // Whether the starting file position is known to be of this server, or of another.
  bool is_own_position_;
  bool is_foreign_position_;
  bool has_seen_anonymous_ = false;
  uint64_t events_ = 0;
  LogIdentity identity_;
  Position position_;
  // Events before this position are skipped.
  FilePosition skip_until_;
  // The latest boundary on this server, which may lie before a position that a GTID set gave.
  FilePosition boundary_;
  std::optional<mysql::BinlogStream> stream_;
  // For the query that `work_around_gtid_mode` makes for each transaction.
  std::optional<mysql::Connection> connection_;
  binlog::EventParser parser_;
  binlog::LogTracker tracker_;
  TransactionAssembler assembler_;
};

// Visits each transaction between two positions, with the position after it, or until `is_done`.
// The connection has no replica id, so it disconnects no replica.
void scan_log(const Context& context, const Position& from, const Position& until,
              EventFilter filter, const std::function<void(Transaction&, const Position&)>& visit,
              const std::function<bool()>& is_done = {});

// A parsed query event. The views in `query` are valid as long as the event.
struct LoggedStatement {
  binlog::QueryEvent query;
  ddl::StatementContext session;
  ddl::Statement statement;

  // Parses a query event of the transaction. Takes every table for a real table.
  static LoggedStatement parse(const Context& context, const Transaction& transaction,
                               const binlog::Event& event);
};

// Visits the transaction's statements, without their effects on temporary tables. Pass the same
// `temporaries` for all consecutive transactions.
void visit_statements(
    const Context& context, Transaction& transaction, ddl::TemporaryTables& temporaries,
    const std::function<void(const ddl::Statement&, const ddl::StatementContext&)>& visit);

using StatementVisitor =
    std::function<void(const ddl::Statement&, const ddl::StatementContext&, const Position&)>;

// Visits each statement between two positions, with the position after it. To continue an earlier
// scan, pass that scan's `temporaries`.
void scan_statements(const Context& context, const Position& from, const Position& until,
                     const StatementVisitor& visit, ddl::TemporaryTables* temporaries = nullptr,
                     const std::function<bool()>& is_done = {});

}  // namespace binwake::stream
