#include "runtime/recovery/auxiliary_run.h"

#include <algorithm>
#include <array>

#include "base/binary_text.h"
#include "destination/sink.h"
#include "encode/debezium/topics.h"
#include "runtime/pipeline/column_rules.h"
#include "runtime/pipeline/connector.h"
#include "runtime/pipeline/routes.h"
#include "source/snapshot/job_registry.h"
#include "state/sqlite_store.h"
#include "state/stored_history.h"

namespace binwake::recovery {
namespace {

class TopicFilter : public destination::Sink {
 public:
  TopicFilter(std::unique_ptr<destination::Sink> sink, const std::set<std::string>& topics,
              uint64_t& passed)
      : sink_(std::move(sink)), topics_(topics), passed_(passed) {}

  void send(RecordBatch& batch) override {
    std::erase_if(batch.records,
                  [&](const Record& record) { return !topics_.contains(record.topic->name); });
    passed_ += batch.records.size();
    sink_->send(batch);
  }
  void poll() override { sink_->poll(); }
  void send_lingering() override { sink_->send_lingering(); }
  void drain() override { sink_->drain(); }
  [[nodiscard]] uint64_t acknowledged() const override { return sink_->acknowledged(); }
  destination::SinkTopics* topics() override { return sink_->topics(); }

 private:
  std::unique_ptr<destination::Sink> sink_;
  const std::set<std::string>& topics_;
  uint64_t& passed_;
};

class VisitingSink : public destination::Sink {
 public:
  explicit VisitingSink(const RecordVisitor& visit) : visit_(visit) {}

  void send(RecordBatch& batch) override {
    for (const Record& record : batch.records) {
      visit_(batch, record);
    }
    batch.clear();
    ++batches_;
  }
  void poll() override {}
  void drain() override {}
  [[nodiscard]] uint64_t acknowledged() const override { return batches_; }

 private:
  const RecordVisitor& visit_;
  uint64_t batches_ = 0;
};

void run(const PipelineSpec& options, const rewind::ConnectorStores& scratch, Log& log,
         const std::stop_token& stop,
         const std::function<std::unique_ptr<destination::Sink>()>& open_sink,
         const pipeline::Encoding* encoding,
         const std::shared_ptr<const reconcile::TopicAccess>& topics = nullptr) {
  Clock clock;
  const auto open = [&] {
    return destination::Outputs{open_sink(), scratch.offsets, scratch.history, {}, topics};
  };
  pipeline::run_connector(options, open, clock, log, stop, encoding);
  if (stop.stop_requested()) {
    throw Stopped();
  }
}

// The replayed records are newer than the connector's own notes on the rows that it has kept.
void copy_kept_rows_notes(const rewind::ConnectorStores& scratch,
                          const rewind::ConnectorStores& state, int64_t since_epoch_millis) {
  std::vector<std::string> texts;
  state::read_history(
      *scratch.history, state.topic_prefix, [](const HistoryRecord&) {},
      [&](const ColumnNote& note) {
        const auto* kept = std::get_if<KeptRowsNote>(&note);
        if (kept != nullptr && kept->epoch_millis >= since_epoch_millis) {
          texts.push_back(
              state::write_column_note(note, state.topic_prefix, Clock().epoch_millis()));
        }
      });
  if (!texts.empty()) {
    state.history->append_history(texts);
  }
}

void request_follow_ups(const RecoveryContext& context, const rewind::ConnectorStores& state,
                        const Replay& replay, std::vector<SnapshotJob> jobs) {
  const pipeline::Router router(context.options());
  const auto is_untouched = [&](const TableId& id) {
    return std::ranges::none_of(replay.topics, [routes = router.topics_of(id)](const auto& topic) {
      return pipeline::may_reach(routes, topic);
    });
  };
  for (SnapshotJob& job : jobs) {
    std::erase_if(job.tables, is_untouched);
    job.uid = new_uuid(Clock().epoch_millis());
    job.kind = SnapshotKind::kIncremental;
    if (!job.tables.empty()) {
      state::append_notes(*state.history, notes_of(job), replay.from(),
                          {state.topic_prefix, Clock().epoch_millis()});
    }
  }
}

}  // namespace

rewind::ConnectorStores make_scratch_stores(rewind::ConnectorStores state,
                                            state::HistoryStore& history) {
  const auto store = std::make_shared<state::SqliteStore>();
  history.read_history([&](std::string_view text) {
    if (!state::may_be_note_record(text)) {
      store->append_history(std::array{std::string(text)});
    }
  });
  state.offsets = store;
  state.history = store;
  return state;
}

void store_scratch_offset(const rewind::ConnectorStores& scratch, const Offset& offset) {
  scratch.offsets->store_offset(scratch.key(), state::write_offset({.resume = offset.resume,
                                                                    .published = offset.published,
                                                                    .log = offset.log}));
}

PipelineSpec auxiliary_spec(PipelineSpec options) {
  options.transaction_timeout.reset();
  options.heartbeat_interval = Millis(0);
  options.is_history_private = false;
  options.logs_notifications = false;
  options.republishes = false;
  options.removed_rows = RemovedRows::kUnfollowed;
  SourceOptions& source = options.source;
  source.cascades.mode = CascadeOptions::Mode::kIgnore;
  source.cascades.index_folder.clear();
  source.snapshot.defer_follow_up = [](const SnapshotJob&) {};
  source.until_caught_up = false;
  source.snapshot_delay = source.streaming_delay = Millis(0);
  source.snapshot.notifies = source.snapshot.reads_signal_table = false;
  return options;
}

std::unique_ptr<kafka::KafkaSink> open_plain_sink(const RecoveryContext& context,
                                                  kafka::AckedOffsets& acked_offsets) {
  kafka::SinkOptions options = context.kafka().sink;
  if (std::exchange(options.transactions, std::nullopt)) {
    for (const char* name : {"transactional.id", "transaction.timeout.ms", "message.timeout.ms",
                             "enable.gapless.guarantee"}) {
      options.client.erase(name);
    }
  }
  options.acked_offsets = &acked_offsets;
  return std::make_unique<kafka::KafkaSink>(std::move(options), context.log(), context.stop());
}

void visit_records(const PipelineSpec& options, const rewind::ConnectorStores& scratch, Log& log,
                   const std::stop_token& stop, const RecordVisitor& visit,
                   const pipeline::Encoding* encoding) {
  run(options, scratch, log, stop, [&] { return std::make_unique<VisitingSink>(visit); }, encoding);
}

uint64_t republish(const RecoveryContext& context, const rewind::ConnectorStores& state,
                   const Replay& replay, kafka::AckedOffsets& acked_offsets) {
  rewind::execute(replay.state, replay.move, Clock());
  PipelineSpec options = auxiliary_spec(context.options());
  options.removed_rows = context.options().removed_rows;
  options.source.cascades.mode = context.options().source.cascades.mode;
  options.source.start = FromNow();
  options.source.limit = {replay.until};
  std::vector<SnapshotJob> follow_ups;
  options.source.snapshot.defer_follow_up = [&](SnapshotJob job) {
    follow_ups.push_back(std::move(job));
  };
  const int64_t start_epoch_millis = Clock().epoch_millis();
  uint64_t records = 0;
  const auto open_sink = [&] {
    return std::make_unique<TopicFilter>(open_plain_sink(context, acked_offsets), replay.topics,
                                         records);
  };
  run(options, replay.state, context.log(), context.stop(), open_sink, nullptr,
      std::make_shared<reconcile::TopicAccess>(reconcile::TopicAccess{
          context.kafka().reader, context.kafka().sink.creation, replay.topics}));
  copy_kept_rows_notes(replay.state, state, start_epoch_millis);
  request_follow_ups(context, state, replay, std::move(follow_ups));
  return records;
}

FieldVisibility read_keys(const RecoveryContext& context, const rewind::ConnectorStores& state,
                          const Plan& plan, const std::vector<TableId>& tables,
                          const KeyVisitor& visit) {
  PipelineSpec options = auxiliary_spec(context.options());
  options.record_bytes_max = SIZE_MAX;
  SourceOptions& source = options.source;
  source.selection = pipeline::with_column_rules(source.selection, options.format);
  const rewind::ConnectorStores scratch = make_scratch_stores(state, *state.history);
  if (plan.offset.stored) {
    if (plan.restart) {
      rewind::execute(scratch, *plan.restart, Clock());
    }
    store_scratch_offset(scratch, plan.offset.stored->offset);
    request_snapshot(scratch, *plan.offset.position(), {.tables = tables});
    source.start = FromNow();
    source.until_caught_up = true;
    source.snapshot.incremental_chunk_rows = source.snapshot.chunk_rows;
  } else {
    source.start = FromSnapshot{.then_stream = false};
    source.snapshot.overrides.clear();
    source.snapshot.tables.clear();
  }
  visit_records(options, scratch, context.log(), context.stop(),
                [&](const RecordBatch& batch, const Record& record) {
                  if (const auto key = batch.view(record.key)) {
                    visit(record.topic->name, *key, avro::headers_in(batch, record));
                  }
                });
  return {*scratch.history, options};
}

void request_snapshot(const rewind::ConnectorStores& state, const Position& position,
                      SnapshotJob job) {
  job.uid = new_uuid(Clock().epoch_millis());
  job.signal_id = snapshot::kRecoverySignal;
  job.kind = SnapshotKind::kIncremental;
  state::append_notes(*state.history, notes_of(job), position,
                      {state.topic_prefix, Clock().epoch_millis()});
}

}  // namespace binwake::recovery
