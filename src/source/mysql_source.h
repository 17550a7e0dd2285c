#pragma once

#include "engine/supervisor.h"
#include "source/server_connections.h"
#include "source/snapshot/snapshot_coordinator.h"
#include "source/stream/binlog_streamer.h"
#include "source/stream/history_replay.h"

namespace binwake::source {

// The MySQL source: it streams the binlog, takes the snapshots that are due, and reconnects.
class MysqlSource {
 public:
  // Startup callbacks, called before the first change. Each may be null.
  struct Hooks {
    // Called again before a snapshot that follows a gap in the log.
    std::function<void(mysql::Connection&, const std::optional<Offset>&, bool has_gap)>
        check_server;
    // Called just before that second check, with the definitions up to the gap.
    std::function<void(const ddl::Catalog&)> on_gap;
    // Called before a start is refused because the offset is not in this server's log. It may throw
    // a more exact error.
    std::function<void(mysql::Connection&, const Offset&)> on_foreign_log;
    // Called with a new snapshot's position, before any of its rows.
    std::function<void(const Position&)> on_snapshot;
    // Called with a new snapshot's definitions, unless the stream has come all the way to it.
    std::function<void(const ddl::Catalog&, bool had_offset)> on_lost_changes;
    // Called with the definitions at the offset, or at a new snapshot.
    std::function<void(const ddl::Catalog&)> check_tables;
    // Returns the snapshots to take while streaming.
    std::function<std::vector<SnapshotJob>(const ddl::Catalog&)> plan_jobs;
  };

  MysqlSource(SourceOptions options, engine::SourceListener& listener, Clock& clock, Log& log,
              std::stop_token stop);

  // Logs in and checks the server. A failure here is not retried.
  void connect();

  // Restores an earlier run's state: first its offset, if any, then each history record in order.
  void resume_from(const Offset& offset);
  stream::HistoryReplay& history_replay() { return *replay_; }
  // Call instead of replaying records, to rebuild the history from the current tables.
  void mark_history_missing() { lacks_history_ = true; }
  void restore(const SnapshotNote& note) { snapshots_.restore(note); }

  void set_hooks(Hooks hooks) { hooks_ = std::move(hooks); }
  [[nodiscard]] const stream::Context& context() const { return context_; }

  // The server that is currently being read.
  [[nodiscard]] const Endpoint& endpoint() const { return options_.endpoint; }

  // Returns when the options say that the work is done. Throws Stopped when asked to stop.
  void run();

 private:
  mysql::Connection& connection() { return servers_.connection(); }
  void run_until_outage(bool is_connected);
  void choose_server();
  void set_limit();
  [[noreturn]] void refuse(const stream::Gap& gap) const;
  void snapshot_and_stream();
  void check_server();
  void finish_startup();
  void create_streamer(const Offset& offset);
  void start_without_snapshot();
  void rebuild_history();
  bool is_snapshot_due(const FromSnapshot& plan);
  void take_snapshot(const FromSnapshot& plan);
  void catch_up_before_snapshot(const Position& until);
  void stream(bool only_for_snapshot);
  bool wait_while_held();
  void wait(Millis duration);

  // Its endpoint changes to that of the current server.
  SourceOptions options_;
  stream::HistoryFilter history_;
  stream::Context context_;
  engine::SourceListener& listener_;
  Hooks hooks_;
  ServerSelector servers_;
  ConnectionBudget budget_;
  // Why the current server cannot resume at the offset.
  std::optional<stream::Gap> gap_;

  ddl::Catalog catalog_;
  std::optional<Offset> stored_;
  std::optional<stream::HistoryReplay> replay_;
  // Null until the first snapshot or start.
  std::unique_ptr<stream::BinlogStreamer> streamer_;
  snapshot::SnapshotCoordinator snapshots_;
  engine::Supervisor supervisor_;
  StreamLimit limit_;
  // The UUID of the server that limit_ was computed for.
  std::string limit_server_;

  bool lacks_history_ = false;
  bool has_checked_server_ = false;
  bool has_started_ = false;
  bool has_taken_snapshot_ = false;
  bool needs_streaming_delay_ = false;
};

}  // namespace binwake::source
