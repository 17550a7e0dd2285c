#pragma once

#include <functional>

#include "binlog/log_tracker.h"
#include "capture/assembler.h"
#include "capture/context.h"
#include "mysql/binlog_stream.h"

namespace binwake::capture {

// Reads whole transactions over one connection, and keeps the position after the latest.
class LogReader {
 public:
  enum class Step : uint8_t {
    kTransaction,
    kMoved,  // past events that are no transaction's
    kNothingYet,
    kEnd,
  };

  // With `replica_id` 0 it ends at the end of the log.
  LogReader(const Context& context, Position from, uint32_t replica_id, Interest interest);

  Step next(Millis wait);
  Transaction& transaction() { return assembler_.transaction(); }
  [[nodiscard]] const Position& position() const { return position_; }
  // `target` is a position on this server.
  [[nodiscard]] bool has_reached(const Position& target) const;

 private:
  std::optional<Step> take(std::string_view bytes);
  void pass_transaction();
  void pass_other(const binlog::Event& event);

  const Context& context_;
  bool by_gtid_;
  Position position_;
  // Events before this place are only passed over.
  FilePosition skip_until_;
  // The latest boundary on this server, which may lie before a position that a GTID set gave.
  FilePosition boundary_;
  mysql::BinlogStream stream_;
  binlog::EventParser parser_;
  binlog::LogTracker tracker_;
  Assembler assembler_;
};

// Visits each transaction between two positions, with the position after it, over a connection
// that disturbs no replica.
void scan_log(const Context& context, const Position& from, const Position& until,
              Interest interest, const std::function<void(Transaction&, const Position&)>& visit);

}  // namespace binwake::capture
