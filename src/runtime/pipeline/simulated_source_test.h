#pragma once

#include <algorithm>

#include "runtime/pipeline/database_model_test.h"
#include "source/ddl/catalog.h"
#include "source/ddl/parser.h"
#include "source/snapshot/chunk_queue.h"
#include "source/snapshot/job_registry.h"
#include "source/snapshot/stream_interceptor.h"

namespace binwake::pipeline::simulation {

class EventLayout : public RowLayout {
 public:
  EventLayout(TablePtr definition, std::vector<Event> events, SnapshotMark mark)
      : RowLayout(std::move(definition)), events_(std::move(events)), mark_(mark) {}

  void decode(const EncodedRows& /*rows*/, RowScratch& /*scratch*/,
              const Visitor& visit) const override {
    const auto integer = [](int64_t number) {
      return Value{.state = Value::State::kPresent, .integer = number};
    };
    for (const Event& event : events_) {
      const std::array before = {integer(event.key.id), integer(event.before)};
      const std::array after = {integer(event.key.id), integer(event.after)};
      visit({.operation = event.operation,
             .before = event.before == 0 ? Row() : before,
             .after = event.after == 0 ? Row() : after,
             .mark = mark_});
    }
  }

 private:
  std::vector<Event> events_;
  SnapshotMark mark_;
};

// Plays a DatabaseModel to the pipeline, for the life of one process. It stands in for the code
// that needs a server, and uses the real JobRegistry, StreamInterceptor and
// SnapshotWindow.
class SimulatedSource : private snapshot::StreamInterceptor::Observer {
 public:
  struct Environment {
    const Workload& workload;
    const DatabaseModel& database;
    Random& random;
    SimulatedClock& clock;
    FaultInjector& faults;
  };

  SimulatedSource(const Environment& environment, engine::SourceListener& listener,
                  const std::optional<Offset>& stored, const std::vector<SnapshotNote>& notes)
      : env_(environment),
        listener_(listener),
        interceptor_(listener, *this),
        is_first_start_(!stored),
        offset_(stored.value_or(Offset{DatabaseModel::to_position(0)})) {
    for (const SnapshotNote& record : notes) {
      jobs_.add(record);
    }
    jobs_.resume(offset_.snapshots);
    if (const snapshot::OpenJob* initial = jobs_.initial();
        initial != nullptr && !offset_.snapshot_unfinished) {
      jobs_.close({initial->job.uid});
    }
  }

  // Returns when all is handed over. Throws Stopped where a stop is requested.
  void run() {
    if (is_first_start_) {
      listener_.change_schema(descriptions(), {}, offset_.resume);
    }
    if (is_first_start_ && env_.workload.snapshot == SnapshotKind::kInitial) {
      open_job(SnapshotKind::kInitial).is_announced = true;
      offset_.snapshot_unfinished = has_read_view_ = true;
      listener_.checkpoint_now(checkpoint());
    }
    while (position() < env_.database.end() || !jobs_.jobs().empty() || is_request_pending()) {
      try {
        step();
      } catch (const TransientError&) {
        reconnect();
      }
    }
  }

 private:
  static constexpr const char* kJobUid = "job";

  struct Chunk {
    Rows rows;
    // Empty for the end of the table.
    KeyBound upper;
    size_t high_watermark = 0;
    snapshot::SnapshotWindow window;
    bool has_begun = false;
  };

  static const snapshot::TableQuery& query_of(size_t table) {
    static const std::array queries = {make_query(0), make_query(1)};
    return queries.at(table);
  }

  static snapshot::TableQuery make_query(size_t table) {
    return {
        .table = descriptions().at(table).table_change->table, .columns = {0, 1}, .identity = {0}};
  }

  // The tables, as a first snapshot describes them.
  static const std::array<SchemaChange, 2>& descriptions() {
    static const std::array changes = {describe(0), describe(1)};
    return changes;
  }

  static SchemaChange describe(size_t table) {
    const ddl::StatementContext context{.database = "d", .server_charset = "utf8mb4"};
    const std::string sql = fmt::format(
        "CREATE TABLE {} (id INT PRIMARY KEY, version INT) CHARSET utf8mb4", kTableNames.at(table));
    ddl::Catalog catalog;
    catalog.set_complete(true);
    SchemaChange change = catalog.apply(ddl::parse_statement(sql, context), context).changes.at(0);
    change.mark = SnapshotMark::kMiddle;
    change.history_only = true;
    return change;
  }

  [[nodiscard]] size_t position() const { return DatabaseModel::from_position(offset_.resume); }

  [[nodiscard]] Offset checkpoint() const {
    Offset offset = offset_;
    offset.snapshots = jobs_.progress();
    return offset;
  }

  void step() {
    risk_interruption(40, "between transactions");
    if (is_request_pending() && env_.random.one_in(3)) {
      open_job(SnapshotKind::kIncremental);
    }
    close_job_if_delivered();
    if (snapshot::OpenJob* job = jobs_.next()) {
      advance_snapshot(*job);
    }
    const bool has_more = position() < env_.database.end();
    if (has_more && !has_read_view_) {
      publish_transaction();
    }
    env_.clock.advance(Millis(env_.random.below(700)));
    if (env_.random.one_in(has_more ? 5 : 2)) {
      listener_.idle();
    }
  }

  // Where the real source reads from the server, or looks for a request to stop.
  void risk_interruption(size_t one_in, const std::string& place) {
    if (env_.workload.has_reconnects && env_.faults.strikes(one_in / 3, "reconnect " + place)) {
      throw TransientError("the connection is lost");
    }
    if (env_.faults.strikes(one_in, "stop " + place)) {
      throw Stopped();
    }
    if (env_.faults.strikes(one_in, "crash " + place)) {
      throw Crash();
    }
  }

  // The stream goes on from the last whole transaction, and a snapshot from its last whole chunk.
  void reconnect() {
    if (chunk_ && chunk_->has_begun) {
      listener_.expect_repeated_rows();
    }
    chunk_.reset();
    has_read_view_ = false;
    env_.clock.advance(Millis(100));
    listener_.idle();
  }

  // The stream.

  void publish_transaction() {
    const DatabaseModel::Transaction& transaction = env_.database.transactions().at(position());
    const Position after = DatabaseModel::to_position(position() + 1);
    const Origin origin{.file = after.in_log.file,
                        .offset = offset_.resume.in_log.offset,
                        .is_counted = transaction.is_large};
    if (transaction.is_large) {
      offset_.partly = offset_.partly.value_or(PartlyPublished{offset_.resume.in_log.to_string()});
      interceptor_.advance_offset(offset_);
    }
    if (transaction.is_ddl) {
      const SchemaChange change{.database = "d", .ddl = "DDL", .history_only = true};
      interceptor_.change_schema({&change, 1}, origin, after);
    } else {
      interceptor_.begin_transaction(origin);
      publish_rows(transaction, origin);
      interceptor_.end_transaction(origin);
    }
    offset_.partly.reset();
    offset_.resume = after;
    interceptor_.advance_offset(offset_);
  }

  // The rows are cut into binlog events anew each time, as another server would.
  void publish_rows(const DatabaseModel::Transaction& transaction, const Origin& origin) {
    const std::vector<DatabaseModel::Change>& changes = env_.database.changes();
    for (size_t next = transaction.begin; next < transaction.end;) {
      const size_t table = changes[next].event.key.table;
      std::vector<Event> events;
      do {
        events.push_back(changes[next++].event);
      } while (next < transaction.end && changes[next].event.key.table == table &&
               env_.random.one_in(2));
      send_rows(interceptor_, table, std::move(events), SnapshotMark::kNone, origin);
      if (env_.random.one_in(2)) {
        env_.clock.advance(Millis(env_.random.below(transaction.is_large ? 1800 : 200)));
      }
      if (transaction.is_large && env_.random.one_in(2)) {
        interceptor_.advance_offset(offset_);
      }
      risk_interruption(transaction.is_large ? 24 : 48, "inside a transaction");
    }
  }

  // The bytes are only there to fill the workers' batches, sooner or later.
  void send_rows(ChangeListener& listener, size_t table, std::vector<Event> events,
                 SnapshotMark mark, const Origin& origin) {
    static const std::string filling(size_t{200} << 10, ' ');
    listener.rows({std::make_shared<EventLayout>(query_of(table).table, std::move(events), mark),
                   std::string_view(filling).substr(0, env_.random.below(filling.size()))},
                  origin);
  }

  snapshot::StreamInterceptor::RowAction on_begin_rows(const Table& table,
                                                       const Origin& /*origin*/) override {
    const bool is_being_read = chunk_ && table.id == table_id(jobs_.next()->progress.table);
    return is_being_read ? snapshot::StreamInterceptor::RowAction::kWatch
                         : snapshot::StreamInterceptor::RowAction::kPass;
  }

  void on_diverted_row(const TablePtr& /*table*/, const RowChange& /*change*/,
                       const Origin& /*origin*/) override {
    throw std::logic_error("the simulation diverts no rows");
  }

  void on_row(const Table& /*table*/, const RowChange& change, bool gave_record) override {
    if (gave_record) {
      chunk_->window.record(change);
    }
  }

  void on_offset(const Offset& /*offset*/) override { listener_.advance_offset(checkpoint()); }

  // The snapshot.

  [[nodiscard]] bool is_request_pending() {
    return env_.workload.snapshot == SnapshotKind::kIncremental && !jobs_.knows(kJobUid);
  }

  snapshot::OpenJob& open_job(SnapshotKind kind) {
    SnapshotJob job{.uid = kJobUid, .kind = kind, .tables = {table_id(0), table_id(1)}};
    listener_.store_notes(notes_of(job), offset_.resume);
    return jobs_.open(std::move(job));
  }

  void advance_snapshot(snapshot::OpenJob& job) {
    job.is_announced = true;
    if (!chunk_ && !job.is_read()) {
      read_chunk(job.progress);
    }
    if (chunk_ && position() >= chunk_->high_watermark) {
      publish_chunk(job);
    }
    if (!job.is_read()) {
      return;
    }
    if (job.job.kind == SnapshotKind::kInitial) {
      jobs_.close({kJobUid});
      offset_.snapshot_unfinished = has_read_view_ = false;
      listener_.checkpoint_now(checkpoint());
    } else {
      job.last_mark = listener_.mark();
      listener_.checkpoint_soon(checkpoint());
    }
  }

  // A read view shows the stream's position, and any other read that or a later one. This assumes
  // that a read sees a partly published transaction: its repeated rows give no record, so the
  // window would not keep a chunk's older values from following them.
  void read_chunk(const SnapshotProgress& progress) {
    const auto later = [&](size_t from) {
      return has_read_view_ ? from : std::min(from + env_.random.below(2), env_.database.end());
    };
    const size_t read_at = later(position() + (offset_.partly ? 1 : 0));
    const Rows& rows = env_.database.rows_at(read_at);
    const RowKey cursor{progress.table, progress.after.empty() ? 0 : std::stoll(progress.after[0])};
    const size_t rows_max = env_.random.between(1, 4);
    chunk_.emplace(Chunk{.high_watermark = later(read_at),
                         .window = snapshot::SnapshotWindow(query_of(progress.table))});
    for (auto row = rows.upper_bound(cursor); row != rows.end() && row->first.table == cursor.table;
         ++row) {
      if (chunk_->rows.size() == rows_max) {
        chunk_->upper = {std::to_string(chunk_->rows.rbegin()->first.id)};
        break;
      }
      chunk_->rows.insert(*row);
    }
  }

  void publish_chunk(snapshot::OpenJob& job) {
    const snapshot::TableQuery& query = query_of(job.progress.table);
    snapshot::RowBlock block;
    for (const auto& [key, version] : chunk_->rows) {
      block.append(
          std::array<std::string_view, 2>{std::to_string(key.id), std::to_string(version)});
    }
    if (auto unchanged = chunk_->window.without_changed(block)) {
      block = std::move(*unchanged);
    }
    snapshot::ResultSetDecoder reader(*query.table, query.columns, block.types);
    const bool is_initial = job.job.kind == SnapshotKind::kInitial;
    for (Cursor cells(block.cells.view()); !cells.empty();) {
      const Row row = reader.read(cells);
      send_rows(listener_, job.progress.table,
                {{.key = {job.progress.table, row[0].integer}, .after = row[1].integer}},
                is_initial ? SnapshotMark::kMiddle : SnapshotMark::kIncremental,
                {.file = offset_.resume.in_log.file});
      // A chunk of a read view is published while it is still being read.
      if (has_read_view_) {
        chunk_->has_begun = true;
        env_.clock.advance(Millis(env_.random.below(900)));
        if (env_.random.one_in(2)) {
          listener_.idle();
        }
        risk_interruption(12, "inside a chunk");
      }
    }
    if (chunk_->upper.empty()) {
      job.next_table();
    } else {
      job.progress.after = chunk_->upper;
      job.progress.key = "id";
      job.progress.has_begun = true;
    }
    chunk_.reset();
    env_.random.one_in(3) ? listener_.advance_offset(checkpoint())
                          : listener_.checkpoint_soon(checkpoint());
  }

  void close_job_if_delivered() {
    const snapshot::OpenJob* job = jobs_.find(kJobUid);
    if (job != nullptr && job->last_mark && listener_.has_arrived(*job->last_mark)) {
      const JobEnd end{kJobUid};
      listener_.store_notes({{end}}, offset_.resume);
      // The history now speaks for rows that no offset may cover yet.
      if (env_.faults.strikes(1, "crash after a snapshot's end")) {
        throw Crash();
      }
      jobs_.close(end);
      listener_.checkpoint_soon(checkpoint());
    }
  }

  Environment env_;
  engine::SourceListener& listener_;
  snapshot::StreamInterceptor interceptor_;
  bool is_first_start_;
  // Its snapshots' progress is out of date: `checkpoint` takes that from `jobs_`.
  Offset offset_;
  snapshot::JobRegistry jobs_;
  // The stream waits while an initial snapshot has its view. No view outlives its connection.
  bool has_read_view_ = false;
  std::optional<Chunk> chunk_;
};

}  // namespace binwake::pipeline::simulation
