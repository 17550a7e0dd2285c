#pragma once

#include <optional>

#include "source/stream/log_reader.h"
#include "source/stream/prepared_transactions.h"
#include "source/stream/transaction_decoder.h"

namespace binwake::stream {

// The log has switched GTIDs on or off, so the cached server settings are stale.
class GtidModeChanged : public TransientError {
 public:
  using TransientError::TransientError;
};

// Streams the binlog from an offset, on the source's thread. The streamer outlives its connections:
// after a TransientError, `follow` resumes after the last whole transaction.
class BinlogStreamer {
 public:
  BinlogStreamer(const Context& context, ddl::Catalog& catalog, ChangeListener& listener,
                 SnapshotScheduler& scheduler, const Offset& start);

  // Returns true at `limit`, once the scheduler needs nothing, and false when the scheduler holds
  // the stream. `on_data` is called when the server first answers.
  bool follow(StreamLimit limit, const std::function<void()>& on_data);
  // Streams without calling the scheduler.
  void catch_up(const Position& until);

  [[nodiscard]] const Position& position() const { return position_; }
  [[nodiscard]] const Offset& offset() const { return offset_; }
  // Whether the current connection has reached this position in its server's log.
  [[nodiscard]] bool has_reached(const FilePosition& place) const {
    return reader_ != nullptr && reader_->has_reached({place});
  }
  // Adds a missing table to the catalog, if the server's definition is valid at this position.
  bool learn_table(const TableId& id) { return transaction_decoder_.learn_table(id, position_); }

 private:
  bool follow_with(LogReader& reader, StreamLimit& limit, const std::function<void()>& on_data);
  void check_purged_sources();
  void process(LogReader& reader, LogReader::Step step);
  void handle(Transaction& transaction, const Position& after);
  void end_if_time_has_passed(StreamLimit& limit) const;
  void publish(Transaction& transaction, const FilePosition& start, const Position& after);
  bool is_counted(const Transaction& transaction);
  void move_to(const LogReader& reader);
  void on_gtid_mode_change();

  const Context& context_;
  const ddl::Catalog& catalog_;
  ChangeListener& listener_;
  SnapshotScheduler& scheduler_;
  CascadeFollower* cascades_;
  EventFilter filter_;
  TransactionDecoder transaction_decoder_;
  PreparedTransactions prepared_;
  Position position_;
  // Set while rereading what an earlier run has published.
  std::optional<Position> published_;
  Offset offset_;
  // The last connection timed out without progress.
  bool is_server_slow_ = false;
  const LogReader* reader_ = nullptr;
};

}  // namespace binwake::stream
