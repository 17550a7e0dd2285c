#include "pipeline/connector.h"

#include "base/error.h"
#include "format/stored_state.h"
#include "pipeline/delivery.h"
#include "pipeline/heartbeat_query.h"
#include "pipeline/source.h"
#include "pipeline/stored_history.h"
#include "pipeline/takeover.h"

namespace binwake::pipeline {
namespace {

format::StoredOffset read_stored_offset(const std::string& text, const sink::OffsetStore& store) {
  try {
    return format::StoredOffset::read(text);
  } catch (const Error& error) {
    throw Error(
        "cannot use the offset in {}: {}. Replace it with binwake offsets set, or start anew with "
        "binwake offsets reset",
        store.place(), error.what());
  }
}

void recall_history(const Options& options, sink::HistoryStore& history, Source& source,
                    Skips& skips) {
  capture::HistoryReplay& replay = source.history_replay();
  read_history(history, options.format.topic_prefix, [&](HistoryRecord record) {
    if (record.role == HistoryRole::kNote) {
      source.recall(record.note);
    } else if (record.role == HistoryRole::kSkip) {
      skips.recall(record.skip);
    } else {
      replay.add(std::move(record));
    }
  });
  if (const auto command = replay.interrupted_command()) {
    throw Error("binwake {} was interrupted, so the history may not fit the offset. Run it again",
                *command);
  }
  const auto* plan = std::get_if<capture::FromSnapshot>(&options.source.start);
  if (!replay.has_any() && (plan == nullptr || !plan->rebuilds_history)) {
    throw Error(
        "there is a stored offset, but {} holds no schema history up to it. Restore the history, "
        "rebuild it with snapshot.mode=recovery, or start with a new snapshot after binwake "
        "offsets reset",
        history.place());
  }
}

Offset restore(const Options& options, const Destination& destination, Source& source, Skips& skips,
               Log& log) {
  if (!destination.offsets) {
    return {};
  }
  sink::OffsetStore& store = *destination.offsets;
  const auto text =
      store.load_offset(format::offset_key(options.name, options.format.topic_prefix));
  if (!text) {
    log.info("connector {} has no offset in {} yet", options.name, store.place());
    for (const SnapshotNote& note : read_notes(*destination.history, options.format.topic_prefix)) {
      source.recall(note);
    }
    return {};
  }
  const format::StoredOffset stored = read_stored_offset(*text, store);
  const Offset offset = safe_offset_of(stored, log);
  if (stored.has_incremental_snapshot) {
    carry_over_snapshot(stored, *destination.history,
                        {options.format.topic_prefix, Clock().epoch_millis()}, log);
  }
  log.info("connector {} goes on from its offset in {}", options.name, store.place());
  source.resume_from(offset);
  if (options.is_history_private && !stored.is_binwakes) {
    for (const SnapshotNote& note : read_notes(*destination.history, options.format.topic_prefix)) {
      source.recall(note);
    }
    source.do_without_history();
  } else {
    recall_history(options, *destination.history, source, skips);
  }
  return offset;
}

// The first failure is the one to report.
void attempt(Log& log, const std::function<void()>& last_step) {
  try {
    last_step();
  } catch (const Error& error) {
    log.warn("the last checkpoint was not stored: {}", error.what());
  }
}

}  // namespace

void run_connector(const Options& options, const std::function<Destination()>& open_destination,
                   Clock& clock, Log& log, const std::stop_token& stop) {
  Delivery delivery(options, clock, log, stop);
  Source source(options.source, delivery, clock, log, stop);
  HeartbeatQuery heartbeat_query(options.heartbeat_query, source.endpoint(), log, stop);
  if (!options.heartbeat_query.empty()) {
    delivery.on_heartbeat([&] { heartbeat_query.run(); });
  }
  try {
    source.connect();
    Destination destination = open_destination();
    const Offset stored = restore(options, destination, source, delivery.skips(), log);
    delivery.open(std::move(destination), stored);
  } catch (const Stopped&) {
    return;
  }
  try {
    try {
      source.run();
    } catch (const Stopped&) {
      log.info("stopping");
    }
    if (!delivery.finish()) {
      log.warn("the reader of stdout has not taken the last records, so the next run repeats them");
    }
  } catch (const DeliveryError&) {
    attempt(log, [&] { delivery.store_acknowledged(); });
    throw;
  } catch (const Error&) {
    attempt(log, [&] { delivery.finish(); });
    throw;
  }
}

}  // namespace binwake::pipeline
