#pragma once

#include "source/snapshot/cascade_rereader.h"
#include "source/snapshot/follow_ups.h"
#include "source/snapshot/job_controller.h"
#include "source/snapshot/job_runner.h"
#include "source/snapshot/stream_interceptor.h"

namespace binwake::snapshot {

// Coordinates a connector's snapshots of every kind. Runs on the source's thread, in steps between
// the stream's transactions.
class SnapshotCoordinator : public stream::SnapshotScheduler, private StreamInterceptor::Observer {
 public:
  SnapshotCoordinator(const stream::Context& context, ddl::Catalog& catalog,
                      engine::SourceListener& listener);
  ~SnapshotCoordinator() override;

  // Restore the stored state: each note of the history in order, and then the offset, if any.
  void restore(const SnapshotNote& note) { registry_.add(note); }
  void resume(const Offset& offset);

  // The streamer has to publish through the interceptor, and be attached before the calls below.
  ChangeListener& interceptor() { return interceptor_; }
  void attach(stream::BinlogStreamer& streamer) { streamer_ = &streamer; }

  // Whether the offset says that a full snapshot is unfinished, and whether that can be resumed.
  [[nodiscard]] bool is_unfinished() const { return is_unfinished_; }
  [[nodiscard]] bool can_resume() { return registry_.initial() != nullptr; }
  // Drops the unfinished full snapshot. The next `begin` replaces it.
  void abandon();
  // Call after each new connection, before any transaction. Reads the foreign keys if need be.
  void on_connected();
  // Call before a full snapshot that the stream cannot come up to, and which so fills a new index.
  void restart_cascades(const SnapshotJob& job);
  // Starts a full snapshot whose schema has been published.
  void begin(SnapshotJob job, ReadViews views);
  // Call once, when it is decided whether this run takes a full snapshot.
  void on_start(bool is_first_start);
  // Opens a job, unless one with its id is open or done.
  void request(SnapshotJob job);
  // Only a full snapshot is worked on from here on.
  void ignore_requests() { takes_requests_ = false; }

  Need advance(bool may_wait) override;
  void on_transaction(const stream::Transaction& transaction) override;
  void on_statement(const ddl::Statement& statement) override;
  void on_limit() override;
  stream::CascadeFollower* cascades() override { return cascades_.get(); }
  // Call when the connections, and so the read views, are lost.
  void interrupt();
  // Call before the connector ends by itself, to checkpoint and close the finished jobs.
  void finish();

 private:
  StreamInterceptor::RowAction on_begin_rows(const Table& table, const Origin& origin) override;
  void on_row(const Table& table, const RowChange& change, bool gave_record) override;
  void on_diverted_row(const TablePtr& table, const RowChange& change,
                       const Origin& origin) override;
  void on_offset(const Offset& offset) override;
  bool is_unread_child(const Table& table);

  Need advance_jobs(bool may_wait);
  Need advance_cascades(bool may_wait);
  bool open_follow_ups();
  JobContext job_context();
  void start_runner(OpenJob& open);
  void finish_reading(OpenJob& open);
  void close_delivered_jobs();
  void report_idle_if_quiet(Instant now);
  void checkpoint(Urgency urgency);
  [[nodiscard]] bool is_running(const OpenJob& open) const {
    return runner_ && &runner_->job() == &open;
  }

  const stream::Context& context_;
  ddl::Catalog& catalog_;
  engine::SourceListener& listener_;
  StreamInterceptor interceptor_;
  Notifier notifier_;
  JobRegistry registry_;
  JobController controller_;
  FollowUps follow_ups_;
  // Null unless cascades are published.
  std::unique_ptr<cascade::CascadeTracker> cascades_;
  // The stored offset, until the tracker has started from it.
  std::optional<Offset> unstarted_;
  std::optional<CascadeRereader> rereader_;
  // Once the run is to end: the round of re-reads before which it may.
  std::optional<uint64_t> last_round_;
  bool is_at_limit_ = false;
  stream::BinlogStreamer* streamer_ = nullptr;
  bool is_unfinished_ = false;
  bool takes_requests_ = true;
  ReadViews views_;
  std::optional<JobRunner> runner_;
  Instant next_poll_;
  // The record count when the current pause began.
  uint64_t records_before_quiet_ = 0;
  Instant quiet_since_;
  // Who needs the current rows event: the running job, or the signal queue.
  bool is_runner_watching_ = false;
  std::optional<std::string> signal_place_;
};

}  // namespace binwake::snapshot
